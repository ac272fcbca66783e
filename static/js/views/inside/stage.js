/** The map's drawing board: buttons and strips over wires, placed from left to right in units. */

import { h, svg } from "../../dom.js";
import { number } from "../../format.js";
import { chosen } from "../../parts/head.js";
import { choose, view } from "./look.js";
import { figure, length, paintStrip, vector } from "./pictures.js";

export const HEIGHT = 256;
export const BRANCH = 88; // the height of the line through the branches
export const STREAM = 200; // and of the residual stream
const STRIP = { width: 14, height: 68 };

/** @typedef {[left: number, top: number, width: number, height: number]} Box */

/** It is built once for a model's shape, and then only repainted, so that focus stays put. */
export class Stage {
  /** Where the next part begins. */
  x = 0;
  #wires = svg("svg.wires", { "aria-hidden": true });
  element = h("div.map-stage", this.#wires);
  /** @type {((map: any) => void)[]} */
  #painters = [];
  /** @type {(() => void)[]} */
  #markers = [];

  /**
   * @param {Record<string, any>} config
   * @param {Record<string, number>} weights By part.
   * @param {number} slack What each gap may add to its least width.
   */
  constructor(config, weights, slack) {
    Object.assign(this, { config, weights, slack });
  }

  /** @template {HTMLElement} T @param {T} element @param {Box} box */
  put(element, [left, top, width, height]) {
    element.style.cssText += `--x:${left};--y:${top};--w:${width};--h:${height}`;
    return this.element.appendChild(element);
  }

  /** @param {string} d A path. @param {string} [kind] Its classes. */
  wire(d, kind = "wire") {
    return this.#wires.appendChild(svg("path", { d, class: kind }));
  }

  /** A wire's head, with its tip at a point. @param {number} x @param {number} y */
  arrow(x, y, down = false) {
    this.wire(`M${x} ${y}${down ? "l-3.5 -6h7" : "l-6 -3.5v7"}z`, "tip");
  }

  /** @param {number} from @param {number} to */
  stream(from, to) {
    this.#wires.prepend(svg("path.stream", { d: `M${from} ${STREAM}H${to}` }));
  }

  /**
   * A button that opens a part under the map.
   * @param {{part: string, layer?: number, label?: string, look?: string}} about `label` is for
   *   screen readers, where the content does not say enough.
   * @param {Box} box
   * @param {...import("../../dom.js").Child} content
   */
  part({ part, layer, label, look = "box" }, box, ...content) {
    const inBlock = layer !== undefined;
    const onclick = () => choose({ view: part, ...(inBlock && { layer }) });
    const where = inBlock && h("span.unseen", `Layer ${layer + 1}${label ? `, ${label}` : ""}: `);
    const attributes = { onclick, "data-part": part, "data-layer": layer };
    const button = this.put(h(`button.part.${look}`, attributes, where, content), box);
    this.onMark(() => {
      button.ariaPressed = view.value === part && (!inBlock || chosen(this.config).layer === layer);
    });
    return button;
  }

  /**
   * A vector, upright and centred on a point.
   * @param {string} name Its tap's.
   * @param {number} x
   * @param {number} y
   * @param {{label?: string, height?: number, width?: number}} [options] With a label it has a tip.
   */
  strip(name, x, y, { label, height = STRIP.height, width = STRIP.width } = {}) {
    const canvas = this.put(h("canvas.upright"), [x - width / 2, y - height / 2, width, height]);
    this.onPaint((map) => {
      const values = vector(map, name);
      paintStrip(canvas, values);
      if (!label) return;
      canvas.dataset.tip = `${label}: ${number(values.length)} numbers, of length ${figure(length(values))}.`;
    });
  }

  /**
   * Small lettering, centred under a point.
   * @param {string | ((map: any) => string)} text
   * @param {number} x
   * @param {number} y
   */
  caption(text, x, y, look = "caption") {
    const element = this.put(h(`span.${look}`, { "aria-hidden": true }), [x - 70, y, 140, 14]);
    this.onPaint((map) => {
      element.textContent = text.call ? text(map) : text;
    });
    return element;
  }

  /** The shape of the whole prompt's tensor there: tokens × `columns`. */
  shape(columns, x, y = STREAM + STRIP.height / 2 + 3) {
    const element = this.caption((map) => `${map.tokens.length}×${columns}`, x, y);
    element.dataset.tip = "The shape here for the whole prompt: tokens × numbers for each.";
    element.style.cssText += `--x:${x - 30};--w:60`;
  }

  /** @param {(map: any) => void} painter Is given each answer. */
  onPaint(painter) {
    this.#painters.push(painter);
  }

  /** @param {() => void} marker Shows what is chosen or silenced. */
  onMark(marker) {
    this.#markers.push(marker);
  }

  /** @param {number} unit In pixels. */
  finish(unit) {
    this.element.style.cssText = `--u:${unit}px;--w:${this.x};--h:${HEIGHT}`;
    this.#wires.setAttribute("viewBox", `0 0 ${this.x} ${HEIGHT}`);
  }

  fits(map) {
    return JSON.stringify(map.config) === JSON.stringify(this.config);
  }

  paint(map) {
    for (const painter of this.#painters) painter(map);
  }

  mark() {
    for (const marker of this.#markers) marker();
  }
}
