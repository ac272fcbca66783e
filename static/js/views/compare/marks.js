/** How a run is marked wherever it appears: its line, and what to know of its loss. */

import { h, svg } from "../../dom.js";
import { series } from "../../plots/colors.js";

/** @typedef {import("../../session.js").Run} Run */

const COLOURS = 8;
const DASHES = [undefined, "dash", "dot"];

/** @param {number} slot Past the last colour, lines are dashed and then dotted. */
export const lineStyle = (slot) => ({
  color: series(slot),
  dash: DASHES[Math.floor(slot / COLOURS)],
});

/** @param {number | undefined} slot A piece of its line; empty for a run that is not drawn. */
export function swatch(slot) {
  const style = `stroke:var(--series-${slot % COLOURS})`;
  const dashes = [null, "7 3", "3 2"][Math.floor(slot / COLOURS)];
  const line = slot >= 0 && svg("path", { d: "M0 3h17", style, "stroke-dasharray": dashes });
  return svg("svg.swatch", { viewBox: "0 0 17 6", "aria-hidden": true }, line);
}

/** @type {(run: Run) => boolean} Whether its loss is final, and honest. */
export const ranks = (run) => run.state === "finished" && run.val_loss !== null && !run.sees_future;

/** @type {(runs: Run[]) => string} Longer tokens are harder to guess, so losses go by character. */
export const lossUnit = (runs) =>
  runs.some((run) => run.config.tokenizer === "bpe") ? "nats per character" : "nats per token";

/** @param {Run} run */
export function badges({ state, origin, held, sees_future }) {
  const badge = (text, bad) => h("span.badge", { class: bad && "bad" }, text);
  const stopped = { diverged: "blew up", failed: "failed" }[state];
  return [
    state !== "finished" && badge(stopped ?? (held ? "held by the teacher" : state), stopped),
    ["imported", "pretrained"].includes(origin) && badge(origin),
    sees_future && badge("sees the future", true),
  ];
}
