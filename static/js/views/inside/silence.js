/** Silencing parts of the model, and what that costs it. */

import { fill, h } from "../../dom.js";
import { fixed, percent } from "../../format.js";
import { term } from "../../glossary.js";
import { bars } from "../../parts/bars.js";
import { drawAgain } from "../../parts/samples.js";
import { settings, valuesOf } from "../../schema.js";
import { computed, Signal } from "../../signal.js";
import { glyph } from "../../tokens.js";
import { card } from "../../ui.js";
import { headGrid } from "./head-grid.js";
import {
  ask,
  isSilenced,
  look,
  model,
  partName,
  silenced,
  toggleSilence,
  tokenLook,
} from "./look.js";
import { cheating, muteIcon, range, scroller } from "./pictures.js";

/** @typedef {import("../../signal.js").When} When */
/** @typedef {import("../../signal.js").Signal<any>} Answer */

const SLOW = 2e6; // weights, beyond which ranking waits to be asked for
const BARS = 5;

/**
 * @param {When} when
 * @param {Answer} map
 */
export function silenceView(when, map) {
  const branch = (layer, part) => {
    const attributes = {
      "aria-label": `Silence ${partName(layer, part)}`,
      "data-mutes": `${layer}.${part}`,
    };
    const onclick = () => toggleSilence(layer, part);
    const pressed = { "aria-pressed": isSilenced(layer, part) };
    return h(
      "button.muting",
      { ...attributes, ...pressed, onclick },
      muteIcon(),
      part.replace("_", "-"),
    );
  };
  const beside = (layer) =>
    h("div.actions", branch(layer, "attention"), branch(layer, "feed_forward"));
  const grid = headGrid(when, map, {
    onclick: toggleSilence,
    pressed: isSilenced,
    beside,
    across: 6,
  });
  when(() => markSilenced(grid));
  const hint = ["Click a ", term("head"), " or a branch to zero its output, in every view."];
  return [
    card({ name: "switchboard", title: "Silence a part", hint }, grid),
    rankingCard(when, map),
    effectCard(when, map),
  ];
}

/** @param {HTMLElement} root */
function markSilenced(root) {
  const keys = silenced.value.map((part) => part.join("."));
  for (const button of root.querySelectorAll("[data-mutes]")) {
    button.ariaPressed = keys.includes(button.dataset.mutes);
  }
}

/** A model that came without its text is scored on the prompt, which otherwise does not matter. */
function scoring() {
  return { ...look.value, prompt: model.value?.facts.val_tokens ? "" : look.value.prompt };
}

/** @param {When} when @param {Answer} map */
function rankingCard(when, map) {
  const wanted = new Signal(null);
  const [list, progress] = [
    h("div.scrolls"),
    h("progress", { "aria-label": "Layers ranked", hidden: true }),
  ];
  const question = computed(() => ({ ...scoring(), silence: [] }));
  const key = () => JSON.stringify([model.value?.id, question.value]);
  const waiting = computed(() => model.value?.weights > SLOW && wanted.value !== key());
  const rank = async (post, body, outdated) => {
    const [costs, { config, weights }] = [[], model.peek()];
    const costsIn = async (layer) => (await post("inside/ranking", { ...body, layer })).costs;
    if (weights <= SLOW) return (await Promise.all(range(config.n_layer).map(costsIn))).flat();
    Object.assign(progress, { max: config.n_layer, value: 0, hidden: false });
    try {
      for (const layer of range(config.n_layer)) {
        if (layer && (outdated() || waiting.peek())) return null;
        costs.push(...(await costsIn(layer)));
        progress.value = layer + 1;
      }
    } finally {
      progress.hidden = true;
    }
    return costs;
  };
  const costs = ask(when, rank, () => !waiting.value && question.value);
  const habits = computed(() => map.value?.habits);
  const onclick = () => {
    wanted.value = key();
  };
  const start = h(
    "div.empty.stack",
    h("p", "Each part is silenced in turn, which takes a while at this size."),
    h("button.primary", { onclick }, "Rank the heads"),
  );

  when(() => {
    start.hidden = !waiting.value;
    list.hidden = waiting.value;
    const sorted = (costs.value ?? []).toSorted((a, b) => b.cost - a.cost);
    const section = (title, parts) => {
      const most = Math.max(0.01, ...parts.map(({ cost }) => cost));
      const line = ({ layer, part, cost }) =>
        h(
          "li",
          h(
            "button",
            { onclick: () => toggleSilence(layer, part), "data-mutes": `${layer}.${part}` },
            h("span", partName(layer, part), " ", h("small", habits.value?.[layer]?.[part]?.label)),
            h("b", `${cost < 0 ? "" : "+"}${fixed(cost, 3)}`),
            h("i", { style: `width:${(100 * Math.max(0, cost)) / most}%` }),
          ),
        );
      return (
        parts.length > 0 && [
          h("h3", title),
          h("ol.ranking", { "aria-label": title }, parts.map(line)),
        ]
      );
    };
    const { heads = [], branches = [] } = Object.groupBy(sorted, ({ part }) =>
      typeof part === "number" ? "heads" : "branches",
    );
    fill(list, section("Heads", heads), section("Whole branches", branches));
  });
  when(() => [costs.value, habits.value, waiting.value, markSilenced(list)]);
  const hint = ["How far the ", term("loss"), " rises, in ", term("nats"), ", without each alone."];
  return card({ name: "ranking", title: "What each is worth", hint }, progress, start, list);
}

