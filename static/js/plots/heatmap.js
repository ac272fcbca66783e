/** A table of colours with tokens along both sides, on a canvas: many times quicker than Plotly. */

import { h, svg } from "../dom.js";
import { beginning } from "../format.js";
import { hideTip, showTip } from "../notice.js";
import { effect, Signal } from "../signal.js";
import { glyph, hovered } from "../tokens.js";
import { color, css, inkOn } from "./colors.js";
import { canvasPen, svgPen } from "./pens.js";

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const WIDE = /[\p{sc=Han}\p{sc=Hang}\p{sc=Hira}\p{sc=Kana}\p{Emoji_Presentation}]/gu;
const TITLE = 16; // px for an axis's title
const LEGEND = 20;

/** @typedef {[row: number, column: number]} Cell */
/**
 * @typedef {object} Table
 * @property {string[]} rows Tokens.
 * @property {string[]} columns
 * @property {string} rowTitle
 * @property {string} columnTitle
 * @property {string} summary For those who cannot see it.
 * @property {(i: number, j: number) => import("./colors.js").Rgb | null} fill Null leaves a gap.
 * @property {(i: number, j: number) => string} describe For the tooltip and for screen readers.
 * @property {(i: number, j: number) => string[]} [text] Lines to write in a cell, if they fit.
 * @property {{low: string, high: string, fill: (share: number) => number[]}} [legend]
 * @property {Cell | null} [picked]
 * @property {number | null} [litRow]
 */

export class Heatmap {
  /** @type {Signal<Table | null>} Set it to draw. */
  table = new Signal(null);
  /** @type {Signal<Cell | null>} Where the pointer or the keyboard is. */
  cursor = new Signal(null);
  #size = new Signal([0, 0]);
  #grid = { left: 0, top: 0, width: 0, height: 0 };

  /** @param {{onPick?: (cell: Cell) => void, square?: boolean}} [options] */
  constructor({ onPick, square = false } = {}) {
    this.square = square;
    this.canvas = h("canvas", { tabindex: 0, role: "img", "aria-label": "Loading" });
    this.spoken = h("span.unseen", { "aria-live": "polite" });
    this.element = h("div.plot.heatmap", { class: onPick && "pickable" }, this.canvas, this.spoken);
    new ResizeObserver(([{ contentRect }]) => {
      this.#size.value = [contentRect.width, contentRect.height];
    }).observe(this.element);
    this.#listen(onPick);
    effect(() => {
      const [width, height] = this.#size.value;
      if (!width || !height) return;
      const pen = canvasPen(this.canvas, width, height);
      if (!this.table.value) return;
      this.canvas.ariaLabel = `${this.table.value.summary} Arrow keys read its cells.`;
      this.#grid = this.#paint(pen, width, height);
      this.#highlight(pen);
    });
  }

  /** @param {"png" | "svg"} format @returns {Promise<Blob>} */
  async image(format) {
    const [width, height] = this.#size.peek().map((side) => Math.max(side, 720));
    const page = format === "svg" ? svg("svg", { width, height }) : h("canvas");
    const pen = format === "svg" ? svgPen(page) : canvasPen(page, width, height, 2);
    pen.box(0, 0, width, height, color("surface"));
    this.#paint(pen, width, height);
    if (format === "png") return new Promise((resolve) => page.toBlob(resolve));
    return new Blob([new XMLSerializer().serializeToString(page)], { type: "image/svg+xml" });
  }

  /**
   * @param {import("./pens.js").Pen} pen
   * @param {number} across
   * @param {number} down
   */
  #paint(pen, across, down) {
    const table = this.table.peek();
    const [rows, columns] = [table.rows, table.columns].map((tokens) => tokens.map(short));
    const room = (labels) => 8 + 6.5 * Math.max(1, ...labels.map(breadth));
    const upright = room(columns) > Math.max(15, (across - 60) / columns.length);
    let left = TITLE + room(rows);
    const top = TITLE + (upright ? room(columns) : 16);
    let width = Math.min(90, (across - left - 2) / columns.length);
    let height = Math.min(70, (down - top - (table.legend ? LEGEND : 2)) / rows.length);
    if (this.square) width = height = Math.min(width, height);
    const margin = (across - left - 2 - width * columns.length) / 2;
    left += margin;

    const gap = Math.min(width, height) > 12 ? 1 : 0;
    const size = Math.floor(Math.min(13, height / 2.3, width / 2.9) * 2) / 2;
    for (let i = 0; i < rows.length; i++) {
      for (let j = 0; j < columns.length; j++) {
        const [x, y, fill] = [left + j * width, top + i * height, table.fill(i, j)];
        if (!fill) continue;
        pen.box(x, y, width - gap, height - gap, css(fill));
        const lines = (size >= 7.5 && table.text?.(i, j)) || [];
        for (const [n, line] of lines.entries()) {
          if (breadth(line) * size * 0.55 > width) continue;
          const middle = y + height / 2 + (n - (lines.length - 1) / 2) * (size + 0.5);
          pen.label(line, x + (width - gap) / 2, middle, {
            size,
            fill: `${inkOn(fill)}${n < lines.length - 1 ? "a" : "f"}`,
          });
        }
      }
    }

