/** A student's view of the class: the handout, the leaderboard, and signing out. */

import * as api from "../../api.js";
import { fill, h } from "../../dom.js";
import { fixed, number } from "../../format.js";
import { effect } from "../../signal.js";
import { confirmThen, dialog } from "../../ui.js";
import { handoutLine } from "../handout.js";
import { poll } from "../poll.js";
import { budgetRule, standings } from "../standings.js";

/** @param {any} news As `GET /api/class` gives it. */
export function showYou(news) {
  if (!news) return;
  const { me, handout } = news;
  const leaderboard = poll("leaderboard", 3);
  const [rule, yours] = [h("p.hint"), h("div.stack")];
  const table = h("div.scrolls", { tabindex: 0, role: "group", "aria-label": "Standings" });
  effect(() => {
    if (!leaderboard.value) return;
    const runs = leaderboard.value.yours;
    fill(rule, budgetRule(leaderboard.value));
    fill(table, standings(leaderboard.value));
    fill(
      yours,
      runs.length > 0 && [h("h3", "Your latest runs"), h("ul.verdicts", runs.map(verdict))],
    );
  });

  const box = dialog(
    { name: "you", title: ["You are ", h("bdi", me.name)] },
    handout && handoutLine(handout, () => box.close()),
    h("div", h("h3", "Leaderboard"), rule),
    table,
    yours,
    h("p.hint", "Only you and your teacher can see your texts and runs."),
    h("div.buttons", h("button", { onclick: signOut }, "Sign out")),
  );
  box.addEventListener("close", leaderboard.stop);
}

/** @param {{name: string, step: number, loss: number, why_not: string | null}} run */
function verdict({ name, step, loss, why_not }) {
  const standing = why_not ?? `It counts, with ${fixed(loss, 3)}.`;
  return h("li", h("b", h("bdi", name)), ` at step ${number(step)}: `, standing);
}

function signOut() {
  const message = "Your work stays. To get back in, you will need a return code from your teacher.";
  confirmThen({ title: "Sign out?", action: "Sign out", message }, async () => {
    await api.post("leave");
    location.replace("./");
  });
}
