/** The Learn tab: a neural bigram finds the counted table by gradient descent. */

import * as api from "../api.js";
import { settingControl } from "../controls.js";
import { fill, h } from "../dom.js";
import { fixed, number, percent } from "../format.js";
import { term } from "../glossary.js";
import { liveView } from "../parts/live.js";
import { lossCard } from "../parts/loss.js";
import { obstacle } from "../parts/obstacle.js";
import { samplesCard } from "../parts/samples.js";
import { transport } from "../parts/transport.js";
import { headline, verdict } from "../parts/verdict.js";
import { diverging, sequential } from "../plots/colors.js";
import { Heatmap } from "../plots/heatmap.js";
import { saveMenu } from "../plots/save.js";
import { settings } from "../schema.js";
import { bigram } from "../session.js";
import { computed, Signal } from "../signal.js";
import * as state from "../state.js";
import { unit } from "../text.js";
import { glyph } from "../tokens.js";
import { card } from "../ui.js";
import { first, second, stripCard } from "./learn/strip.js";

const FULL_DIFFERENCE = 0.25; // the difference in probability that gets the strongest colour

/** @type {(root: HTMLElement, when: import("../signal.js").When) => void} */
export function mount(root, when) {
  /** @type {Signal<any>} What `/explain` said. */
  const lesson = new Signal(null);
  const asking = api.latest();
  const config = computed(() => bigram.run.value?.config);
  bigram.follow(when);
  when(() => {
    const [moment, example] = [
      config.value && bigram.moment.value,
      { first: first.value, second: second.value },
    ];
    asking(async () => {
      try {
        lesson.value = moment ? await api.post(`runs/${moment.id}/explain`, example) : null;
      } catch (error) {
        if (error.field === "first" || error.field === "second")
          state.set(state.without("learn."), { replace: true });
        else if (error.status !== 404) throw error;
      }
    });
  });

  const controls = Object.values(settings.bigram)
    .filter(({ setting }) => setting.group === "main")
    .map((key) =>
      settingControl(key, {
        get: () => bigram.setting(key.name),
        set: (value, settled) => bigram.change({ [key.name]: value }, settled),
      }),
    );
  const { view } = liveView(bigram, when, 6);
  root.append(
    obstacle(bigram, when),
    h("div.side", transport(bigram, when), controls, h("div.foot", headline(bigram, when))),
    tablesCard(lesson, when),
    lossCard(bigram, when),
    stripCard(lesson, when),
    samplesCard(bigram, when, view, verdict(bigram, when)),
  );
}

/**
 * @param {Signal<any>} lesson
 * @param {import("../signal.js").When} when
 */
function tablesCard(lesson, when) {
  const hint = h("span");
  const onPick = ([i, j]) =>
    state.set({ [first.key]: lesson.peek().ids[i], [second.key]: lesson.peek().ids[j] });
  const figures = Object.entries({
    learned: "Learned",
    counted: "Counted",
    difference: "Learned − counted",
  }).map(([name, title]) => {
    const map = new Heatmap({ onPick });
    when(() => {
      map.table.value = lesson.value && table(lesson.value, name, title);
    });
    return h(
      "figure",
      { "data-table": name },
      h("figcaption", title, saveMenu(map, `${name}-table`)),
      map.element,
    );
  });
  when(() => {
    const { tokens = [], vocab_size = 0 } = lesson.value ?? {};
    const part =
      tokens.length < vocab_size &&
      ` The ${tokens.length} most frequent of ${number(vocab_size)} tokens.`;
    fill(
      hint,
      "A grid of ",
      term("weights"),
      ", W, starts random and never counts. Watch it become the counted table.",
      part,
    );
  });
  return card({ name: "tables", title: "Learning the table", hint }, h("div.three", figures));
}

/**
 * @param {any} lesson
 * @param {string} name
 * @param {string} title
 * @returns {import("../plots/heatmap.js").Table}
 */
function table(lesson, name, title) {
  const { tokens, ids } = lesson;
  const [cells, signed] = [lesson[name], name === "difference"];
  const most = Math.max(...lesson.counted.flat());
  const largest = Math.max(...lesson.difference.flat().map(Math.abs));
  const points = (share) => `${fixed(100 * share, 0)} points`;
  return {
    rows: tokens,
    columns: tokens,
    rowTitle: `current ${unit.value}`,
    columnTitle: `next ${unit.value}`,
    summary: `${title}: probabilities of each next token. Learned and counted differ by at most ${points(largest)}.`,
    // A square root, so that the many small probabilities can be told apart.
    fill: (i, j) =>
      signed ? diverging(cells[i][j] / FULL_DIFFERENCE) : sequential(Math.sqrt(cells[i][j] / most)),
    describe: (i, j) =>
      `“${glyph(tokens[i])}” then “${glyph(tokens[j])}”: learned ${percent(lesson.learned[i][j])}, counted ${percent(lesson.counted[i][j])}`,
    legend: signed
      ? { low: "−25%", high: "+25%", fill: (share) => diverging(2 * share - 1) }
      : { low: "0", high: percent(most), fill: (share) => sequential(Math.sqrt(share)) },
    litRow: ids.indexOf(lesson.first),
  };
}
