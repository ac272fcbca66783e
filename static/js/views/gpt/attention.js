/** Every head's attention for the prompt, with one of them enlarged. */

import { fill, h } from "../../dom.js";
import { ending, percent } from "../../format.js";
import { term } from "../../glossary.js";
import { chooseHead, chosen } from "../../parts/head.js";
import { promptBox } from "../../parts/prompt.js";
import { sequential } from "../../plots/colors.js";
import { Heatmap } from "../../plots/heatmap.js";
import { paintPixels, unpack } from "../../plots/packed.js";
import { saveMenu } from "../../plots/save.js";
import { gpt } from "../../session.js";
import { computed } from "../../signal.js";
import { glyph } from "../../tokens.js";
import { card } from "../../ui.js";

/** @type {(weight: number) => import("../../plots/colors.js").Rgb} A root brings out the weak. */
const shade = (weight) => sequential(weight ** 0.7);

/**
 * @param {import("../../signal.js").Signal<any>} view
 * @param {import("../../signal.js").Signal<string | null>} problem
 * @param {import("../../signal.js").When} when
 */
export function attentionCard(view, problem, when) {
  const grid = h("div.heads", { role: "group", "aria-label": "Heads" });
  const note = h("p.hint", { role: "status" });
  const map = new Heatmap();
  const shape = computed(() => view.value?.attention.shape.slice(0, 2));

  when(() => {
    const [layers, heads] = shape.value ?? [0, 0];
    grid.style.cssText = `--layers:${layers};--heads:${heads}`;
    const thumbnail = (layer, head) => {
      const onclick = () => chooseHead(layer, head);
      const name = `Layer ${layer + 1}, head ${head + 1}`;
      return h("button", { onclick, "aria-label": name, "data-tip": name }, h("canvas"));
    };
    const numbers = (n) => Array.from({ length: n }, (_, i) => i);
    fill(
      grid,
      layers > 0 && [
        h("small"),
        numbers(heads).map((head) => h("small", heads > 4 ? head + 1 : `head ${head + 1}`)),
      ],
      numbers(layers).map((layer) => [
        h("small", `layer ${layer + 1}`),
        numbers(heads).map((head) => thumbnail(layer, head)),
      ]),
    );
  });

  when(() => {
    map.table.value = null;
    if (!view.value || !shape.value) return;
    const {
      shape: [layers, heads, size],
      values,
    } = unpack(view.value.attention);
    const { layer, head } = chosen({ n_layer: layers, n_head: heads });
    const cells = (n) => values.subarray(n * size * size, (n + 1) * size * size);
    for (const [n, button] of grid.querySelectorAll("button").entries()) {
      if (n < layers * heads) paintPixels(button.firstChild, cells(n), size, shade);
      button.ariaPressed = n === layer * heads + head;
    }
    const name = `layer ${layer + 1}, head ${head + 1}`;
    map.table.value = enlarged(view.value.tokens, cells(layer * heads + head), name);
  });

  when(() => {
    const { dropped, tokens = [], attention } = view.value ?? {};
    const merged =
      tokens.length > attention?.shape[2] &&
      " Neighbouring cells are merged; Inside shows them all.";
    const used = dropped && [
      "The prompt is longer than the context, so the model reads only: ",
      h("s", ending(dropped, 13)),
      h("mark", tokens.join("")),
    ];
    note.classList.toggle("problem", Boolean(problem.value));
    fill(note, problem.value ?? [used, merged]);
  });

  const hint = [
    "A row shows where one token looks as it predicts the next. Click a ",
    term("head"),
    " to enlarge it.",
  ];
  return card(
    {
      name: "attention",
      title: term("attention", "Attention"),
      hint,
      actions: [promptBox(), saveMenu(map, "attention")],
    },
    h("div.maps", grid, map.element),
    note,
  );
}

/**
 * @param {string[]} tokens
 * @param {Float32Array} cells
 * @param {string} name
 * @returns {import("../../plots/heatmap.js").Table}
 */
function enlarged(tokens, cells, name) {
  const size = Math.sqrt(cells.length);
  const labels = Array.from(
    { length: size },
    (_, i) => tokens[Math.floor((i * tokens.length) / size)],
  );
  const weight = (i, j) => cells[i * size + j];
  const last = cells.subarray(-size);
  const describe = (i, j) =>
    `“${glyph(labels[i])}” takes ${percent(weight(i, j))} from “${glyph(labels[j])}”`;
  return {
    rows: labels,
    columns: labels,
    rowTitle: "this token",
    columnTitle: `looks at (${name})`,
    summary: `Attention in ${name}. The last token, ${describe(size - 1, last.indexOf(Math.max(...last)))}.`,
    fill: (i, j) => (j > i && !gpt.run.peek()?.sees_future ? null : shade(weight(i, j))),
    text: (i, j) => [percent(Math.round(100 * weight(i, j)) / 100).replace(".0", "")],
    describe,
  };
}
