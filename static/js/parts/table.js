/** A count table as a heatmap's `Table`. */

import { compact, counted, number, percent } from "../format.js";
import { sequential } from "../plots/colors.js";
import { glyph } from "../tokens.js";

const LOG_RANGE = 1000; // a log scale of probabilities spans this factor

/**
 * @param {{tokens: string[], counts: number[][], probs: number[][]}} data
 * @param {{probabilities?: boolean, log?: boolean, smoothing?: number, unit?: string}} [options]
 * @returns {import("../plots/heatmap.js").Table}
 */
export function countTable({ tokens, counts, probs }, options = {}) {
  const { probabilities = false, log = false, smoothing = 0, unit = "token" } = options;
  // With separate start and end tokens, one row and one column cannot occur, so are not smoothed.
  const added = (i, j) => (probs[i][j] ? smoothing : 0);
  const value = (i, j) => (probabilities ? probs[i][j] : counts[i][j] + added(i, j));
  const most =
    Math.max(...tokens.map((_, i) => Math.max(...tokens.map((_, j) => value(i, j))))) || 1;
  const stretch = probabilities ? LOG_RANGE / most : 1;
  const share = (v) => (log ? Math.log1p(v * stretch) / Math.log1p(most * stretch) : v / most);
  const whole = (v) =>
    v < 10_000 ? String(v < 10 ? Number(v.toFixed(2)) : Math.round(v)) : compact(v);
  const written = probabilities ? (p) => (p ? p.toFixed(2).replace(/^0/, "") : "0") : whole;
  const top = tokens
    .flatMap((_, i) => tokens.map((_, j) => [i, j]))
    .reduce((a, b) => (counts[b[0]][b[1]] > counts[a[0]][a[1]] ? b : a));
  const describe = (i, j) =>
    `“${glyph(tokens[i])}” then “${glyph(tokens[j])}”: ${counted(counts[i][j], "time")}, probability ${percent(probs[i][j])}`;
  return {
    rows: tokens,
    columns: tokens,
    rowTitle: `current ${unit}`,
    columnTitle: `next ${unit}`,
    summary: `A ${tokens.length} by ${tokens.length} table of pairs. The most frequent is ${describe(...top)}.`,
    fill: (i, j) => sequential(share(value(i, j))),
    text: (i, j) => [glyph(tokens[i] + tokens[j]), written(value(i, j))],
    describe,
    legend: { low: "0", high: probabilities ? percent(most) : number(most), fill: sequential },
  };
}
