/** A run's loss against the lines to beat, and what that says. */

import * as api from "../api.js";
import { shown } from "../controls.js";
import { fixed } from "../format.js";
import { term } from "../glossary.js";
import { color } from "../plots/colors.js";
import { LineChart, thin } from "../plots/lines.js";
import { saveMenu } from "../plots/save.js";
import { settings } from "../schema.js";
import { isVisitor } from "../session.js";
import { card, download } from "../ui.js";

/** @typedef {import("../session.js").Run} Run */

/**
 * @param {typeof import("../session.js").gpt} session
 * @param {import("../signal.js").When} when
 * @param {import("../dom.js").Child} [below]
 */
export function lossCard(session, when, below) {
  const plot = new LineChart();
  const csv = () => download(api.url("curves.csv", { runs: session.run.peek().id }));
  const save = saveMenu(plot, "loss", { "Numbers (CSV)": csv });

  when(() => {
    const run = session.run.value;
    plot.element.hidden = save.hidden = isVisitor(run);
    if (run && !isVisitor(run))
      plot.chart.value = chart(run, session.curve.value, session.previous.value);
  });

  const hint = [
    "Mean surprise at the next token. Lower is better; ",
    term("held-out"),
    " is what counts.",
  ];
  return card(
    {
      name: "loss",
      title: [term("loss", "Loss"), " in ", term("nats")],
      hint,
      actions: save,
    },
    plot.element,
    below,
  );
}

/**
 * @param {Run} run
 * @param {import("../session.js").Curve} curve
 * @param {{run: Run, curve: import("../session.js").Curve} | null} previous
 * @returns {import("../plots/lines.js").Chart}
 */
function chart(run, curve, previous) {
  const { guessing, counted } = run.baselines;
  const log = run.kind === "bigram"; // it learns nearly everything in its first steps
  const heldOut = ({ scores }) => ({
    x: scores.map(({ step }) => step),
    y: scores.map(({ loss }) => loss),
  });
  const lines = [
    {
      name: "training",
      color: color("training"),
      width: 1.5,
      ...thin(curve.losses, run.config.steps, { log }),
    },
    { name: "held-out", color: color("held-out"), width: 2.5, markers: !log, ...heldOut(curve) },
  ];
  if (previous?.run.id !== run.id && previous?.run.baselines.counted === counted) {
    const name = previous.run.sees_future ? "last run (sees the future)" : "last run";
    lines.unshift({ name, color: color("faint"), ...heldOut(previous.curve) });
  }
  const all = lines.flatMap((line) => line.y);
  const expected = log ? counted - 0.15 : run.facts.task ? counted / 3 : counted - 0.6;
  const low = Math.max(0, Math.floor(4 * (Math.min(expected, guessing - 0.3, ...all) - 0.03)) / 4);
  const high = Math.min(2 * guessing, Math.max(guessing + 0.15, counted + 0.1, ...all)) + 0.1;
  return {
    lines,
    x: {
      title: log ? "step (log scale)" : "step",
      range: [log ? 1 : 0, run.config.steps * 1.01 + 0.1],
      log,
    },
    y: { title: "nats per token", range: [low, high] },
    levels: [
      { name: `guessing ${fixed(guessing)}`, y: guessing, below: counted > guessing },
      {
        name: `counted bigram ${fixed(counted)}`,
        y: counted,
        below: counted <= guessing && counted > guessing - 0.2,
      },
    ],
    marks: run.changes.slice(-6).map(({ step, settings: changed }) => ({
      x: Math.max(step, log ? 1 : 0),
      name: Object.entries(changed)
        .map(
          ([name, value]) =>
            `${settings[run.kind][name].setting.title.toLowerCase()} ${shown(value)}`,
        )
        .join(", "),
    })),
    revision: run.id,
    summary: `Loss by step. ${run.val_loss === null ? "No steps yet" : `Held-out ${fixed(run.val_loss)} at step ${run.step}`}; guessing gives ${fixed(guessing)} and counting ${fixed(counted)}.`,
  };
}
