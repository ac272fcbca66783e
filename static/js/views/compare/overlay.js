/** The drawn runs' losses on one chart. */

import * as api from "../../api.js";
import { bound, segmented, slider, toggle } from "../../controls.js";
import { fill, h } from "../../dom.js";
import { fixed } from "../../format.js";
import { term } from "../../glossary.js";
import { LineChart } from "../../plots/lines.js";
import { saveMenu } from "../../plots/save.js";
import { isActive } from "../../session.js";
import { param } from "../../state.js";
import { card, download } from "../../ui.js";
import { labels } from "./labels.js";
import { lineStyle, lossUnit } from "./marks.js";
import { curves, drawn, drawnIds, runs, slots } from "./runs.js";

/** @typedef {import("./runs.js").Curves} Curves */

const AXES = { step: "step", tokens: "tokens read", seconds: "seconds of computing" };
const SMOOTHING = [0, 1, 2, 5, 10, 20, 40]; // per cent of a run

const axis = param("compare.axis", "step", Object.keys(AXES));
const part = param("compare.loss", "held_out", ["held_out", "training", "both"]);
const smoothing = param("compare.smoothing", 5, SMOOTHING);
const log = param("compare.log", false);

/** @param {import("../../signal.js").When} when */
export function overlayCard(when) {
  const plot = new LineChart();
  const [hint, empty] = [h("span"), h("p.empty")];
  const csv = () => download(api.url("curves.csv", { runs: drawnIds.peek().join(",") }));
  const save = saveMenu(plot, "compared-losses", { "Numbers (CSV)": csv });
  const actions = h(
    "div.buttons",
    toggle({
      ...bound(log),
      title: "Log scale",
      description: "Stretches both axes, so that early steps and small losses get more room.",
    }),
    save,
  );

  const controls = h(
    "div.options",
    segmented({
      ...bound(part),
      title: "Loss",
      description: "Held-out loss is what counts. Training loss far below it means overfitting.",
      options: [
        ["held_out", "Held-out"],
        ["training", "Training"],
        ["both", "Both"],
      ],
    }),
    segmented({
      ...bound(axis),
      title: "By",
      description: "A large model may win by step and lose by time. Time leaves out all waiting.",
      options: [
        ["step", "Step"],
        ["tokens", "Tokens"],
        ["seconds", "Time"],
      ],
    }),
    slider({
      ...bound(smoothing),
      title: "Smoothing",
      description: "Each point becomes the mean over this share of the run around it.",
      stops: SMOOTHING,
      format: (share) => (share ? `${share}%` : "off"),
    }),
  );
  when(() => {
    const shown = drawn().flatMap((run) => {
      const known = curves.value.get(run.id);
      return known && run.facts.val_tokens ? { ...known, run } : [];
    });
    plot.element.hidden = actions.hidden = controls.hidden = !shown.length;
    fill(empty, !shown.length && nothingToDraw());
    fill(hint, shown.length > 0 && reading(shown));
    if (shown.length) plot.chart.value = chart(shown);
  });

  const title = [term("loss", "Loss"), " of the ticked runs"];
  return card({ name: "overlay", title, hint, actions }, plot.element, empty, controls);
}

function nothingToDraw() {
  if (!runs.value || drawn().some((run) => run.facts.val_tokens)) return "Loading…";
  if (drawn().length) return "A model that came without its text has no loss to draw.";
  return runs.value.length
    ? "Tick runs in the table below, or press Race to make new ones."
    : "No runs yet. Press Race to train several at once, and see which setting wins.";
}

/** @param {Curves[]} shown */
function reading(shown) {
  if (new Set(shown.map(({ run }) => run.text_digest)).size > 1)
    return h("b", "These runs are on different texts: compare their shapes, not their heights.");
  return part.value === "both"
    ? "Lower is better. Thick lines are held-out loss, and thin ones training loss."
    : "Lower is better. Drag to zoom in, and double-click to zoom out.";
}

