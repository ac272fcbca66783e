/** The part that is open under the map: what it is for, its numbers, and its own source lines. */

import * as api from "../../api.js";
import { fill, h } from "../../dom.js";
import { number } from "../../format.js";
import { term } from "../../glossary.js";
import { chosen } from "../../parts/head.js";
import { computed, Signal } from "../../signal.js";
import { iconButton } from "../../ui.js";
import * as figures from "./figures.js";
import { BLOCK_PARTS, choose, model, PARTS, view } from "./look.js";
import { range } from "./pictures.js";
import { workedRow } from "./worked-row.js";

const NORM = {
  title: "LayerNorm",
  words: (config) =>
    config.layer_norm
      ? `It subtracts the mean of this token’s numbers and divides by their spread, then applies a learned scale${config.bias ? " and shift" : ""}. So whatever reads the stream gets numbers of a steady size, however loud the stream has grown.`
      : "This model was built without LayerNorm, so the stream passes through as it is. Nothing keeps the numbers at a steady size, and a high rate can blow them up.",
  figure: figures.norm,
};
const ADD = {
  title: "Residual add",
  words: (config) =>
    config.residual
      ? "The branch does not replace the token’s vector: it adds a change to it. This running sum, the residual stream, carries everything found so far to later blocks, and carries gradients straight back."
      : "This model was built without residuals, so the branch’s output replaces the stream. Whatever the branch does not pass on is lost to every later block.",
  figure: figures.add,
};
const POSITIONS = {
  learned:
    "A second table has a row for each position, and the two rows are added, so that the model knows both what and where.",
  rotary:
    "Nothing is added for its position: in this model, attention turns queries and keys by an angle that grows with it.",
  none: "This model adds nothing for its position, so the same token starts out the same wherever it stands.",
};

/** @type {Record<string, {title: string, words: (config: any) => any, figure?: Function}>} */
const ABOUT = {
  tokens: {
    title: "Tokens",
    words: (config) => [
      "The prompt is cut into ",
      term("token", "tokens"),
      `, and each is replaced by its id: its place in a vocabulary of ${number(config.vocab_size)}. `,
      config.boundary === null
        ? `These whole numbers, at most ${number(config.block_size)} of them, are all that the model ever sees.`
        : ["The ", term("boundary"), " goes first, to say that an item begins."],
    ],
    figure: figures.tokens,
  },
  embedding: {
    title: "Embedding",
    words: (config) =>
      `The token’s id picks one row of a learned table: ${config.n_embd} numbers that stand for it. ${POSITIONS[config.positions]}`,
    figure: figures.embedding,
  },
  norm_1: NORM,
  attention: {
    title: "Attention",
    words: () => [
      "The only place where tokens meet. In each ",
      term("head"),
      ", this token’s ",
      h("b.query", "query"),
      " is compared with each earlier token’s ",
      h("b.key", "key"),
      ", and the better they match, the more of that token’s ",
      h("b.value", "value"),
      " it takes.",
    ],
  },
  add_1: ADD,
  norm_2: NORM,
  feed_forward: {
    title: "Feed-forward",
    words: ({ n_embd }) =>
      `Each token on its own is widened to ${number(4 * n_embd)} neurons, each of which fires if it finds its pattern in the vector. Those that fire then write their message back into ${n_embd} numbers.`,
    figure: figures.feedForward,
  },
  add_2: ADD,
  final_norm: { ...NORM, title: "Final LayerNorm" },
  logits: {
    title: "Logits",
    words: (config) => [
      `Every token of the vocabulary has a learned row${config.tie_embeddings ? ", here its own embedding" : ""}, and its `,
      term("logits", "logit"),
      " is that row times the final vector, number by number, summed. The more alike the two are, the likelier that token comes next.",
    ],
    figure: figures.logits,
  },
  sampling: {
    title: "Next token",
    words: () => [
      "The logits are divided by the temperature and turned into probabilities by ",
      term("softmax"),
      "; top-k and top-p then cut off the unlikely. One token is drawn and added to the prompt, and the whole model runs again.",
    ],
  },
};

/**
 * @param {import("../../signal.js").When} when
 * @param {import("../../signal.js").Signal<any>} map
 */
export function partCard(when, map) {
  const source = new Signal(null);
  when(async () => {
    source.value = source.peek() ?? (await api.get("source")).parts;
  });
  const [title, words, drawn] = [h("h2"), h("p.words"), h("div.figure")];
  const code = h("div.source.scrolls", { tabindex: 0, role: "group", "aria-label": "Source code" });
  const opened = computed(() => {
    if (!map.value || !ABOUT[view.value]) return null;
    const { config, weights } = map.value;
    const layer = BLOCK_PARTS.includes(view.value) ? chosen(config).layer : null;
    return { part: view.value, layer, config, weights: weights[view.value] };
  });
  const only = (part) => (work) => when(() => (opened.value?.part === part ? work() : undefined));
  // These two hold controls, so they are built once.
  const lasting = {
    attention: workedRow(only("attention"), map),
    sampling: figures.sampling(only("sampling"), map),
  };

  when(() => {
    if (!opened.value) return;
    const { part, layer, config, weights } = opened.value;
    const facts = [layer !== null && `layer ${layer + 1}`, weights && `${number(weights)} weights`];
    fill(title, ABOUT[part].title, " ", h("small", facts.filter(Boolean).join(" · ")));
    fill(words, ABOUT[part].words(config));
    fill(code, source.value?.[part].map(excerpt));
    for (const [name, element] of Object.entries(lasting)) element.hidden = name !== part;
    drawn.hidden = part in lasting;
  });
  when(() => {
    const { part, layer } = opened.value ?? {};
    const fits = map.value && layer < map.value.config.n_layer;
    fill(drawn, fits && ABOUT[part].figure?.(map.value, part, layer));
  });

  const steps = [
    iconButton("left", "Previous part", () => move(-1)),
    iconButton("right", "Next part", () => move(1)),
  ];
  return h(
    "section.card",
    { "data-card": "part" },
    h("div.telling", h("header", title, h("div.actions", steps)), words, code),
    drawn,
    Object.values(lasting),
  );
}

/** @param {1 | -1} by Along the forward pass, through every block and round to the start. */
function move(by) {
  const { config } = model.peek();
  const [before, after] = [PARTS.slice(0, 2), PARTS.slice(2 + BLOCK_PARTS.length)];
  const inBlocks = range(config.n_layer).flatMap((layer) =>
    BLOCK_PARTS.map((view) => ({ view, layer })),
  );
  const stops = [
    ...before.map((view) => ({ view })),
    ...inBlocks,
    ...after.map((view) => ({ view })),
  ];
  const { layer } = chosen(config);
  const at = stops.findIndex((stop) => stop.view === view.value && (stop.layer ?? layer) === layer);
  choose(stops.at((at + by) % stops.length));
}

/** @param {{file: string, within: string, line: number, code: string}} excerpt */
function excerpt({ file, within, line, code }) {
  const piece = (text) =>
    text.startsWith("#") ? h("i", text) : text.startsWith('"') ? h("em", text) : text;
  const lines = code.split("\n").map((text) => h("span", text.split(/("[^"]*"|#.*)/).map(piece)));
  return [h("small", `${file}, line ${line}, in ${within}`), h("pre", lines)];
}
