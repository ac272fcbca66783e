/** A sweep's result: each run's final loss against the setting. */

import { shown } from "../../controls.js";
import { fill, h } from "../../dom.js";
import { fixed } from "../../format.js";
import { color } from "../../plots/colors.js";
import { LineChart } from "../../plots/lines.js";
import { saveMenu } from "../../plots/save.js";
import { isActive } from "../../session.js";
import { card } from "../../ui.js";
import { lowered, sweptPhrase as named } from "./labels.js";
import { ranks as isFinal, lineStyle, lossUnit } from "./marks.js";
import { slots, sweepRuns } from "./runs.js";

/** @typedef {import("./runs.js").Run} Run */

/** @param {import("../../signal.js").When} when */
export function outcomeCard(when) {
  const plot = new LineChart();
  const [title, empty] = [h("span"), h("p.empty")];
  const finding = h("p.finding", { role: "status" });
  const actions = saveMenu(plot, "final-losses");
  when(() => {
    const runs = sweepRuns();
    const setting = runs[0]?.swept.setting;
    const done = runs.some(ranks) && !runs.some(isActive);
    const words = runs.length && !runs.some(isActive) ? conclusion(runs) : "";
    plot.element.hidden = actions.hidden = !done;
    fill(
      title,
      "Final loss",
      setting && ` by ${setting === "tricks" ? "trick" : lowered(setting)}`,
    );
    const waiting = runs.length
      ? "The race is on…"
      : "After a race, each run’s last loss shows here.";
    fill(empty, !done && !words && waiting);
    if (finding.textContent !== words) fill(finding, words);
    if (done) plot.chart.value = { ...chart(runs), summary: summary(runs), legend: false };
  });
  return card({ name: "outcome", title, actions }, plot.element, empty, finding);
}

/** @type {(run: Run) => boolean} One that was changed on the way differs in more than the value. */
const ranks = (run) => isFinal(run) && !run.changes.length;
/** @type {(run: Run) => number} */
const lossOf = (run) => run.val_loss_per_char;
/** @type {(runs: Run[]) => string} */
const summary = (runs) =>
  runs
    .filter(ranks)
    .map((run) => `${named(run)}: ${fixed(lossOf(run), 3)}`)
    .join("; ");

/** @param {Run[]} runs */
function chart(runs) {
  const [{ setting, value }, revision] = [runs[0].swept, runs[0].sweep];
  const tricks = setting === "tricks"; // their names are long, so they run down the side
  const numeric = typeof value === "number" && setting !== "seed";
  const place = (run) => (numeric ? run.swept.value : runs.indexOf(run) * (tricks ? -1 : 1));
  const scored = runs.filter(ranks).sort((a, b) => place(a) - place(b));
  const points = (some) => {
    const [at, losses] = [some.map(place), some.map(lossOf)];
    return tricks ? { x: losses, y: at } : { x: at, y: losses };
  };
  const dot = (run) => {
    const slot = slots.value[run.id];
    const shade = slot === undefined ? color("muted") : lineStyle(slot).color;
    return { name: named(run), color: shade, width: 0, markers: true, ...points([run]) };
  };
  const path = (numeric || tricks) && { name: "", color: color("faint"), ...points(scored) };

  const [first, last] = [Math.min(...runs.map(place)), Math.max(...runs.map(place))];
  const log = numeric && first > 0 && last >= 8 * first;
  const margin = (last - first || 1) * 0.08;
  const values = {
    title: tricks ? "" : lowered(setting) + (log ? " (log scale)" : ""),
    log,
    range: log ? [first / 1.4, last * 1.4] : [first - margin, last + margin],
    ticks: runs.map((run) => [place(run), shown(run.swept.value)]),
  };
  const losses = { title: lossUnit(runs) };
  const axes = tricks ? { x: losses, y: values } : { x: values, y: losses };
  return { lines: [path, ...scored.map(dot)].filter(Boolean), ...axes, revision };
}

/** @param {Run[]} runs What the numbers say, in a sentence or two. */
function conclusion(runs) {
  const scored = runs.filter(ranks);
  const left = (test, why) => {
    const names = runs.filter(test).map(named);
    return names.length ? ` ${why}: ${names.join(", ")}.` : "";
  };
  const others =
    left((run) => run.state === "diverged", "Blew up") +
    left((run) => run.state === "failed", "Failed") +
    left((run) => run.state === "paused", "Paused") +
    left((run) => isFinal(run) && !ranks(run), "Changed since, so not ranked") +
    left((run) => run.state === "finished" && run.sees_future, "Sees the future, so not ranked");
  return ((scored.length ? winner(scored) : "") + others).trim();
}

/** @param {Run[]} scored In the sweep's order. */
function winner(scored) {
  const ranked = scored.toSorted((a, b) => lossOf(a) - lossOf(b));
  const [best, spread] = [ranked[0], lossOf(ranked.at(-1)) - lossOf(ranked[0])];
  const { setting } = best.swept;
  if (setting === "seed" && scored.length > 1)
    return `Luck alone moves the loss by ${fixed(spread, 3)}. A smaller gap between runs says little.`;
  if (setting !== "tricks" || scored.length < 2)
    return `Best: ${named(best)}, with ${fixed(lossOf(best), 3)}.`;
  const gains = scored.slice(1).map((run, i) => [lossOf(scored[i]) - lossOf(run), run]);
  const [gain, run] = gains.reduce((a, b) => (b[0] > a[0] ? b : a));
  const total = lossOf(scored[0]) - lossOf(scored.at(-1));
  const most = gain > 0 ? ` Largest gain: ${named(run).slice(2)}, ${fixed(gain, 3)}.` : "";
  return `Together they ${total < 0 ? "cost" : "buy"} ${fixed(Math.abs(total), 3)} nats.${most}`;
}
