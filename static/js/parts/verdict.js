/** How a run stands against counting, and what its numbers say. */

import { fill, h } from "../dom.js";
import { fixed, number, percent } from "../format.js";
import { isVisitor } from "../session.js";
import { computed } from "../signal.js";

/** @typedef {import("../session.js").Run} Run */

/**
 * @param {typeof import("../session.js").gpt} session
 * @param {import("../signal.js").When} when
 */
export function headline(session, when) {
  const element = h("p.headline");
  when(() => fill(element, session.run.value && standing(session.run.value)));
  return element;
}

/** @type {typeof headline} */
export function verdict(session, when) {
  const element = h("p.verdict", { role: "status" });
  const words = computed(() => opinion(session.run.value));
  when(() => {
    element.dataset.kind = words.value.kind;
    fill(element, words.value.text, " ", words.value.advice && h("b", words.value.advice));
  });
  return element;
}

/** @param {Run} run */
function standing(run) {
  if (run.val_loss === null) return null;
  const lead = run.baselines.counted - run.val_loss;
  const comparison =
    Math.abs(lead) < 0.01
      ? "Level with counting"
      : `${lead > 0 ? "Beats" : "Behind"} counting by ${fixed(Math.abs(lead))} nats`;
  const earlier = run.state === "paused" && run.scored_step < run.step;
  return [
    run.sees_future ? h("span.badge.bad", "sees the future") : h("b", comparison),
    h("span", "held-out ", h("b", { "data-held-out": true }, fixed(run.val_loss, 3))),
    earlier && h("span", `measured at step ${number(run.scored_step)}`),
    run.config.tokenizer === "bpe" && h("span", `${fixed(run.val_loss_per_char, 3)} per character`),
    run.accuracy !== null && h("span", h("b", percent(run.accuracy)), " of unseen problems right"),
  ];
}

/**
 * @param {Run | null} run
 * @returns {{kind: string, text: string, advice?: string}}
 */
function opinion(run) {
  if (!run) return { kind: "", text: "" };
  if (isVisitor(run))
    return { kind: "", text: `“${run.name}” was trained elsewhere, so it has no curve here.` };
  if (run.message) return { kind: "stopped", text: run.message };
  if (run.verdict && (run.state !== "training" || run.verdict.kind !== "improving"))
    return run.verdict;
  return {
    kind: "",
    text: run.origin === "draft" ? "The weights are still random. Press Train." : "",
  };
}
