/** Vectors and attention maps as small pictures, and the measures that go beside them. */

import { h, svg } from "../../dom.js";
import { fixed } from "../../format.js";
import { hideTip, showTip } from "../../notice.js";
import { diverging, sequential } from "../../plots/colors.js";
import { paintPixels, unpack } from "../../plots/packed.js";

/** @typedef {Float32Array | number[]} Vector */

const LANE = 96; // numbers that an upright strip has room for, one above the other

/** @type {(n: number) => number[]} */
export const range = (n) => Array.from({ length: n }, (_, i) => i);
/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0);
/** @type {(v: Vector) => number} */
export const length = (v) => Math.sqrt(dot(v, v));
/** @type {(v: Vector) => number} */
export const mean = (v) => v.reduce((sum, x) => sum + x, 0) / v.length;
/** @type {(v: Vector) => number} The standard deviation. */
export const spread = (v) => Math.sqrt(Math.max(0, dot(v, v) / v.length - mean(v) ** 2));
/** @type {(v: Vector) => number} The largest size, leaving out the mask's −∞. */
export const reach = (v) =>
  v.reduce((most, x) => (Number.isFinite(x) ? Math.max(most, Math.abs(x)) : most), 0);

/** @type {(weight: number) => import("../../plots/colors.js").Rgb} A root brings out the weak. */
export const shade = (weight) => sequential(weight ** 0.7);

/** @type {(n: number) => string} Two decimals, or as many as it takes to see a small number. */
export function figure(n) {
  if (n === -Infinity) return "−∞";
  const size = Math.abs(n);
  if (size >= 1e5 || (size && size < 1e-3)) return n.toExponential(1).replaceAll("-", "−");
  return fixed(n, size >= 100 ? 0 : size >= 0.1 || !size ? 2 : 3);
}

/** @type {(map: any, name: string) => Float32Array | undefined} By its tap's name. */
export const vector = (map, name) => map.vectors[name] && unpack(map.vectors[name]).values;

/** @type {(packed: any) => Float32Array[]} A packed tensor, cut along all but its last `keep` axes. */
export function slices(packed, keep = 1) {
  const { shape, values } = unpack(packed);
  const size = shape.slice(-keep).reduce((a, b) => a * b);
  return range(values.length / size).map((i) => values.subarray(i * size, (i + 1) * size));
}

/**
 * A signed vector as colours, to its own scale.
 * @param {HTMLCanvasElement} canvas
 * @param {Vector} values
 * @param {number} [across] Numbers to a row. By default it stands upright, in as few lanes as fit.
 */
export function paintStrip(canvas, values, across = Math.ceil(values.length / LANE)) {
  const full = Math.min(reach(values), (2.5 * length(values)) / Math.sqrt(values.length)) || 1;
  const cells = new Float32Array(across * Math.ceil(values.length / across));
  cells.set(values);
  paintPixels(canvas, cells, across, (value) => diverging(value / full));
  return canvas;
}

/** @type {(values: Vector) => HTMLCanvasElement} A strip that lies flat. */
export function strip(values) {
  const lanes = Math.ceil(values.length / 256);
  return paintStrip(h("canvas.strip-flat"), values, Math.ceil(values.length / lanes));
}

/**
 * A square of attention.
 * @param {HTMLCanvasElement} canvas
 * @param {Float32Array} cells
 * @param {number} tokens If more than its side, shares are small, so weak rows are brightened.
 */
export function paintMap(canvas, cells, tokens) {
  const side = Math.sqrt(cells.length);
  const lifts = range(side).map((i) =>
    tokens > side ? reach(cells.subarray(i * side, (i + 1) * side)) ** -0.7 : 1,
  );
  paintPixels(
    canvas,
    cells.map((weight, n) => weight * lifts[Math.floor(n / side)]),
    side,
    shade,
  );
}

/**
 * A vector as bars above and below zero. Pointing at one reads its value.
 * @param {Vector} values
 * @param {{top?: number, band?: boolean, label: string}} options `top` is the value at full
 *   height, and `band` marks the mean and one spread to either side.
 */
export function profile(values, { top = reach(values), band = false, label }) {
  const [n, full] = [values.length, top || 1];
  const width = n > 300 ? 1 : 0.8;
  const bars = (sign) =>
    Array.from(values, (x, i) => (x * sign > 0 ? `M${i} 0v${-x / full}h${width}V0z` : "")).join("");
  const [middle, wide] = [-mean(values) / full, spread(values) / full];
  const onpointermove = ({ clientX, currentTarget }) => {
    const box = currentTarget.getBoundingClientRect();
    const i = Math.max(0, Math.min(n - 1, Math.floor(((clientX - box.left) / box.width) * n)));
    const beside = { left: clientX, top: box.top, bottom: box.bottom };
    showTip(`Number ${i + 1} of ${n}: ${figure(values[i])}`, beside);
  };
  return svg(
    "svg.profile",
    {
      viewBox: `0 -1 ${n} 2`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": `${label}: ${n} numbers from ${figure(Math.min(...values))} to ${figure(Math.max(...values))}.`,
      onpointermove,
      onpointerleave: hideTip,
    },
    band && svg("rect.band", { y: middle - wide, width: n, height: 2 * wide }),
    svg("path.above", { d: bars(1) }),
    svg("path.below", { d: bars(-1) }),
    svg("path.zero", { d: `M0 0H${n}` }),
  );
}

/** A crossed-out loudspeaker. */
export function muteIcon() {
  const d = "M4 9.5h3.5L12 5.5v13l-4.5-4H4zM16 9.5l5 5M21 9.5l-5 5";
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d }));
}

/** @type {(label: string, ...content: any[]) => HTMLElement} Scrolls, by keyboard too. */
export const scroller = (label, ...content) =>
  h("div.scrolls", { tabindex: 0, role: "group", "aria-label": label }, ...content);

/** @type {(run: {sees_future: boolean}) => HTMLElement | false} Goes beside each of its losses. */
export const cheating = (run) =>
  run.sees_future &&
  h(
    "span.badge.bad",
    { "data-tip": "It has no causal mask, so it reads the answers and its loss means nothing." },
    "sees the future",
  );