/** @param {When} when @param {Answer} map */
function effectCard(when, map) {
  const scores = ask(when, "inside/silence", scoring);
  const whole = ask(
    when,
    "inside/map",
    () => silenced.value.length > 0 && { ...tokenLook.value, silence: [] },
  );
  const samples = ask(when, "sample", () => model.value && { ...sampling(), silence: [] });
  const changed = ask(when, "sample", () => silenced.value.length > 0 && sampling());

  const body = h("tbody");
  const [left, right] = [h("th", { scope: "col" }, "Whole model"), h("th", { scope: "col" })];
  when(() => {
    const parts = silenced.value;
    const some = parts.length > 0;
    fill(
      right,
      parts.length === 1
        ? `Without ${partName(...parts[0])}`
        : some
          ? `Without ${parts.length} parts`
          : "Nothing is silenced yet",
    );
    const { before, after, on } = scores.value ?? {};
    const row = (name, label, was, now) =>
      h(
        "tr",
        { "data-row": name },
        h("th", { scope: "row" }, label),
        h("td", was),
        h("td", some && now),
      );
    const stat = (text, change, worse) => [
      h("b.stat", text),
      " ",
      change && h("span.badge", { class: worse && "bad" }, change),
      cheating(model.value),
    ];
    const rise = after && after.loss - before.loss;
    const token = map.value?.tokens[map.value.position];
    const next = (answer) => answer && bars(answer.next.slice(0, BARS));
    const texts = (answer) =>
      answer &&
      h(
        "ul.drawn",
        answer.samples.map(({ text }) => h("li", { dir: "auto" }, text || "(empty)")),
      );
    fill(
      body,
      row(
        "loss",
        on === "prompt"
          ? [term("loss", "Loss"), " on the prompt"]
          : [term("held-out", "Held-out"), " loss"],
        before && stat(fixed(before.loss, 3)),
        after &&
          stat(fixed(after.loss, 3), `${rise < 0 ? "" : "+"}${fixed(rise, 3)}`, rise > 0.005),
      ),
      model.value.facts.task &&
        row(
          "accuracy",
          "Unseen problems right",
          before && stat(percent(before.accuracy)),
          after && stat(percent(after.accuracy)),
        ),
      row(
        "next",
        token ? `After “${glyph(token)}”` : "Next",
        next(some ? whole.value : map.value),
        next(map.value),
      ),
      row(
        "samples",
        "Samples, from the same random draws",
        texts(samples.value),
        texts(changed.value),
      ),
    );
  });
  const table = h("table.effect", h("thead", h("tr", h("td"), left, right)), body);
  const hint = "A long text is scored on an even sample of it, the same one each time.";
  return card(
    { name: "effect", title: "What changes", hint, actions: drawAgain() },
    scroller("Before and after", table),
  );
}

/** A list's samples start afresh, a task's from the prompt's problem, and prose from the prompt. */
function sampling() {
  const [{ facts, weights }, { prompt }] = [model.value, look.value];
  const { temperature, top_k, top_p } = valuesOf("sample");
  const common = { ...look.value, temperature, top_k, top_p, seed: settings.sample.seed.value };
  if (facts.mode === "prose") return { ...common, count: 1, max_tokens: weights > SLOW ? 12 : 80 };
  const start = facts.task ? prompt.slice(0, prompt.indexOf("=") + 1) : "";
  const longest = facts.longest_item || 24;
  return {
    ...common,
    prompt: start,
    count: longest > 24 ? 2 : 6,
    max_tokens: Math.min(120, longest + 2),
  };
}
