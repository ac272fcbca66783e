/** Reset, Train and Step, with the run's progress and its pace. */

import { segmented } from "../controls.js";
import { fill, h, icon } from "../dom.js";
import { duration, number } from "../format.js";
import { isActive, isSteerable, isVisitor, pace } from "../session.js";
import { computed } from "../signal.js";
import { isBarred } from "../state.js";
import { iconButton } from "../ui.js";

/**
 * @param {typeof import("../session.js").gpt} session
 * @param {import("../signal.js").When} when
 */
export function transport(session, when) {
  const press = () => (isActive(session.run.peek()) ? session.pause() : session.train());
  const main = h("button.primary", { onclick: press, "data-control": "train" });
  const reset = iconButton("reset", "Reset: back to untrained weights", () => session.reset());
  const step = iconButton("step", "Step: take one step", () => session.step());
  step.dataset.control = "step";
  const bar = h("progress", { "aria-label": "Steps taken", value: 0 });
  const [steps, status] = [h("span", { "data-steps": true }), h("span", { "data-status": true })];

  const label = computed(() => verb(session.run.value));
  when(() => fill(main, icon(label.value === "Pause" ? "pause" : "play"), label.value));
  when(() => {
    const run = session.run.value;
    const barred = label.value === "Train longer" && isBarred(`${session.kind}.steps`);
    main.disabled = !run || barred || Boolean(run.student);
    reset.disabled = !session.id.value;
    step.disabled = !isSteerable(run);
    Object.assign(bar, { max: run?.config.steps ?? 1, value: run?.step ?? 0 });
    fill(
      steps,
      run && !isVisitor(run) && `Step ${number(run.step)} of ${number(run.config.steps)}`,
    );
    fill(status, run && standing(run));
  });

  return h(
    "div.transport",
    h("div.buttons", reset, main, step),
    bar,
    h("p.standing", steps, status),
    paceControl((seconds) => session.setPace(seconds)),
  );
}

/** @param {(seconds: number) => unknown} set */
export function paceControl(set) {
  return segmented({
    key: "pace",
    title: "Pace",
    description: "A small run ends in seconds: spread it out to watch. The result is the same.",
    options: [
      [30, "30 s"],
      [10, "10 s"],
      [0, "Full speed"],
    ],
    get: () => pace.value,
    set,
  });
}

/** @param {import("../session.js").Run | null} run */
function verb(run) {
  if (isActive(run)) return "Pause";
  if (!run || run.origin === "draft") return "Train";
  if (isVisitor(run)) return "Train a new one";
  return { paused: "Resume", finished: "Train longer" }[run.state] ?? "Train again";
}

/** @param {import("../session.js").Run} run */
function standing(run) {
  if (run.origin === "draft") return "untrained";
  if (isVisitor(run)) return run.origin;
  if (run.student) return [h("bdi", run.student), "’s run"];
  if (run.held) return "held by the teacher";
  if (run.state === "finished") return `${duration(run.seconds)} of work`;
  if (run.state === "diverged") return "blew up";
  if (!isActive(run)) return run.state;
  const left = `${duration(run.seconds_left ?? 0)} left`;
  if (run.state === "queued" && run.people_training > 1) return `waiting, ${left}`;
  return run.people_training > 1 ? `${left}, ${run.people_training} sharing` : left;
}
