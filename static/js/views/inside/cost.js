/** What the model holds and costs: weights, memory, arithmetic and measured speed. */

import { shown } from "../../controls.js";
import { fill, h } from "../../dom.js";
import { bytes, compact, counted, fixed, number, percent } from "../../format.js";
import { term } from "../../glossary.js";
import { Signal } from "../../signal.js";
import { card, iconButton } from "../../ui.js";
import { ask, model } from "./look.js";

/** @typedef {[label: string, amount: number, note?: string]} Share */

/** @param {import("../../signal.js").When} when */
export function costView(when) {
  const round = new Signal(0);
  const cost = ask(
    when,
    (post) => post("inside/cost"),
    () => ({ round: round.value }),
  );
  const again = iconButton("reset", "Measure again", () => round.value++);
  const panel = (name, title, hint, draw, actions) => {
    const body = h("div.stack");
    when(() =>
      fill(body, cost.value ? draw(cost.value, model.value.config) : h("p.empty", "Measuring…")),
    );
    return card({ name, title, hint, actions }, body);
  };
  return [
    panel(
      "weights",
      term("weights", "Weights"),
      "The numbers that training adjusts, by part.",
      weights,
    ),
    panel("memory", "Memory to train", "What one step holds, at four bytes a number.", memory),
    panel(
      "operations",
      "Arithmetic",
      "Multiplications and additions in the matrix products, at full context.",
      operations,
    ),
    panel(
      "speed",
      "Sampling speed",
      "Measured just now, on this machine, for one sample at a time.",
      speed,
      again,
    ),
  ];
}

/** @type {(amounts: Record<string, number>) => number} */
const total = (amounts) => Object.values(amounts).reduce((sum, n) => sum + n);
/** @type {(amount: string, words: string) => HTMLElement} */
const headline = (amount, words) => h("p", h("b.stat", amount), " ", words);

/** @type {(rows: Share[], write: (n: number) => string) => HTMLElement} */
function shares(rows, write) {
  const most = Math.max(...rows.map(([, amount]) => amount));
  const line = ([label, amount, note]) =>
    h(
      "li",
      h("span", label, note && h("small", note)),
      h("span.track", h("i", { style: `width:${(100 * amount) / most}%` })),
      h("span.value", write(amount)),
    );
  return h("ul.bars.shares", rows.map(line));
}

/** @param {any} answer @param {any} config */
function weights({ weights: of }, { n_embd: C, n_layer, block_size }) {
  const V = number(of.token_embedding / C);
  const blocks = counted(n_layer, "block");
  const rows = [
    ["Token embedding", of.token_embedding, `${V} × ${C}`],
    [
      "Position embedding",
      of.position_embedding,
      of.position_embedding ? `${block_size} × ${C}` : "none to learn",
    ],
    ["Attention", of.attention, `${blocks} of about 4 × ${C}²`],
    ["Feed-forward", of.feed_forward, `${blocks} of about 8 × ${C}²`],
    ["LayerNorms", of.norm_1 + of.norm_2 + of.final_norm],
    ["Logits", of.head, of.head ? `${C} × ${V}` : "tied to the embedding"],
  ];
  const inBlocks = percent((of.attention + of.feed_forward) / total(of));
  return [
    headline(number(total(of)), `in all, ${inBlocks} of them in attention and feed-forward`),
    shares(rows, number),
  ];
}

/** @param {any} answer @param {any} config */
function memory({ bytes: of }, { optimizer, batch_size, block_size }) {
  const rows = [
    ["Weights", of.weights, "all that sampling needs to keep"],
    ["Gradients", of.gradients, "one for each weight"],
    ["Optimizer", of.optimizer, `${shown(optimizer)}’s running means`],
    ["Activations", of.activations, `estimated, for ${batch_size} × ${block_size} tokens`],
  ];
  return [headline(bytes(total(of)), "in all"), shares(rows, bytes)];
}

/** @param {any} answer @param {any} config */
function operations({ operations: n, weights: of }, { batch_size, block_size }) {
  const rows = [
    ["To predict a token", n, `${fixed(n / total(of), 1)} for each weight`],
    ["To train on a token", 3 * n, "going back costs twice as much"],
  ];
  const step = compact(3 * n * batch_size * block_size);
  return [
    headline(compact(n), `operations a token, and ${step} a training step`),
    shares(rows, compact),
  ];
}

/** @param {any} answer @param {any} config */
function speed({ speed: { given, cached, uncached } }, { causal }) {
  const rows = [
    ["With the cache", cached, "keeps earlier keys and values"],
    ["Without it", uncached, `reads all ${given} earlier tokens again`],
  ];
  const gain = cached / uncached;
  const small =
    "At this size most time goes on starting each operation, not on its arithmetic, so the cache saves little. It pays with a wider model and a longer context.";
  const remark = causal
    ? gain < 1.3 && small
    : "Without the causal mask a new token changes the earlier ones, so nothing can be cached.";
  return [
    headline(`${fixed(gain, 1)}×`, "as many tokens a second with the cache"),
    shares(rows, (n) => `${number(Number(n.toPrecision(2)))} /s`),
    remark && h("p.hint", remark),
  ];
}
