/** The numbers of each part of the map, for the token that is followed. */

import * as api from "../../api.js";
import { settingControl, shown } from "../../controls.js";
import { fill, h, icon } from "../../dom.js";
import { fixed, number, percent } from "../../format.js";
import { notify } from "../../notice.js";
import { bars } from "../../parts/bars.js";
import { settings } from "../../schema.js";
import * as state from "../../state.js";
import { chip, glyph } from "../../tokens.js";
import { model, position, tokenLook } from "./look.js";
import { relative } from "./map-blocks.js";
import {
  dot,
  figure,
  length,
  mean,
  profile,
  reach,
  scroller,
  slices,
  spread,
  strip,
  vector,
} from "./pictures.js";

/** @typedef {(map: any, part: string, layer: number | null) => import("../../dom.js").Child} Figure */

const ROWS = 5; // of the output table that are shown

/**
 * @param {string} label
 * @param {Float32Array} values
 * @param {import("../../dom.js").Child} measures
 * @param {{top?: number, band?: boolean, share?: number}} [options] `share` is of the full width.
 */
function row(label, values, measures, { share = 1, ...options } = {}) {
  const picture = profile(values, { label, ...options });
  picture.style.width = `${100 * share}%`;
  return h("div.vector", h("span", label), h("div", picture), h("span.measures", measures));
}

/** @type {(name: string, value: string) => HTMLElement} */
const measure = (name, value) => h("span", `${name} `, h("b", value));
/** @type {(values: Float32Array) => HTMLElement} */
const long = (values) => measure("length", figure(length(values)));
/** @type {(...words: import("../../dom.js").Child[]) => HTMLElement} */
const reading = (...words) => h("p.hint", words);

/** @type {Figure} */
export function tokens({ tokens, ids, position: at, dropped, vocabulary }) {
  const entry = (token, id) => h("li", chip(token, { class: id === ids[at] && "followed" }), id);
  const tile = (token, i) =>
    h("li", chip(token, { class: i === at && "followed" }), h("b", ids[i]));
  return [
    scroller(
      "Tokens and their ids",
      h("h3", "The prompt, and its ids"),
      h("ol.token-ids", tokens.map(tile)),
      vocabulary && [
        h("h3", "The whole vocabulary"),
        h("ol.token-ids.vocabulary-ids", vocabulary.map(entry)),
      ],
    ),
    dropped && reading("The start of the prompt did not fit the context."),
  ];
}

/** @type {Figure} */
export function embedding(map) {
  const [token, place, sum] = ["token_embedding", "position_embedding", "embedding"].map((name) =>
    vector(map, name),
  );
  const rows = place ? [token] : slices(map.recent_rows).slice(-3);
  const top = Math.max(...[...rows, place ?? [], sum].map(reach));
  const looked = (values, i) => {
    const at = map.position + 1 + i - rows.length;
    return row(`Row ${map.ids[at]}, for “${glyph(map.tokens[at])}”`, values, long(values), { top });
  };
  return [
    rows.map(looked),
    place && row(`+ position ${map.position}`, place, long(place), { top }),
    place && row("= the stream", sum, long(sum), { top }),
    reading("One bar for each number. They started out random, and training shapes them."),
  ];
}

/** @type {Figure} */
export function norm(map, part, layer) {
  const name = layer === null ? part : `${layer}.${part}`;
  const [input, standard, output] = [".input", ".standard", ""].map((end) =>
    vector(map, name + end),
  );
  const reaches = [input, standard ?? input, output].map(reach);
  const shared = Math.max(...reaches) < 12 * Math.min(...reaches); // or one row would be a flat line
  const top = shared ? Math.max(...reaches) : undefined;
  const step = (label, values) =>
    row(
      label,
      values,
      [measure("mean", fixed(mean(values))), measure("spread", figure(spread(values)))],
      { band: true, top },
    );
  return [
    step("The stream", input),
    standard && step("− mean, ÷ spread", standard),
    standard && step(map.config.bias ? "× scale, + shift" : "× scale", output),
    reading(
      "The grey band reaches one spread (standard deviation) to either side of the mean.",
      !shared && " Each row has its own scale.",
    ),
  ];
}

