/** The Inside tab: the GPT tab's model at any checkpoint, as a map and in several closer views. */

import { h } from "../dom.js";
import { obstacle } from "../parts/obstacle.js";
import { gpt } from "../session.js";
import { computed, effect, untracked } from "../signal.js";
import { attentionView } from "./inside/attention.js";
import { checkupView } from "./inside/checkup.js";
import { contextView } from "./inside/context.js";
import { costView } from "./inside/cost.js";
import { embeddingsView } from "./inside/embeddings.js";
import { lensView } from "./inside/lens.js";
import { ask, model, pending, refusal, sheet, tokenLook } from "./inside/look.js";
import { mapCard } from "./inside/map.js";
import { partCard } from "./inside/part.js";
import { silenceView } from "./inside/silence.js";
import { toolbar } from "./inside/toolbar.js";

/** @typedef {import("../signal.js").When} When */
/** @typedef {import("../signal.js").Signal<any>} Answer */

/** @type {Record<string, {label: string, build: (when: When, map: Answer) => any}>} */
const SHEETS = {
  map: { label: "Map", build: (when, map) => [mapCard(when, map), partCard(when, map)] },
  heads: { label: "Attention", build: attentionView },
  silence: { label: "Silence", build: silenceView },
  lens: { label: "Layer guesses", build: lensView },
  embeddings: { label: "Embeddings", build: embeddingsView },
  context: { label: "Context", build: contextView },
  checkup: { label: "Check-up", build: checkupView },
  cost: { label: "Cost", build: costView },
};
const FOLLOW_A_TOKEN = ["map", "heads", "silence", "lens"];

/** @type {(root: HTMLElement, when: When) => void} */
export function mount(root, when) {
  gpt.follow(when);
  const following = computed(() => FOLLOW_A_TOKEN.includes(sheet.value));
  const map = ask(when, "inside/map", () => following.value && tokenLook.value);
  const ready = computed(() => model.value !== null && (!following.value || map.value !== null));
  const labels = Object.entries(SHEETS).map(([name, { label }]) => [name, label]);
  const empty = h("p.empty", { role: "status" });
  root.append(obstacle(gpt, when), toolbar(when, map, labels, following), empty);

  for (const [name, { build }] of Object.entries(SHEETS)) {
    const element = root.appendChild(h("div.sheet", { "data-sheet": name }));
    const open = computed(() => sheet.value === name && model.value !== null);
    /** @type {When} */
    const whenOpen = (work) => when(() => (open.value ? work() : undefined));
    effect(() => {
      element.hidden = !open.value || !ready.value;
      if (!open.value || element.firstChild) return;
      untracked(() => element.append(...build(whenOpen, map)));
    });
  }
  when(() => {
    empty.hidden = ready.value;
    empty.textContent = refusal.value
      ? "The model cannot be shown until that is put right."
      : "Running the model…";
  });
  effect(() => {
    root.ariaBusy = pending.value > 0;
  });
}
