/** Every head as a small map with its habit, layer by layer. */

import { fill, h } from "../../dom.js";
import { percent } from "../../format.js";
import { computed } from "../../signal.js";
import { isSilenced } from "./look.js";
import { paintMap, range, slices } from "./pictures.js";

const HABITS = {
  "previous token": "goes to the token just before",
  "two back": "goes to the token before the previous one",
  itself: "stays on the token itself",
  "first token": "goes to the first token, which often means “nothing to fetch”",
  "same token earlier": "goes to earlier copies of the same token",
  "what came next last time": "goes to what followed this token earlier on: an induction head",
  mirror: "goes, while answering, to the letter that a reversal needs next",
  copy: "goes, while answering, to the letter that a copy needs next",
  "evenly spread": "is what equal weights on every visible token would give",
  mixed: "fits the likeliest simple pattern, too little to name it",
};

/** @type {(habit: {label: string, share: number}) => string} */
export const evidence = ({ label, share }) =>
  `Measured on other text: ${percent(share)} of its attention ${HABITS[label]}.`;

/** @type {(habit: {label: string, share: number}) => HTMLElement} */
export const habitWords = (habit) =>
  h(
    "span.term",
    { tabindex: 0, "data-tip": evidence(habit), "aria-description": evidence(habit) },
    habit.label,
  );

/**
 * @param {import("../../signal.js").When} when
 * @param {import("../../signal.js").Signal<any>} map
 * @param {object} use
 * @param {(layer: number, head: number) => void} use.onclick
 * @param {(layer: number, head: number, config: any) => boolean} use.pressed
 * @param {number} [use.across] The most heads in a row.
 * @param {(layer: number) => import("../../dom.js").Child} [use.beside] Follows a layer's name.
 */
export function headGrid(when, map, { onclick, pressed, beside, across = 4 }) {
  const grid = h("div.head-grid.scrolls");
  const config = computed(() => map.value?.config);
  let [built, buttons] = [null, []];
  const build = ({ n_layer, n_head }) => {
    const button = (layer, head) =>
      h("button.head-card", { onclick: () => onclick(layer, head) }, h("canvas"), h("small"));
    buttons = range(n_layer).map((layer) => range(n_head).map((head) => button(layer, head)));
    const columns = Math.ceil(n_head / Math.ceil(n_head / across));
    grid.style.setProperty("--across", columns);
    grid.classList.toggle("crowded", columns >= across);
    const section = (row, layer) => [
      h("header", h("h3", `Layer ${layer + 1}`), beside?.(layer)),
      h("div", row),
    ];
    fill(grid, buttons.map(section));
    requestAnimationFrame(() => {
      grid.scrollTop =
        (grid.querySelector('.head-card[aria-pressed="true"]')?.offsetTop ?? 0) -
        grid.clientHeight / 2;
    });
  };
  const each = (work) => {
    if (built !== config.value) build(config.value ?? { n_layer: 0 });
    built = config.value;
    for (const [layer, row] of buttons.entries()) {
      for (const [head, button] of row.entries()) work(button, layer, head);
    }
  };
  when(() => {
    const maps = map.value && slices(map.value.attention, 2);
    each((button, layer, head) => {
      const habit = map.value?.habits[layer]?.[head];
      if (!habit) return;
      paintMap(
        button.firstChild,
        maps[layer * map.value.config.n_head + head],
        map.value.tokens.length,
      );
      fill(
        button.lastChild,
        h("span.unseen", `Layer ${layer + 1}, head `),
        h("b", head + 1),
        " ",
        h("span", habit.label),
      );

      button.dataset.tip = `Head ${head + 1}: ${habit.label}. ${evidence(habit)}`;
    });
  });
  when(() =>
    each((button, layer, head) => {
      button.ariaPressed = pressed(layer, head, config.value);
      button.classList.toggle("off", isSilenced(layer, head) || isSilenced(layer, "attention"));
    }),
  );
  return grid;
}
