/** Every run in a sortable table. Each text has its own rows: its losses compare with no other's. */

import { arrange, fill, h, icon } from "../../dom.js";
import { compact, counted, duration, fixed, number, percent } from "../../format.js";
import { param } from "../../state.js";
import { text } from "../../text.js";
import { card } from "../../ui.js";
import { deleteRuns, importButton, runButtons } from "./actions.js";
import { departure } from "./labels.js";
import { badges, lossUnit, swatch } from "./marks.js";
import { draw, drawn, drawnIds, MAX_DRAWN, runs, slots } from "./runs.js";

/** @typedef {import("./runs.js").Run} Run */
/** @typedef {{title: string, tip?: string, value: (run: Run) => any, format?: Function}} Column */

/** @type {(run: import("./runs.js").Run, loss: ?number) => ?number} */
const perCharacter = (run, loss) => (loss === null ? null : loss / run.facts.chars_per_token);
/** @type {(n: ?number) => string} */
const threeDigits = (n) => fixed(n, 3);
/** @type {Record<string, Column>} Those with a `format` hold numbers. */
const COLUMNS = {
  created: { title: "Run", tip: "Sorts by age.", value: (run) => run.created },
  differs: {
    title: "What differs",
    tip: "From the default settings for its text.",
    value: departure,
  },
  weights: { title: "Weights", value: (run) => run.weights, format: compact },
  steps: { title: "Steps", value: (run) => run.step, format: number },
  time: { title: "Time", tip: "Of computing.", value: (r) => r.seconds || null, format: duration },
  copied: {
    title: "Copied",
    tip: "The share of its samples that stand in the training part.",
    value: (run) => run.copied,
    format: percent,
  },
  training: {
    title: "Training loss",
    value: (run) => perCharacter(run, run.train_loss),
    format: threeDigits,
  },
  loss: {
    title: "Held-out loss",
    tip: "Lower is better. It is an estimate until the run has finished.",
    value: (run) => run.val_loss_per_char,
    format: threeDigits,
  },
};
const NUMBERS = Object.values(COLUMNS).filter(({ format }) => format);
const sort = param(
  "compare.sort",
  "-created",
  Object.keys(COLUMNS).flatMap((key) => [key, `-${key}`]),
);

/** @param {import("../../signal.js").When} when */
export function tableCard(when) {
  const heads = Object.entries(COLUMNS).map(([key, column]) => heading(key, column, when));
  const table = h("table", h("thead", h("tr", heads, h("th", h("span.unseen", "Actions")))));
  const scroller = h("div.scrolls", table);
  const [title, empty] = [h("span"), h("p.empty")];
  const untick = h("button.quiet", { onclick: () => draw([]) }, "Untick all");
  const remove = h("button.quiet", { onclick: () => deleteRuns(drawn()) }, "Delete ticked");

  // Rows outlive updates, or a race would take the focus away four times a second.
  let [bodies, rows] = [new Map(), new Map()];
  when(() => {
    const all = runs.value ?? [];
    const groups = [...Map.groupBy(all.toReversed(), (run) => run.text_digest)];
    groups.sort(([a], [b]) => (b === text.value?.digest) - (a === text.value?.digest));
    bodies = new Map(groups.map(([digest]) => [digest, bodies.get(digest) ?? textBody()]));
    rows = new Map(all.map(({ id }) => [id, rows.get(id) ?? new Row(id)]));
    for (const [digest, group] of groups) {
      const body = bodies.get(digest);
      fill(body.rows[0].cells[0], caption(group));
      for (const run of group) rows.get(run.id).show(run, slots.value[run.id]);
      const ordered = sorted(group).map(({ id }) => rows.get(id).element);
      arrange(body, [body.rows[0], ...ordered]);
    }
    arrange(table, [table.tHead, ...bodies.values()]);
    fill(title, all.length ? `Your ${counted(all.length, "run")}` : "Your runs");
    fill(empty, runs.value && !all.length && "Every model that you train is kept here.");
    scroller.hidden = !all.length;
    untick.hidden = remove.hidden = !drawnIds.value.length;
  });
  return card({ name: "runs", title, actions: [untick, remove, importButton()] }, scroller, empty);
}

class Row {
  #shown = [];

  /** @param {string} id */
  constructor(id) {
    const onchange = ({ target }) => {
      const others = drawnIds.peek().filter((other) => other !== id);
      draw(target.checked ? [...others, id] : others);
    };
    this.box = h("input", { type: "checkbox", onchange });
    [this.name, this.differs, this.buttons] = [h("span.name"), h("td.differs"), h("div.tools")];
    this.numbers = NUMBERS.map(() => h("td.n"));
    const first = h("th", { scope: "row" }, h("label", this.box, this.name));
    const cells = [first, this.differs, this.numbers, h("td", this.buttons)];
    this.element = h("tr", { "data-run": id }, cells);
  }

  /** @param {Run} run @param {number | undefined} slot */
  show(run, slot) {
    const [before, now] = [this.#shown, [run, slot]];
    this.box.disabled = slot === undefined && drawnIds.peek().length >= MAX_DRAWN;
    if (now.every((value, i) => value === before[i])) return;
    this.#shown = now;
    this.box.checked = slot !== undefined;
    fill(this.name, swatch(slot), h("bdi", run.name), badges(run));
    const right = run.accuracy !== null && `${percent(run.accuracy)} right`;
    fill(this.differs, [departure(run), right].filter(Boolean).join(" · "));
    for (const [i, { value, format }] of NUMBERS.entries()) {
      fill(this.numbers[i], value(run) === null ? "–" : format(value(run)));
    }
    if (before[0]?.name !== run.name) fill(this.buttons, runButtons(run));
  }
}

/**
 * @param {string} key
 * @param {Column} column
 * @param {import("../../signal.js").When} when
 */
function heading(key, { title, tip, format }, when) {
  const onclick = () => {
    sort.value = sort.value === key ? `-${key}` : key;
  };
  const button = h("button.quiet", { onclick, "data-tip": tip }, title, icon("down"));
  const cell = h("th", { scope: "col", class: format && "n" }, button);
  when(() => {
    cell.ariaSort = { [key]: "ascending", [`-${key}`]: "descending" }[sort.value] ?? null;
  });
  return cell;
}

function textBody() {
  const colspan = Object.keys(COLUMNS).length + 1;
  return h("tbody", h("tr.text", h("th", { scope: "rowgroup", colspan })));
}

/** @param {Run[]} group */
function caption(group) {
  const [{ corpus_name: name, facts }] = group;
  const note = facts.val_tokens ? `losses in ${lossUnit(group)}` : "this text is not here";
  return [h("b", h("bdi", name)), " ", h("small", note)];
}

/** @param {Run[]} group */
function sorted(group) {
  const [key, sign] = [sort.value.replace("-", ""), sort.value.startsWith("-") ? -1 : 1];
  const { value } = COLUMNS[key];
  const order = (a, b) => (typeof a === "string" ? a.localeCompare(b) : a - b);
  const last = (run) =>
    value(run) === null || (["loss", "training"].includes(key) && run.sees_future);
  return group.toSorted((a, b) => last(a) - last(b) || sign * order(value(a), value(b)));
}
