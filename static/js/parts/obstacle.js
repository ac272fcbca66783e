/** What a tab shows in place of its cards when its model cannot be trained on this text. */

import { restrictable } from "../controls.js";
import { fill, h } from "../dom.js";
import { settings } from "../schema.js";
import * as state from "../state.js";
import { pickText } from "../views/texts/picker.js";
import { tokenizerControls } from "./tokenizer.js";

/**
 * @param {typeof import("../session.js").gpt} session
 * @param {import("../signal.js").When} when
 */
export function obstacle(session, when) {
  const reason = h("p", { role: "status" });
  const tokens = h("div.stack", tokenizerControls());
  const element = h(
    "div.obstacle",
    { hidden: true },
    h("h2", "This model cannot train on this text"),
    reason,
    tokens,
    h(
      "div.buttons",
      restrictable("text", h("button.primary", { onclick: pickText }, "Choose another text")),
      h("button", { onclick: () => state.set({ tab: "count" }) }, "Go to Count"),
    ),
  );
  when(() => {
    const problem = !session.id.value && session.plan.problem.value;
    element.hidden = !problem;
    tokens.hidden = settings.tokens.tokenizer.value !== "bpe"; // their number may be the cause
    fill(reason, problem);
  });
  return element;
}
