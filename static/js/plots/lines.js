/** Line charts. The only module that calls Plotly, which is large and so loads on first use. */

import { h, pageScale } from "../dom.js";
import { effect, Signal } from "../signal.js";
import { theme } from "../theme.js";
import { color } from "./colors.js";

const POINTS = 400; // per line: more cost time and show nothing
const CONFIG = {
  displayModeBar: false,
  showSendToCloud: false,
  showTips: false,
  doubleClick: "reset",
};

/**
 * @typedef {object} Line
 * @property {string} name
 * @property {number[]} x
 * @property {number[]} y
 * @property {string} color
 * @property {number} [width] 0 draws the markers alone.
 * @property {boolean} [markers]
 * @property {"dot" | "dash"} [dash]
 * @property {boolean} [unlisted] Left out of the legend.
 */
/**
 * @typedef {object} Axis
 * @property {string} title
 * @property {[number, number]} [range] Fix it, so that nothing jumps as data arrives.
 * @property {boolean} [log]
 * @property {[at: number, label: string][]} [ticks]
 */
/**
 * @typedef {object} Chart
 * @property {Line[]} lines
 * @property {Axis} x
 * @property {Axis} y
 * @property {string} summary For those who cannot see it.
 * @property {{name: string, y: number, below?: boolean}[]} [levels] Named horizontal lines.
 * @property {{name: string, x: number}[]} [marks] Named vertical lines, from left to right.
 * @property {string} [revision] The user's zoom lasts for as long as this stays the same.
 * @property {boolean} [legend] False leaves it out.
 */

let loading;

/** @returns {Promise<any>} Plotly. */
export function loadPlotly() {
  loading ??= new Promise((resolve, reject) => {
    const onerror = () => {
      loading = undefined;
      reject(new Error("Plotly could not be loaded."));
    };
    const src = document.body.dataset.plotly;
    document.head.append(h("script", { src, onload: () => resolve(window.Plotly), onerror }));
  });
  return loading;
}

export class LineChart {
  /** @type {Signal<Chart | null>} Set it to draw. Only the latest is drawn, and only if visible. */
  chart = new Signal(null);
  #size = new Signal([0, 0]);
  #wanted = null;
  #drawn = "";
  #drawing = false;

