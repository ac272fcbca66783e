/** The Count tab: a table of pairs, which is already a language model. */

import * as api from "../api.js";
import { bound, restrictable, segmented, settingControl, textBox } from "../controls.js";
import { fill, h, icon } from "../dom.js";
import { fixed, number } from "../format.js";
import { term } from "../glossary.js";
import { countTable } from "../parts/table.js";
import { tokenizerControls } from "../parts/tokenizer.js";
import { Heatmap } from "../plots/heatmap.js";
import { loadPlotly } from "../plots/lines.js";
import { saveMenu } from "../plots/save.js";
import { settings, valuesOf } from "../schema.js";
import { Signal } from "../signal.js";
import { param } from "../state.js";
import { text, unit } from "../text.js";
import { chip } from "../tokens.js";
import { card, download } from "../ui.js";
import { cell, examplesCard } from "./count/examples.js";
import { samplingCard } from "./count/sampling.js";
import { surpriseCard } from "./count/surprise.js";
import { vocabularyCard } from "./count/vocabulary.js";

const WHOLE = 66; // the largest vocabulary that is shown whole
const TOP = 36; // the tokens shown of a larger one

const show = param("count.show", "counts", ["counts", "probabilities"]);
const scale = param("count.scale", "linear", ["linear", "log"]);
const separate = param("count.separate", false);
const search = param("count.search", "");

/** @type {(root: HTMLElement, when: import("../signal.js").When) => void} */
export function mount(root, when) {
  /** @type {Signal<any>} */
  const table = new Signal(null);
  /** @type {Signal<[number, number] | null>} The ids of the pair that is being drawn. */
  const drawing = new Signal(null);
  const asking = api.latest();
  when(() => {
    if (!text.value) return;
    const { id, facts } = text.value;
    const whole = settings.tokens.tokenizer.value === "char" && facts.vocab_size <= WHOLE;
    const view = {
      top: whole ? WHOLE : TOP,
      separate: separate.value,
      search: search.value.slice(0, 100).toWellFormed(),
    };
    const query = { ...valuesOf("tokens"), ...valuesOf("count"), ...view };
    asking(async () => {
      root.classList.add("waiting");
      const answer = await api
        .get(`corpora/${id}/bigram`, query)
        .finally(() => root.classList.remove("waiting"));
      table.value = { ...answer, smoothing: query.smoothing };
      setTimeout(() => loadPlotly().catch(() => {}), 1000); // ready before the next tab needs it
    });
  });

  root.append(
    sidebar(table, when),
    tableCard(table, drawing, when),
    h("div.column", samplingCard(drawing, when), surpriseCard(when), examplesCard(table, when)),
    vocabularyCard(table, when),
  );
}

/**
 * @param {Signal<any>} table
 * @param {import("../signal.js").When} when
 */
function sidebar(table, when) {
  const choice = (key, title, description, options) =>
    segmented({ ...bound(key), title, description, options });
  const ends = choice(
    separate,
    "Start and end",
    "One token can mark both the start and the end of an item, or each can have its own.",
    [
      [false, "One token"],
      [true, "Separate"],
    ],
  );
  const finder = textBox({
    ...bound(search),
    title: "Find tokens",
    description: "Tokens that contain this come first in the table.",
    maxLength: 100,
  });
  finder.hidden = true;
  const losses = h("dl.figures");
  when(() => {
    if (!table.value) return;
    const { boundary, tokens, vocab_size, loss, val_loss, baselines, facts } = table.value;
    ends.hidden = boundary === null;
    finder.hidden = tokens.length >= vocab_size;
    const figure = (name, value, key) => [
      h("dt", name),
      h("dd", { "data-figure": key }, fixed(value, 3)),
    ];
    fill(
      losses,
      figure("Guessing", baselines.guessing, "guessing"),
      figure("Counting, on this text", loss, "loss"),
      facts.val_tokens > 0 && figure(["Counting, on ", term("held-out")], val_loss, "held-out"),
      facts.chars_per_token !== 1 &&
        figure("… per character", val_loss && val_loss / facts.chars_per_token, "per-character"),
    );
    const unseen = val_loss === null && " One of its pairs is not in the rest: add smoothing.";
    if (facts.val_tokens)
      losses.append(
        h("dd.wide", "The held-out tenth is scored by counting only the rest.", unseen),
      );
  });
  const type = async () => (await import("./texts/upload.js")).addText();
  return h(
    "div.side",
    h(
      "p.intro",
      "The simplest language model: count every ",
      term("bigram"),
      ", then write by drawing from the counts.",
    ),
    choice(show, "Show", "A probability is a count divided by the sum of its row.", [
      ["counts", "Counts"],
      ["probabilities", "Probabilities"],
    ]),
    choice(scale, "Colour scale", "A log scale brings out the rare pairs.", [
      ["linear", "Linear"],
      ["log", "Log"],
    ]),
    ends,
    settingControl(settings.count.smoothing),
    tokenizerControls(),
    finder,
    h("div.foot", h("h2", term("loss", "Loss"), " in ", term("nats")), losses),
    restrictable("text", h("button", { onclick: type }, icon("edit"), "Count your own text")),
  );
}

/**
 * @param {Signal<any>} table
 * @param {Signal<[number, number] | null>} drawing
 * @param {import("../signal.js").When} when
 */
function tableCard(table, drawing, when) {
  const [title, hint] = [h("span", "What follows what"), h("span", "Counting…")];
  const map = new Heatmap({
    onPick: ([i, j]) => {
      cell.value = `${table.peek().ids[i]},${table.peek().ids[j]}`;
    },
  });
  when(() => {
    if (!table.value) return;
    const { ids, smoothing } = table.value;
    const pair = drawing.value ?? cell.value?.split(",").map(Number);
    const place = pair && [ids.indexOf(pair[0]), ids.lastIndexOf(pair[1])]; // the end comes last
    const options = { probabilities: show.value === "probabilities", log: scale.value === "log" };
    map.table.value = {
      ...countTable(table.value, { ...options, smoothing, unit: unit.value }),
      picked: place?.includes(-1) ? null : place,
      litRow: drawing.value && place[0],
    };
  });
  when(() => {
    if (!table.value) return;
    const { tokens, ids, vocab_size, boundary, pairs, matches } = table.value;
    const mark = ids.indexOf(boundary);
    fill(title, `What follows what: ${number(pairs)} pairs`);
    fill(
      hint,
      tokens.length < vocab_size
        ? h(
            "b",
            matches === null
              ? `The ${tokens.length} most frequent of ${number(vocab_size)} tokens. `
              : `${number(matches)} of ${number(vocab_size)} tokens match. `,
          )
        : `Pick a row’s ${unit.value}, and read across for what comes next. `,
      mark >= 0 && !separate.value && [chip(tokens[mark]), " is the ", term("boundary"), ". "],
      "Click a cell for its words.",
    );
  });
  const csv = () => download(api.url(`corpora/${text.peek().id}/bigram.csv`, valuesOf("tokens")));
  return card(
    { name: "table", title, hint, actions: saveMenu(map, "pair-counts", { "Numbers (CSV)": csv }) },
    map.element,
  );
}
