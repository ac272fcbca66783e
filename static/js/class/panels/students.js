/** A tile for each student: whether they are here, and how their run is going. */

import { fill, h } from "../../dom.js";
import { fixed } from "../../format.js";
import { effect } from "../../signal.js";
import { card } from "../../ui.js";
import { showStudent } from "../dialogs/student.js";
import { isTraining, pointedAt } from "../runs.js";

/** @param {import("../board.js").Board} board */
export function panel(board) {
  const list = h("ul.roll");
  const empty = h("p.empty", "Nobody has joined yet.");
  const [title, handout] = [h("span"), h("span.hint.handed")];
  /** @type {Map<string, ReturnType<typeof tile>>} Tiles stay, so that the focus does. */
  const tiles = new Map();

  effect(() => {
    const { students = [], held, handout: given } = board.value ?? {};
    const present = new Set(students.map(({ id }) => id));
    for (const [id, { element }] of tiles) {
      if (!present.has(id) && tiles.delete(id)) element.remove();
    }
    for (const [place, student] of students.entries()) {
      if (!tiles.has(student.id)) {
        tiles.set(student.id, tile(student.id, board));
        list.append(tiles.get(student.id).element);
      }
      tiles.get(student.id).show(student, place, held);
    }
    empty.hidden = students.length > 0;
    fill(title, "Students", students.length > 0 && ` (${students.length})`);
    fill(handout, given && ["Handed out: ", h("bdi", given.corpus_name)]);
  });
  return card({ name: "students", title, actions: handout }, h("div.scrolls", list, empty));
}

/**
 * @param {string} id
 * @param {import("../board.js").Board} board
 */
function tile(id, board) {
  const point = (at) => () => {
    pointedAt.value = at;
  };
  const [name, status] = [h("bdi"), h("small")];
  const button = h(
    "button.pupil",
    {
      onclick: () => showStudent(id, board),
      onpointerenter: point(id),
      onpointerleave: point(null),
      onfocus: () => button.matches(":focus-visible") && point(id)(),
      onblur: point(null),
    },
    name,
    status,
  );
  const show = ({ name: nickname, here, run }, place, held) => {
    const training = isTraining(run);
    name.textContent = nickname;
    status.textContent = standing(here, run, held);
    button.dataset.state = training ? "training" : here ? "here" : "away";
    button.style.setProperty("--colour", `var(--series-${place % 8})`);
    button.style.setProperty("--done", `${training ? (100 * run.step) / run.steps : 0}%`);
  };
  return { element: h("li", button), show };
}

/** @type {(here: boolean, run: any, held: boolean) => string} */
function standing(here, run, held) {
  if (run?.state === "queued") return "waiting";
  if (isTraining(run)) return held ? "held" : `${Math.floor((100 * run.step) / run.steps)}%`;
  if (!here) return "away";
  if (run?.state !== "finished") return run?.state ?? "here";
  return run.sees_future ? "no mask" : run.curve.length ? fixed(run.curve.at(-1)[1]) : "here";
}
