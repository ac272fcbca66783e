/** The top of the board: how the class stands, and what the teacher can do to all of it. */

import * as api from "../api.js";
import { fill, h, icon } from "../dom.js";
import { counted } from "../format.js";
import { computed, effect } from "../signal.js";
import { switchTheme } from "../theme.js";
import { confirmThen, download, iconButton, menu } from "../ui.js";
import { handOut } from "./dialogs/handout.js";
import { setLimits } from "./dialogs/rules.js";
import { isTraining } from "./runs.js";

/** @param {import("./board.js").Board} board */
export function toolbar(board) {
  const held = computed(() => board.value?.held ?? false);
  const pause = h("button.primary", {
    onclick: () => api.patch("teacher/class", { held: !held.peek() }).then(board.refresh),
  });
  effect(() =>
    fill(pause, icon(held.value ? "play" : "pause"), held.value ? "Resume all" : "Pause all"),
  );

  const tally = h("p.tally");
  effect(() => {
    const students = board.value?.students ?? [];
    const training = students.filter(({ run }) => isTraining(run)).length;
    fill(
      tally,
      h("span", h("b", students.filter(({ here }) => here).length), " here"),
      held.value
        ? h("span.badge.paused", "All training is paused")
        : h("span", h("b", training), " training"),
    );
  });

  const logo = h("img", { src: "static/icon.svg", alt: "", width: 22, height: 22 });
  const hand = () => handOut({ current: board.peek()?.handout }).then(board.refresh);
  const more = menu("down", "More", {
    Limits: () => setLimits(board),
    "Export results (CSV)": () => download(api.url("teacher/results.csv")),
    "Sign out": () => api.post("leave").then(() => location.reload()),
    "End the class": () => endClass(board),
  });
  more.firstChild.prepend("More");
  delete more.firstChild.dataset.tip;
  return h(
    "header.top",
    h("h1", logo, h("span", "Class board")),
    tally,
    h(
      "div.actions",
      pause,
      h("button", { onclick: hand }, "Hand out"),
      h("a.button", { href: "./", target: "_blank" }, "Playground"),
      more,
      iconButton("theme", "Switch between light and dark", switchTheme),
    ),
  );
}

/** @param {import("./board.js").Board} board */
function endClass(board) {
  const message = [
    `This erases ${counted(board.peek().students.length, "student")} with all their texts, runs `,
    "and lesson answers, and what you handed out. It cannot be undone, so first export ",
    h("a", { href: api.url("teacher/results.csv"), download: true }, "the results"),
    " and ",
    h("a", { href: api.url("teacher/lessons.csv"), download: true }, "the answers"),
    ". Your own workspace stays.",
  ];
  confirmThen({ title: "End the class?", action: "Erase the class", message, danger: true }, () =>
    api.remove("teacher/class").then(board.refresh),
  );
}
