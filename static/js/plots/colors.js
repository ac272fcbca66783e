/** The style sheet's colours, for canvases and Plotly. An effect that uses one follows the theme. */

import { h } from "../dom.js";
import { theme } from "../theme.js";

/** @typedef {[number, number, number]} Rgb */

const probe = document.body.appendChild(h("i", { hidden: true }));
/** @type {Map<string, Rgb>} */
const known = new Map();

/** @param {string} name A CSS variable without its dashes: "ink", "held-out", "series-3". */
export const color = (name) => css(rgb(name));

/** @type {(i: number) => string} For telling several lines apart. */
export const series = (i) => color(`series-${i % 8}`);

/** @type {(share: number) => Rgb} For counts and probabilities, from 0 to 1. */
export const sequential = (share) => along(["scale-0", "scale-1", "scale-2", "scale-3"], share);

/** @type {(share: number) => Rgb} For signed values, from −1 to 1. */
export const diverging = (share) =>
  along(["minus-2", "minus-1", "scale-0", "plus-1", "plus-2"], (share + 1) / 2);

/** @type {(color: Rgb) => string} */
export const css = ([r, g, b]) => `rgb(${r},${g},${b})`;

/** @type {(background: Rgb) => string} Black or white, whichever reads better. */
export function inkOn(background) {
  const [r, g, b] = background.map((channel) => (channel / 255) ** 2.2);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b > 0.18 ? "#000" : "#fff";
}

/** @type {(background: Rgb) => string} A style attribute for text on a scale's colour. */
export const tint = (background) => `background:${css(background)};color:${inkOn(background)}`;

/** @param {string} name @returns {Rgb} */
function rgb(name) {
  const key = `${theme.value} ${name}`;
  if (!known.has(key)) {
    probe.style.cssText = `color-scheme:${theme.value};color:var(--${name})`;
    known.set(
      key,
      getComputedStyle(probe)
        .color.match(/[\d.]+/g)
        .slice(0, 3)
        .map(Number),
    );
  }
  return known.get(key);
}

/**
 * @param {string[]} names
 * @param {number} share
 * @returns {Rgb}
 */
function along(names, share) {
  const place = Math.min(1, Math.max(0, share || 0)) * (names.length - 1);
  const i = Math.min(names.length - 2, Math.floor(place));
  const [from, to] = [rgb(names[i]), rgb(names[i + 1])];
  return from.map((channel, c) => Math.round(channel + (to[c] - channel) * (place - i)));
}
