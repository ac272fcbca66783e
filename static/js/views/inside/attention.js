/** Attention, worked out for one head: each stage as a table, as lines, and cell by cell. */

import { fill, h } from "../../dom.js";
import { fixed, number, percent } from "../../format.js";
import { term } from "../../glossary.js";
import { chosen } from "../../parts/head.js";
import { diverging, sequential } from "../../plots/colors.js";
import { Heatmap } from "../../plots/heatmap.js";
import { paintPixels, unpack } from "../../plots/packed.js";
import { saveMenu } from "../../plots/save.js";
import { computed, Signal } from "../../signal.js";
import { param } from "../../state.js";
import { glyph } from "../../tokens.js";
import { card } from "../../ui.js";
import { arithmeticCard } from "./arithmetic.js";
import { evidence, habitWords, headGrid } from "./head-grid.js";
import { linesCard } from "./lines.js";
import { ask, choose, headLook, partName, position } from "./look.js";
import { figure, paintMap, range, reach, shade, slices } from "./pictures.js";

/** @typedef {import("../../signal.js").When} When */
/** @typedef {import("../../signal.js").Signal<any>} Answer */

const STAGES = {
  scores: ["q · k", "Each row’s query times each column’s key: how well they match."],
  scaled: ["scale", "Divided by the root of the head’s size, so that softmax is not too sharp."],
  masked: ["mask", "The future becomes −∞, so that no token can read what it must predict."],
  weights: ["softmax", "Each row becomes shares that sum to 100%: where that token looks."],
  heads: ["× values", "Each row’s output: the values of the tokens it looks at, mixed by share."],
};
const stage = param("inside.stage", "weights", Object.keys(STAGES));

/**
 * @param {When} when
 * @param {Answer} map
 */
export function attentionView(when, map) {
  const answer = ask(when, "inside/head", () => headLook.value);
  /** The answer, with each tensor as a list of rows. */
  const head = new Signal(null);
  when(() => {
    head.value = answer.value && unpacked(answer.value);
  });
  const heatmap = new Heatmap({
    onPick: ([i]) => {
      position.value = head.peek().rows[i];
    },
  });
  /** The cell whose arithmetic shows: the one pointed at, or the followed token's strongest. */
  const cell = computed(() => {
    if (!head.value) return null;
    const { rows, columns, weights } = head.value;
    const [i = rows.indexOf(head.value.position), j] = heatmap.cursor.value ?? [];
    if (i >= rows.length) return null;
    const pointed = stage.value !== "heads" && j < columns.length;
    return [i, pointed ? j : weights[i].indexOf(Math.max(...weights[i]))];
  });

  const grid = headGrid(when, map, {
    onclick: (layer, head) => choose({ layer, head }),
    pressed: (layer, head, config) =>
      String([layer, head]) === String(Object.values(chosen(config))),
  });
  const measured = h("p.hint");
  when(() => {
    const { layer, head: n } = head.value ?? {};
    const habit = map.value?.habits[layer]?.[n];
    fill(measured, habit && [h("b", `Head ${n + 1}: ${habit.label}. `), evidence(habit)]);
  });
  const hint = ["Each ", term("head"), " is named after where it looks."];
  return [
    card({ name: "head-list", title: "Heads", hint }, grid, measured),
    stagesCard(when, map, head, heatmap),
    linesCard(when, head, cell),
    arithmeticCard(when, head, cell),
  ];
}

/** @param {any} answer */
function unpacked(answer) {
  const names = ["q", "k", "v", "scores", "masked", "weights", "heads"];
  const head = {
    ...answer,
    ...Object.fromEntries(names.map((name) => [name, slices(answer[name])])),
  };
  const root = Math.sqrt(head.q[0].length);
  // 100% for a whole prompt, whose first token has only itself; far less, late in a long one.
  const most = Math.max(...head.weights.map(reach)) || 1;
  return { ...head, most, scaled: head.scores.map((row) => row.map((score) => score / root)) };
}

/**
 * @param {any} head
 * @param {string} name
 * @returns {(value: number) => number[] | null} The three stages of scores share one scale.
 */
function colouring(head, name) {
  if (name === "weights") return (weight) => shade(weight / head.most);
  const top = Math.max(...head[name === "heads" ? name : "scores"].map(reach)) || 1;
  const soften = (share) => Math.sign(share) * Math.abs(share) ** 0.7;
  return (value) => (value === -Infinity ? null : diverging(soften(value / top)));
}

