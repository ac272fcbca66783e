/** Sampled text, marked where it is copied from the training part. */

import { fill, h } from "../dom.js";
import { number } from "../format.js";
import { settings } from "../schema.js";
import { card, iconButton } from "../ui.js";

/** @typedef {{text: string, copied: ?boolean, spans: [number, number][]}} Sample */

/**
 * @param {Sample[]} samples
 * @param {"lines" | "prose"} mode
 */
export function sampleList(samples, mode) {
  if (mode === "prose")
    return samples.map((sample) => h("p.passage", { dir: "auto" }, marked(sample)));
  const long = samples.some(({ text }) => text.length > 32);
  const item = ({ text, copied }) =>
    h(
      "li",
      text ? h("bdi", text) : h("i", "(empty)"),
      copied !== null &&
        h("span.badge", { class: copied ? "copied" : "new" }, copied ? "in the text" : "new"),
    );
  return h("ul.items", { class: long && "long" }, samples.map(item));
}

export function drawAgain() {
  const { seed } = settings.sample;
  return iconButton("shuffle", "Draw other samples", () => {
    seed.value = (seed.value + 1) % seed.setting.maximum;
  });
}

/**
 * @param {typeof import("../session.js").gpt} session
 * @param {import("../signal.js").When} when
 * @param {import("../signal.js").Signal<any>} view
 * @param {...import("../dom.js").Child} controls
 */
export function samplesCard(session, when, view, ...controls) {
  const [title, hint] = [h("span"), h("span")];
  const list = h("div.samples.scrolls", { tabindex: 0, role: "group", "aria-label": "Samples" });
  when(() => {
    const mode = view.value && session.run.peek()?.facts.mode;
    fill(title, "Samples", view.value?.step ? ` at step ${number(view.value.step)}` : "");
    fill(
      hint,
      "Written by the model, one token at a time.",
      mode === "prose" && [" ", h("mark", "Lit"), " if copied."],
    );
    fill(list, mode && sampleList(view.value.samples, mode));
  });
  return card({ name: "samples", title, hint, actions: drawAgain() }, list, controls);
}

/** @param {Sample} sample The server counts code points, not UTF-16 units. */
function marked({ text, spans }) {
  const characters = [...text];
  const part = (from, to) => characters.slice(from, to).join("");
  const ends = [0, ...spans.map(([, end]) => end)];
  return [
    spans.map(([start, end], i) => [part(ends[i], start), h("mark", part(start, end))]),
    part(ends.at(-1)),
  ];
}
