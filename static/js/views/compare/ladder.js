/** What each idea buys on the current text: guessing, counting, learning, and a GPT. */

import { fill, h } from "../../dom.js";
import { fixed } from "../../format.js";
import { term } from "../../glossary.js";
import { computed } from "../../signal.js";
import * as state from "../../state.js";
import { text } from "../../text.js";
import { card } from "../../ui.js";
import { ranks } from "./marks.js";
import { runs } from "./runs.js";

/** @typedef {{title: string, loss?: ?number, name?: string, tab?: string}} Rung */

/** @param {import("../../signal.js").When} when */
export function ladderCard(when) {
  const list = h("ol.ladder");
  const rungs = computed(() => {
    const { digest, baselines = {} } = text.value ?? {};
    const best = (kind) => {
      const own = (run) => run.kind === kind && run.text_digest === digest;
      const [run] = (runs.value ?? [])
        .filter((run) => own(run) && ranks(run) && run.origin !== "imported")
        .sort((a, b) => a.val_loss_per_char - b.val_loss_per_char);
      return { loss: run?.val_loss_per_char, name: run?.name };
    };
    return [
      { title: "Guessing", loss: baselines.guessing },
      { title: "Counted bigram", loss: baselines.counted },
      { title: "Neural bigram", tab: "learn", ...best("bigram") },
      { title: "Best GPT", tab: "gpt", ...best("gpt") },
    ];
  });
  when(() => {
    const most = Math.max(...rungs.value.map(({ loss }) => loss ?? 0));
    fill(
      list,
      rungs.value.map((one) => rung(one, most)),
    );
  });
  const hint = [term("held-out", "Held-out"), " loss in ", term("nats"), " per character."];
  return card({ name: "ladder", title: "The ladder", hint }, list);
}

/** @param {Rung} rung @param {number} most */
function rung({ title, loss, name, tab }, most) {
  const label = h("span", { "data-tip": name }, title);
  if (typeof loss === "number") {
    const bar = h("span.track", h("i", { style: `width:${(100 * loss) / most}%` }));
    return h("li", label, bar, h("b", fixed(loss, 3)));
  }
  const onclick = (event) => [event.preventDefault(), state.set({ tab })];
  return h("li", label, tab && h("a", { href: `#tab=${tab}`, onclick }, "Train one"));
}
