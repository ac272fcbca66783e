/** Two pens that draw the same boxes and labels: one on a canvas, and one as SVG to be saved. */

import { svg } from "../dom.js";

const FONT = getComputedStyle(document.body).fontFamily;

/**
 * @typedef {object} Pen
 * @property {(x: number, y: number, width: number, height: number, fill: string) => void} box
 * @property {(x: number, y: number, width: number, height: number, stroke: string) => void} frame
 * @property {(text: string, x: number, y: number, style: Lettering) => void} label
 */
/**
 * @typedef {object} Lettering
 * @property {number} size
 * @property {string} fill
 * @property {"start" | "middle" | "end"} [anchor]
 * @property {boolean} [bold]
 * @property {boolean} [upright] Turned to read upwards.
 */

/**
 * @param {HTMLCanvasElement} canvas It is cleared, and given this size in CSS pixels.
 * @param {number} width
 * @param {number} height
 * @param {number} [density]
 * @returns {Pen}
 */
export function canvasPen(canvas, width, height, density = devicePixelRatio) {
  Object.assign(canvas, { width: width * density, height: height * density });
  const context = canvas.getContext("2d");
  Object.assign(context, { textBaseline: "middle", lineWidth: 2 }).scale(density, density);
  const snap = (n) => Math.round(n * density) / density;
  let font = "";
  return {
    box(x, y, w, h, fill) {
      context.fillStyle = fill;
      context.fillRect(snap(x), snap(y), snap(x + w) - snap(x), snap(y + h) - snap(y));
    },
    frame(x, y, w, h, stroke) {
      context.strokeStyle = stroke;
      context.strokeRect(snap(x), snap(y), snap(w), snap(h));
    },
    label(text, x, y, { size, fill, anchor = "middle", bold, upright }) {
      const wanted = `${bold ? 650 : 400} ${size}px ${FONT}`;
      if (wanted !== font) context.font = font = wanted; // parsing a font is slow
      Object.assign(context, {
        fillStyle: fill,
        textAlign: anchor === "middle" ? "center" : anchor,
      });
      if (!upright) return context.fillText(text, x, y);
      context.rotate(-Math.PI / 2);
      context.fillText(text, -y, x);
      context.rotate(Math.PI / 2);
    },
  };
}

/** @param {SVGElement} root @returns {Pen} */
export function svgPen(root) {
  root.setAttribute("font-family", FONT);
  return {
    box: (x, y, width, height, fill) => root.append(svg("rect", { x, y, width, height, fill })),
    frame(x, y, width, height, stroke) {
      root.append(svg("rect", { x, y, width, height, stroke, fill: "none", "stroke-width": 2 }));
    },
    label(text, x, y, { size, fill, anchor = "middle", bold, upright }) {
      const style = { fill, "font-size": size, "font-weight": bold && 650, "text-anchor": anchor };
      const place = { x, y, dy: "0.35em", transform: upright && `rotate(-90 ${x} ${y})` };
      root.append(svg("text", { ...style, ...place }, text));
    },
  };
}