  constructor() {
    this.paper = h("div", { "aria-hidden": true });
    this.element = h("div.plot.lines", { role: "img", "aria-label": "Loading" }, this.paper);
    new ResizeObserver(([{ contentRect }]) => {
      this.#size.value = [contentRect.width, contentRect.height];
    }).observe(this.element);
    effect(() => {
      const [[width, height], chart] = [this.#size.value, this.chart.value];
      if (!chart || width < 10 || height < 10) return;
      this.element.ariaLabel = chart.summary;
      this.#wanted = { chart, width, height, theme: theme.value };
      this.#draw();
    });
  }

  /** @param {"png" | "svg"} format @returns {Promise<string>} A data URL. */
  async image(format) {
    const size = { width: 900, height: 520, scale: format === "png" ? 2 : 1 };
    return (await loadPlotly()).toImage(this.paper, { format, ...size });
  }

  async #draw() {
    if (this.#drawing) return;
    this.#drawing = true;
    const Plotly = await loadPlotly().catch(() => null); // the offline notice says why
    await new Promise(requestAnimationFrame);
    this.#drawing = false;
    const { chart, width, height } = this.#wanted;
    const lines = chart.x.log ? chart.lines.map(pastZero) : chart.lines;
    const figure = { data: lines.map(trace), layout: layout(chart, width, height), config: CONFIG };
    const looks = JSON.stringify(figure);
    if (!Plotly || looks === this.#drawn) return; // even an unchanged figure takes Plotly a frame
    this.#drawn = looks;
    figure.layout.uirevision = `${chart.revision} ${chart.x.log} ${chart.y.log}`;
    Plotly.react(this.paper, figure);
  }
}

/**
 * A loss at every step, as few enough points to draw: the mean of each stretch of steps.
 * @param {number[]} losses `losses[i]` belongs to step i + 1.
 * @param {number} steps How many there will be, so that stretches stay put as the curve grows.
 * @param {{log?: boolean, points?: number}} [options] On a log axis, later stretches are longer.
 */
export function thin(losses, steps, { log = false, points = POINTS } = {}) {
  const [x, y] = [[], []];
  for (let start = 0, end = 0; start < losses.length; start = end) {
    end = Math.min(
      losses.length,
      start + Math.max(1, Math.ceil(log ? start / 40 : steps / points)),
    );
    x.push(Math.ceil((start + 1 + end) / 2));
    y.push(losses.slice(start, end).reduce((sum, loss) => sum + loss) / (end - start));
  }
  return { x, y };
}

/** @param {string} text Plotly reads labels as HTML, and `%{…}` as a template. */
function plain(text) {
  return text.replace(/[&<>%$]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** @param {Line} line On a log axis, Plotly would draw a level line from step 0. */
function pastZero(line) {
  const kept = (_, i) => line.x[i] > 0;
  return { ...line, x: line.x.filter(kept), y: line.y.filter(kept) };
}

/** @param {Line} line */
function trace({ name, x, y, color: shade, width = 2, markers, dash, unlisted }) {
  return {
    type: "scatter",
    mode: [width && "lines", (markers || x.length === 1) && "markers"].filter(Boolean).join("+"),
    name: plain(name),
    x: x.length ? x : [null], // or its legend entry would come and go
    y: x.length ? y : [null],
    line: { color: shade, width, dash },
    marker: { color: shade, size: width ? 5 : 9 },
    cliponaxis: false, // or the first point would be cut in half
    showlegend: !unlisted,
    hovertemplate: `${plain(name)}<br>%{y:.3f} at %{x}<extra></extra>`,
  };
}

/**
 * @param {Chart} chart
 * @param {number} width
 * @param {number} height
 */
function layout(chart, width, height) {
  const { x, y, levels = [], marks = [], legend = true } = chart;
  const zoom = pageScale();
  const line = { color: color("muted"), width: 1, dash: "4px,3px" };
  const font = { color: color("muted"), size: 11 * zoom };
  const across = ({ y: at }) => ({
    ...{ type: "line", xref: "paper", x0: 0, x1: 1, y0: at, y1: at, line, layer: "below" },
  });
  // Unlike a shape's own label, an annotation is not cut off at the top, and has a background.
  const bgcolor = color("surface");
  const note = (name) => ({ text: plain(name), font, bgcolor, opacity: 0.9, showarrow: false });
  const named = ({ name, y: at, below }) => ({
    ...note(name),
    ...{ xref: "paper", x: 1, xanchor: "right", y: y.log ? Math.log10(at) : at, borderpad: 0 },
    ...(below ? { yanchor: "top", yshift: -1 } : { yanchor: "bottom", yshift: 1 }),
  });
  const upright = ({ x: at }) => ({
    ...{ type: "line", yref: "paper", y0: 0, y1: 1, x0: at, x1: at, line, layer: "below" },
  });
  const along = (at) => (x.log ? Math.log10(at) : at);
  const roomy = ({ x: at }, i) =>
    i === marks.length - 1 ||
    (along(marks[i + 1].x) - along(at)) / along(x.range[1]) > (20 * zoom) / width;
  const beside = ({ name, x: at }) => ({
    ...{ ...note(name), textangle: -90, x: along(at), xanchor: "left", xshift: 1 },
    ...{ yref: "paper", y: 1, yanchor: "top" },
  });
  return {
    width,
    height,
    margin: { l: 48, r: 14, t: (legend ? 30 : 16) * zoom, b: 38 },
    font: { ...font, family: getComputedStyle(document.body).fontFamily, size: 12 * zoom },
    paper_bgcolor: color("surface"),
    plot_bgcolor: color("surface"),
    showlegend: legend,
    legend: {
      orientation: "h",
      x: 0,
      y: 1,
      yanchor: "bottom",
      bgcolor: "#0000",
      font: { color: color("ink") },
    },
    hoverlabel: { bgcolor: color("surface"), font: { color: color("ink") } },
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom", // a finger scrolls the page
    xaxis: axis(x, zoom),
    yaxis: { ...axis(y, zoom), showgrid: !levels.length }, // a grid line would strike out a level's name
    shapes: [...levels.map(across), ...marks.map(upright)],
    annotations: [...levels.map(named), ...marks.filter(roomy).map(beside)],
  };
}

/** @type {(axis: Axis, zoom: number) => object} */
function axis({ title, range, log, ticks }, zoom) {
  return {
    title: { text: plain(title), standoff: 6, font: { size: 12 * zoom } },
    type: log ? "log" : "linear",
    ...(range ? { range: log ? range.map(Math.log10) : [...range] } : { autorange: true }),
    ...(ticks && { tickvals: ticks.map(([at]) => at), ticktext: ticks.map(([, t]) => plain(t)) }),
    minorloglabels: "complete",
    dtick: log && range && range[1] > 50 * range[0] ? 1 : undefined,
    gridcolor: color("grid"),
    linecolor: color("line"),
    showline: true,
    zeroline: false,
    automargin: true,
  };
}
