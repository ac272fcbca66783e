/** The slider over a run's checkpoints, and the button that plays them. */

import { restrictable } from "../../controls.js";
import { fill, h, icon } from "../../dom.js";
import { fixed, number } from "../../format.js";
import { term } from "../../glossary.js";
import { gpt, isVisitor } from "../../session.js";
import { Signal } from "../../signal.js";
import * as state from "../../state.js";
import { checkpoints, pending, rewound, step } from "./look.js";
import { cheating } from "./pictures.js";

const FRAME = 600; // ms that a checkpoint shows for

/** @param {import("../../signal.js").When} when */
export function rewind(when) {
  const playing = new Signal(false);
  // A run's own weights are its last checkpoint, unless it blew up and fell back on an earlier one.
  const own = () => gpt.moment.value?.step ?? 0;
  const index = () => checkpoints.value.indexOf(rewound.value ?? own());
  const go = (i, replace) => {
    const at = checkpoints.value[i];
    state.set({ [step.key]: at === own() ? null : at }, { replace });
  };

  const oninput = () => {
    playing.value = false;
    go(Number(input.value), false);
  };
  const input = h("input", { type: "range", id: "rewind", min: 0, oninput });
  const onclick = () => {
    playing.value = !playing.value;
    if (playing.value && rewound.value === null) go(0, false);
  };
  const play = h("button.quiet", { onclick });
  const [reading, note] = [h("span.reading"), h("p.hint")];
  const tip = "Go back to a checkpoint, a copy of the weights kept during training.";
  const label = h("label", { for: input.id, "data-tip": tip }, "Rewind");
  const control = restrictable(step.key, h("div.control", label, input, play, reading), input);

  when(() => {
    play.ariaLabel = play.dataset.tip = playing.value ? "Stop the replay" : "Replay the training";
    fill(play, icon(playing.value ? "pause" : "play"));
    if (!playing.value) return;
    const timer = setInterval(() => {
      if (pending.peek()) return; // a slow view is never skipped past
      if (index() >= checkpoints.value.length - 2) playing.value = false;
      go(index() + 1, true);
    }, FRAME);
    return () => clearInterval(timer);
  });

  when(() => {
    const [run, kept] = [gpt.run.value, checkpoints.value];
    control.hidden = !run || run.origin === "draft" || isVisitor(run);
    note.hidden = !run || !control.hidden;
    if (control.hidden) {
      const why = isVisitor(run) ? "It was trained elsewhere" : "Its weights are still random";
      return fill(note, `${why}, so there is nothing to rewind.`);
    }
    const at = kept[index()];
    const loss = gpt.curve.value.scores.findLast((score) => score.step <= at)?.loss;
    Object.assign(input, { max: kept.length - 1, value: index() });
    input.ariaValueText = `Step ${number(at)}`;
    input.style.setProperty("--filled", `${(100 * index()) / Math.max(1, kept.length - 1)}%`);
    play.disabled = kept.length < 2 || input.disabled;
    fill(
      reading,
      h("span", "step ", h("b", { "data-step": at }, number(at))),
      loss !== undefined && h("span", term("held-out"), " ", h("b", fixed(loss))),
      cheating(run),
    );
  });
  return h("div.rewind", control, note);
}
