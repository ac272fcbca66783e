/** The GPT tab: choose a size, train it, and watch its loss, samples and attention. */

import { bound, settingControl, toggle } from "../controls.js";
import { fill, h } from "../dom.js";
import { bars } from "../parts/bars.js";
import { continuePrompt, liveView } from "../parts/live.js";
import { lossCard } from "../parts/loss.js";
import { obstacle } from "../parts/obstacle.js";
import { samplesCard } from "../parts/samples.js";
import { headline, verdict } from "../parts/verdict.js";
import { settings } from "../schema.js";
import { gpt } from "../session.js";
import { unit } from "../text.js";
import { card } from "../ui.js";
import { attentionCard } from "./gpt/attention.js";
import { sidebar } from "./gpt/sidebar.js";

const BARS = 8;

/** @type {(root: HTMLElement, when: import("../signal.js").When) => void} */
export function mount(root, when) {
  gpt.follow(when);
  const { view, problem } = liveView(gpt, when, 16);
  root.append(
    obstacle(gpt, when),
    sidebar(when),
    lossCard(gpt, when, h("div.judgement", headline(gpt, when), verdict(gpt, when))),
    samplesCard(gpt, when, view, settingControl(settings.sample.temperature)),
    attentionCard(view, problem, when),
    nextCard(view, when),
  );
}

/**
 * @param {import("../signal.js").Signal<any>} view
 * @param {import("../signal.js").When} when
 */
function nextCard(view, when) {
  const [title, hint] = [h("span"), h("span")];
  const list = h("div.scrolls", {
    tabindex: 0,
    role: "group",
    "aria-label": "The likeliest next tokens",
  });
  when(() => {
    const next = view.value?.next.slice(0, BARS);
    const shaped = next?.some(({ p, raw }) => Math.abs(p - raw) > 1e-4);
    fill(title, `Next ${gpt.textless.value ? "token" : unit.value}`);
    fill(
      hint,
      shaped
        ? "Ticks mark the model’s own, unadjusted guess."
        : "What it expects after the prompt.",
    );
    fill(list, next && bars(next));
  });
  const off = (at) => ({ format: (n) => (n === at ? "all" : String(n)) });
  const more = h(
    "details.more",
    h("summary", "Top-k, top-p and more"),
    settingControl(settings.sample.top_k, off(0)),
    settingControl(settings.sample.top_p, off(1)),
    toggle({ ...bound(continuePrompt), title: "Samples begin with the prompt" }),
  );
  return card({ name: "next", title, hint }, list, more);
}