/** @type {Figure} */
export function add(map, part, layer) {
  const first = part === "add_1";
  const branch = first ? "attention" : "feed_forward";
  const [before, change, after] = [`norm_${first ? 1 : 2}.input`, branch, part].map((name) =>
    vector(map, `${layer}.${name}`),
  );
  const top = Math.max(...[before, change, after].map(reach));
  const cosine = dot(before, after) / (length(before) * length(after) || 1);
  const angle = Math.round((Math.acos(Math.min(1, cosine)) * 180) / Math.PI);
  return [
    row("The stream", before, long(before), { top }),
    row(`${map.config.residual ? "+" : "The"} ${branch.replace("_", "-")}`, change, long(change), {
      top,
    }),
    row("= the new stream", after, long(after), { top }),
    length(change)
      ? reading(
          "The change has ",
          h("b", relative(change, before)),
          " the stream’s length, and turns it by ",
          h("b", `${angle}°`),
          ". All rows share one scale.",
        )
      : reading("The branch gives all zeros: it is silenced, or starts silent and is untrained."),
  ];
}

/** @type {Figure} */
export function feedForward(map, _, layer) {
  const [input, widened, neurons, output] = ["norm_2", "widened", "neurons", "feed_forward"].map(
    (name) => vector(map, `${layer}.${name}`),
  );
  const firing = widened.filter((x) => x > 0).length;
  const count = (values) => h("span", h("b", number(values.length)), " numbers");
  return [
    row("In", input, count(input), { share: 0.25 }),
    row("Widened 4×", widened, count(widened)),
    row(
      `After ${shown(map.config.activation)}`,
      neurons,
      h("span", h("b", number(firing)), ` fire (${percent(firing / neurons.length)})`),
    ),
    row("Narrowed", output, count(output), { share: 0.25 }),
    reading(
      "A neuron fires when its number is above zero. ",
      `The loudest here is neuron ${number(neurons.indexOf(Math.max(...neurons)) + 1)}.`,
    ),
  ];
}

/** @type {Figure} */
export function logits(map) {
  const rows = slices(map.head_rows);
  const line = ({ token, logit, raw }, i) =>
    h(
      "tr",
      h("th", { scope: "row" }, "row of ", chip(token)),
      h("td", strip(rows[i])),
      h("td.n", h("b", fixed(logit))),
      h("td.n", percent(raw)),
    );
  const heads = [
    h("th", { scope: "row" }, "Final vector"),
    h("td", strip(vector(map, "final_norm"))),
    h("th.n", "logit"),
    h("th.n", "softmax"),
  ];
  return [
    h("table.logit-rows", h("tbody", h("tr", heads), map.next.slice(0, ROWS).map(line))),
    reading(
      `The ${Math.min(ROWS, rows.length)} best of ${number(map.config.vocab_size)} rows. Where a row’s colours agree with the final vector’s, its logit grows.`,
    ),
  ];
}

/**
 * @param {import("../../signal.js").When} when
 * @param {import("../../signal.js").Signal<any>} map
 */
export function sampling(when, map) {
  const list = scroller("The likeliest next tokens");
  when(() => fill(list, map.value && bars(map.value.next.slice(0, 8))));
  const draw = async () => {
    const { position: _, ...look } = tokenLook.peek();
    const { prefix, config } = map.peek();
    const one = {
      prompt: prefix,
      count: 1,
      max_tokens: 1,
      seed: Math.floor(Math.random() * 2 ** 31),
    };
    const [{ text, ids }] = (await api.post(`runs/${model.peek().id}/sample`, { ...look, ...one }))
      .samples;
    if (ids[0] === config.boundary) notify(`It drew the boundary, so “${text}” is finished.`);
    else
      state.set({
        "sample.prompt": text,
        [position.key]: model.peek().facts.task ? text.length : null,
      });
  };
  const { temperature, top_k, top_p } = settings.sample;
  const off = (at) => ({ format: (n) => (n === at ? "all" : String(n)) });
  const dials = h(
    "div.stack",
    settingControl(temperature),
    settingControl(top_k, off(0)),
    settingControl(top_p, off(1)),
    h("button", { onclick: draw }, icon("shuffle"), "Draw one, and add it"),
    reading("A tick marks the model’s own probability, before these three."),
  );
  return h("div.figure.sampling", dials, list);
}
