/** The words behind one cell of the table. */

import * as api from "../../api.js";
import { fill, h } from "../../dom.js";
import { counted } from "../../format.js";
import { valuesOf } from "../../schema.js";
import { computed } from "../../signal.js";
import { param } from "../../state.js";
import { text } from "../../text.js";
import { chip, glyph } from "../../tokens.js";
import { card } from "../../ui.js";

/** Two token ids: "3,14". */
export const cell = param("count.cell", null, (raw) =>
  /^\d{1,5},\d{1,5}$/.test(raw) ? raw : undefined,
);

/**
 * @param {import("../../signal.js").Signal<any>} table
 * @param {import("../../signal.js").When} when
 */
export function examplesCard(table, when) {
  const title = h("span", "Behind a cell");
  const list = h("div.examples.scrolls", {
    tabindex: 0,
    role: "group",
    "aria-label": "Words with this pair",
  });
  const asking = api.latest();
  const pair = computed(() => {
    if (!table.value) return null;
    const { ids, tokens, counts, pairs } = table.value;
    const most = Math.max(...counts.map((row) => Math.max(...row)));
    const row = counts.findIndex((cells) => cells.includes(most));
    const [first, second] = cell.value?.split(",").map(Number) ?? [];
    const chosen = [ids.indexOf(first), ids.lastIndexOf(second)];
    const places = chosen.includes(-1) ? [row, counts[row].indexOf(most)] : chosen;
    return { pairs, ids: places.map((at) => ids[at]), tokens: places.map((at) => tokens[at]) };
  });
  when(() => {
    if (!pair.value || !text.peek()) return;
    const [{ id }, { ids, tokens }] = [text.peek(), pair.value];
    asking(async () => {
      const query = { ...valuesOf("tokens"), first: ids[0], second: ids[1] };
      const { count, examples } = await api.get(`corpora/${id}/examples`, query);
      fill(title, chip(tokens[0]), " then ", chip(tokens[1]), `: ${counted(count, "time")}`);
      const word = ([before, middle, after]) => [
        h("bdi", before, h("mark", glyph(middle)), after),
        " ",
      ];
      fill(
        list,
        count
          ? examples.map(word)
          : h("p.hint", "Never in this text. Without smoothing, the model calls it impossible."),
      );
    });
  });
  return card({ name: "examples", title }, list);
}