/** @param {Curves[]} shown @returns {import("../../plots/lines.js").Chart} */
function chart(shown) {
  const all = shown.map(({ run }) => run);
  const names = labels(all);
  const lines = shown.flatMap((one) => linesOf(one, names[one.run.id], all));
  const oneText = all.every((run) => run.text_digest === all[0].text_digest);
  const perCharacter = (run, name) => run.baselines[name] / run.facts.chars_per_token;
  const plain = all.find((run) => run.config.tokenizer === "char") ?? all[0];
  const counted = perCharacter(plain, "counted");
  // Each vocabulary has a counted bigram of its own. That of single characters stands for all.
  const oneLevel =
    plain.config.tokenizer === "char" || all.every((r) => perCharacter(r, "counted") === counted);
  const level =
    plain.config.tokenizer === "char" ? "counted bigram" : "counted bigram of BPE tokens";

  const [xs, ys] = [lines.flatMap(({ x }) => x), lines.flatMap(({ y }) => y)];
  const right = Math.max(1e-3, ...xs, ...shown.map(expectedEnd)) * 1.02;
  const guessing = Math.max(...all.map((run) => perCharacter(run, "guessing")));
  const top = Math.min(1.5 * guessing, Math.max(counted + 0.1, ...ys)) + 0.05;
  const least = Math.min(counted - (all.some(isActive) ? 0.4 : 0), ...ys);
  const bottom = log.value ? Math.max(1e-4, least * 0.97) : Math.floor(10 * least - 0.3) / 10;
  const final = (run) => (run.val_loss === null ? "not scored yet" : fixed(run.val_loss_per_char));
  return {
    lines,
    x: {
      title: AXES[axis.value],
      range: [log.value ? Math.min(right / 10, ...xs) : 0, right],
      log: log.value,
    },
    y: { title: lossUnit(all), range: [Math.max(0, bottom), top], log: log.value },
    levels: oneText && oneLevel ? [{ name: `${level} ${fixed(counted)}`, y: counted }] : [],
    revision: `${drawnIds.peek()} ${axis.value}`,
    summary: `Held-out loss. ${all.map((run) => `${names[run.id]}: ${final(run)}`).join("; ")}.`,
  };
}

/**
 * @param {Curves} curves
 * @param {string} name
 * @param {import("./runs.js").Run[]} all A fork's line leaves its parent's, if that is among them.
 * @returns {import("../../plots/lines.js").Line[]}
 */
function linesOf({ run, ...parts }, name, all) {
  const style = lineStyle(slots.value[run.id]);
  const since = all.some(({ id }) => id === run.parent?.id) ? run.parent.step : 0;
  const line = (key) => {
    const { step, loss, [axis.value]: x } = parts[key];
    const kept = (_, i) => step[i] >= since && !(log.value && x[i] <= 0);
    const reach = (run.config.steps * smoothing.value) / 200;
    const y = smoothed(step.filter(kept), loss.filter(kept), reach);
    const scaled = y.map((value) => value / run.facts.chars_per_token);
    return { name, ...style, x: x.filter(kept), y: scaled };
  };
  const main = line(part.value === "training" ? "training" : "held_out");
  const start = { x: main.x.slice(0, 1), y: main.y.slice(0, 1) };
  return [
    part.value === "both" && { ...line("training"), width: 0.8, unlisted: true },
    { ...main, width: part.value === "training" ? 1.5 : 2.25 },
    since && main.x.length && { ...main, ...start, width: 0, markers: true, unlisted: true },
  ].filter(Boolean);
}

/**
 * The mean of the losses within `reach` steps. It narrows near the ends, which so stay true.
 * @param {number[]} steps
 * @param {number[]} losses
 * @param {number} reach
 */
function smoothed(steps, losses, reach) {
  return losses.map((loss, i) => {
    let [sum, side] = [loss, 1];
    for (; steps[i + side] - steps[i - side] <= 2 * reach; side++) {
      sum += losses[i - side] + losses[i + side];
    }
    return sum / (2 * side - 1);
  });
}

/** @param {Curves} curves Where a live run will end, so that the axis need not grow with it. */
function expectedEnd({ run, training }) {
  if (!isActive(run) || axis.value === "seconds") return 0;
  const perStep = run.step ? training[axis.value].at(-1) / training.step.at(-1) || 1 : 1;
  return perStep * run.config.steps;
}
