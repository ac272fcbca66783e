/** What a tab shows in place of its cards when its model cannot be trained on this text. */

import { restrictable } from "../controls.js";
import { fill, h } from "../dom.js";
import * as state from "../state.js";
import { pickText } from "../views/texts/picker.js";

/**
 * @param {typeof import("../session.js").gpt} session
 * @param {import("../signal.js").When} when
 */
export function obstacle(session, when) {
  const reason = h("p", { role: "status" });
  const element = h(
    "div.obstacle",
    { hidden: true },
    h("h2", "This model cannot train on this text"),
    reason,
    h(
      "div.buttons",
      restrictable("text", h("button.primary", { onclick: pickText }, "Choose another text")),
      h("button", { onclick: () => state.set({ tab: "count" }) }, "Go to Count"),
    ),
  );
  when(() => {
    const problem = !session.id.value && session.plan.problem.value;
    element.hidden = !problem;
    fill(reason, problem);
  });
  return element;
}