    const ticks = (labels, pitch, write) => {
      const least = labels.join("").match(WIDE) ? 8.5 : 7; // pixels from one label to the next
      const [every, style] = [
        Math.ceil(least / pitch),
        { fill: color("ink"), size: tickSize(pitch) },
      ];
      for (let n = 0; n < labels.length; n += every) write(labels[n], (n + 0.5) * pitch, style);
    };
    ticks(rows, height, (text, at, style) =>
      pen.label(text, left - 5, top + at, { ...style, anchor: "end" }),
    );
    ticks(columns, width, (text, at, style) => {
      const anchor = upright ? "start" : "middle";
      pen.label(text, left + at, top - (upright ? 4 : 8), { ...style, upright, anchor });
    });
    const [right, bottom] = [left + width * columns.length, top + height * rows.length];
    const muted = { size: 11, fill: color("muted") };
    pen.label(table.columnTitle, (left + right) / 2, 7, muted);
    pen.label(table.rowTitle, margin + 7, (top + bottom) / 2, { ...muted, upright: true });
    if (table.legend) {
      const start = Math.min((left + right) / 2 - 40, across - 115);
      for (let n = 0; n < 40; n++)
        pen.box(start + 2 * n, bottom + 8, 2, 8, css(table.legend.fill(n / 39)));
      pen.label(table.legend.low, start - 5, bottom + 12, { ...muted, anchor: "end" });
      pen.label(table.legend.high, start + 85, bottom + 12, { ...muted, anchor: "start" });
    }
    return { left, top, width, height };
  }

  /** @param {import("./pens.js").Pen} pen */
  #highlight(pen) {
    const { rows, columns, picked, litRow } = this.table.peek();
    const { left, top, width, height } = this.#grid;
    const frame = (i, j, down, across, name) =>
      pen.frame(left + j * width, top + i * height, across * width, down * height, color(name));
    const cursor = this.cursor.value;
    for (const [i, token] of rows.entries()) {
      const lit = i === litRow || (!cursor && token === hovered.value);
      if (lit) frame(i, 0, 1, columns.length, "lit");
    }
    for (const [j, token] of columns.entries()) {
      if (!cursor && token === hovered.value) frame(0, j, rows.length, 1, "lit");
    }
    if (cursor) frame(...cursor, 1, 1, "lit");
    if (!picked) return;
    frame(...picked, 1, 1, "ink");
    const [x, y] = [left + picked[1] * width, top + picked[0] * height];
    pen.frame(x - 2, y - 2, width + 4, height + 4, color("lit")); // ink alone is lost on a dark cell
  }

  /** @param {((cell: Cell) => void) | undefined} onPick */
  #listen(onPick) {
    const point = ({ offsetX, offsetY }) => {
      const { left, top, width, height } = this.#grid;
      this.#moveTo([Math.floor((offsetY - top) / height), Math.floor((offsetX - left) / width)]);
    };
    const pick = () => this.cursor.peek() && onPick?.(this.cursor.peek());
    const leave = () => this.#moveTo([-1, -1]);
    this.canvas.addEventListener("pointermove", point);
    this.canvas.addEventListener("click", (event) => [point(event), pick()]);
    this.canvas.addEventListener("pointerleave", leave);
    this.canvas.addEventListener("blur", leave);
    this.canvas.addEventListener("keydown", (event) => {
      const [table, arrow, from] = [this.table.peek(), ARROWS[event.key], this.cursor.peek()];
      if (!table || !(arrow || ["Enter", " "].includes(event.key))) return;
      event.preventDefault();
      if (!arrow) return pick();
      const last = [table.rows.length - 1, table.columns.length - 1];
      const moved = from?.map((at, axis) => Math.max(0, Math.min(last[axis], at + arrow[axis])));
      this.#moveTo(moved ?? table.picked ?? [0, 0]);
      this.spoken.textContent = table.describe(...this.cursor.peek());
    });
  }

  /** @param {Cell} cell */
  #moveTo([i, j]) {
    const table = this.table.peek();
    const cell = table?.rows[i] === undefined || table.columns[j] === undefined ? null : [i, j];
    if (String(cell) === String(this.cursor.peek())) return;
    this.cursor.value = cell;
    hovered.value = cell && table.rows[i];
    if (!cell) return hideTip();
    const [{ x, y }, { left, top, width, height }] = [
      this.canvas.getBoundingClientRect(),
      this.#grid,
    ];
    const above = y + top + i * height;
    showTip(table.describe(i, j), {
      left: x + left + j * width,
      top: above,
      bottom: above + height,
    });
  }
}

/** @type {(token: string) => string} */
const short = (token) => beginning(glyph(token), 8);

/** @type {(label: string) => number} In Latin letters: Chinese, emoji and the like take two. */
const breadth = (label) => [...label].length + (label.match(WIDE)?.length ?? 0);

/** @param {number} pitch Pixels from one label to the next. */
function tickSize(pitch) {
  return Math.max(8, Math.min(pitch > 30 ? 14 : 12, Math.floor(pitch + 1)));
}
