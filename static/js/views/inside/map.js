/** The map: the whole model from left to right, with one token's real vectors on it. */

import { fill, h, pageScale } from "../../dom.js";
import { chosen } from "../../parts/head.js";
import { computed, Signal } from "../../signal.js";
import { chip } from "../../tokens.js";
import { card } from "../../ui.js";
import { view } from "./look.js";
import { blockWidth, drawBlock, drawFolded, FOLDED } from "./map-blocks.js";
import { drawEntry, drawExit, ENTRY, EXIT } from "./map-ends.js";
import { range } from "./pictures.js";
import { HEIGHT, Stage } from "./stage.js";

const [SMALLEST, SNUG, LARGEST] = [0.86, 0.92, 1.15]; // scales at which the lettering still reads
const MOST_SLACK = 36; // units that each gap may grow by, when there is room to spare

/**
 * @param {import("../../signal.js").When} when
 * @param {import("../../signal.js").Signal<any>} map
 */
export function mapCard(when, map) {
  const frame = h("div.map-frame", { style: `--height:${HEIGHT}` });
  const room = new Signal(0);
  new ResizeObserver(([{ contentRect }]) => {
    room.value = Math.floor(contentRect.width) || room.peek();
  }).observe(frame);

  const plan = computed(() => {
    if (!map.value || !room.value) return null;
    const { config, weights } = map.value;
    return { config, weights, ...fit(config, room.value) };
  });
  /** @type {Signal<Stage | null>} */
  const stage = new Signal(null);
  when(() => {
    const focused = frame.contains(document.activeElement) && document.activeElement.dataset.layer;
    stage.value = plan.value && draw(plan.value);
    fill(frame, stage.peek()?.element);
    if (focused) frame.querySelector(`[data-part="attention"][data-layer="${focused}"]`)?.focus();
  });
  when(() => map.value && stage.value?.fits(map.value) && stage.value.paint(map.value));
  when(() => stage.value?.mark());
  when(() => {
    const parts = stage.value?.element.querySelectorAll(`[data-part="${view.value}"]`) ?? [];
    const [opened] = parts; // on a narrow screen, which scrolls, only one block is unfolded
    if (opened) frame.scrollLeft = opened.offsetLeft + (opened.offsetWidth - frame.clientWidth) / 2;
  });

  const title = h("span");
  when(() => {
    const token = map.value?.tokens[map.value.position];
    fill(title, token ? ["Following ", chip(token), " through the model"] : "The model");
  });
  const legend = h(
    "p.hint.map-legend",
    "Click a part to open it. A strip is this token’s numbers there, to its own scale: ",
    h("span", "−"),
    h("i"),
    h("span", "+"),
  );
  return card({ name: "map", title, actions: legend }, frame);
}

/**
 * Unfold as many blocks round the chosen one as there is room for.
 * @param {{n_layer: number, n_head: number}} config
 * @param {number} pixels
 */
function fit(config, pixels) {
  const pixel = pageScale();
  const layers = config.n_layer;
  const needed = (open) => ENTRY + EXIT + open * blockWidth(0) + (layers - open) * FOLDED;
  const open = range(layers).findLast((n) => needed(n + 1) * SNUG * pixel <= pixels) + 1 || 1;
  const unit = pixel * Math.max(SMALLEST, Math.min(LARGEST, pixels / pixel / needed(open)));
  const spare = Math.max(0, pixels / unit - needed(open));
  const slack = Math.floor(Math.min(MOST_SLACK, spare / (6 * open + 5)));
  const { layer } = chosen(config);
  return { unit, slack, open, first: Math.min(layer - (layer % open), layers - open) };
}

/** @param {{config: any, weights: any, unit: number, slack: number, open: number, first: number}} plan */
function draw({ config, weights, unit, slack, open, first }) {
  const stage = new Stage(config, weights, slack);
  drawEntry(stage);
  for (const layer of range(config.n_layer)) {
    (layer >= first && layer < first + open ? drawBlock : drawFolded)(stage, layer);
  }
  drawExit(stage);
  stage.finish(unit);
  return stage;
}