/** @param {When} when @param {Answer} map @param {Answer} head @param {Heatmap} heatmap */
function stagesCard(when, map, head, heatmap) {
  const [title, hint] = [h("span"), h("p.hint")];
  const buttons = Object.entries(STAGES).map(([name, [label]]) => {
    const onclick = () => {
      stage.value = name;
    };
    return h("button", { onclick, "data-stage": name }, h("canvas"), label);
  });
  const which = computed(() => {
    const { layer, head: n } = head.value ?? {};
    return head.value && { name: partName(layer, n), habit: map.value?.habits[layer]?.[n] };
  });
  when(() => {
    const { name, habit } = which.value ?? {};
    fill(title, name ? ["Attention in ", name, habit && [": ", habitWords(habit)]] : "Attention");
  });
  when(() => {
    fill(hint, STAGES[stage.value][1]);
    heatmap.table.value = head.value && table(head.value, stage.value);
    for (const button of buttons) button.ariaPressed = button.dataset.stage === stage.value;
  });
  when(() => {
    for (const { dataset, firstChild } of head.value ? buttons : []) {
      const [rows, colour] = [head.value[dataset.stage], colouring(head.value, dataset.stage)];
      const cells = rows.flatMap((row) => [...row]);
      paintPixels(firstChild, cells, rows[0].length, (value) => colour(value) ?? [0, 0, 0, 0]);
    }
  });
  const steps = h("div.stages", { role: "group", "aria-label": "Stages" }, buttons);
  const actions = saveMenu(heatmap, "attention");
  return card(
    { name: "stages", title, actions },
    steps,
    hint,
    heatmap.element,
    overview(when, head),
  );
}

/**
 * @param {any} head
 * @param {string} name
 * @returns {import("../../plots/heatmap.js").Table}
 */
function table(head, name) {
  const [cells, colour] = [head[name], colouring(head, name)];
  const [rows, keys] = [head.rows, head.columns].map((places) =>
    places.map((at) => head.tokens[at]),
  );
  const hidden = (i, j) => head.masked[i][j] === -Infinity;
  const [output, shares] = [name === "heads", name === "weights"];
  const describe = (i, j) =>
    output
      ? `Number ${j + 1} of the output for “${glyph(rows[i])}”: ${figure(cells[i][j])}`
      : `“${glyph(rows[i])}” to “${glyph(keys[j])}”: ${figure(head.scores[i][j])} → ${figure(head.scaled[i][j])} → ${hidden(i, j) ? "−∞ → " : ""}${percent(head.weights[i][j])}`;
  const litRow = head.rows.indexOf(head.position);
  const strongest = cells[litRow].indexOf(Math.max(...cells[litRow]));
  const top = Math.max(...head[output ? name : "scores"].map(reach));
  const digits = Math.max(...cells.map(reach)) < 20 ? 1 : 0;
  const signed = (share) => colour((2 * share - 1) * top);
  return {
    rows,
    columns: output ? range(cells[0].length).map((n) => (n % 4 ? "" : String(n + 1))) : keys,
    rowTitle: "query: this token",
    columnTitle: output ? "the numbers of its output" : "key: looks at this token",
    summary: `${STAGES[name][1]} ${describe(litRow, strongest)}.`,
    fill: (i, j) => (shares && hidden(i, j) ? null : colour(cells[i][j])),
    text: (i, j) => [shares ? String(Math.round(100 * cells[i][j])) : fixed(cells[i][j], digits)],
    describe,
    litRow,
    legend: shares
      ? { low: "0%", high: percent(head.most), fill: shade }
      : { low: figure(-top), high: figure(top), fill: signed },
  };
}

/**
 * For a prompt too long to work out at once: its whole map, and the followed token's whole row.
 * @param {When} when
 * @param {Answer} head
 */
function overview(when, head) {
  const jump = (share) => {
    position.value = Math.max(0, Math.floor(share * head.peek().tokens.length));
  };
  const picture = (label, onclick) => h("canvas", { role: "img", "aria-label": label, onclick });
  const whole = picture("The whole map", (e) => jump(e.offsetY / whole.clientHeight));
  const row = picture("The followed token’s whole row", (e) => jump(e.offsetX / row.clientWidth));
  const [marker, words] = [h("i"), h("p.hint")];
  const element = h("div.overview", h("span", whole, marker), h("div", words, row));
  when(() => {
    const { tokens = [], rows = [] } = head.value ?? {};
    element.hidden = tokens.length === rows.length;
    if (element.hidden) return;
    paintMap(whole, unpack(head.value.overview).values, Infinity);
    const weights = unpack(head.value.row).values;
    const size = Math.ceil(weights.length / 200); // merged, or one strong key could fall between pixels
    const merged = range(Math.ceil(weights.length / size)).map((n) =>
      reach(weights.subarray(n * size, (n + 1) * size)),
    );
    const top = reach(merged);
    paintPixels(row, merged, merged.length, (weight) => sequential((weight / top) ** 0.7));
    marker.style.cssText = `top:${(100 * rows[0]) / tokens.length}%;height:${(100 * rows.length) / tokens.length}%`;
    fill(
      words,
      `Above are tokens ${number(rows[0] + 1)} to ${number(rows.at(-1) + 1)} of ${number(tokens.length)}, and the earlier keys that the followed one uses most. Here are the whole map and its whole row: click to move.`,
    );
  });
  return element;
}
