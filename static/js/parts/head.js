/** The chosen attention head, which the GPT and Inside tabs share. */

import * as state from "../state.js";

const layer = state.param("inside.layer", 0, state.whole);
const head = state.param("inside.head", 0, state.whole);

/** @param {{n_layer: number, n_head: number}} config @returns The chosen head, within it. */
export function chosen({ n_layer, n_head }) {
  return { layer: Math.min(layer.value, n_layer - 1), head: Math.min(head.value, n_head - 1) };
}

/** @type {(at: number, which: number) => void} */
export function chooseHead(at, which) {
  state.set({ [layer.key]: at, [head.key]: which });
}
