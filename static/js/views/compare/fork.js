/** The dialog that starts a new run from one of a run's checkpoints. */

import * as api from "../../api.js";
import { settingControl, slider } from "../../controls.js";
import { h } from "../../dom.js";
import { number } from "../../format.js";
import { term } from "../../glossary.js";
import { settings } from "../../schema.js";
import { pace } from "../../session.js";
import { Signal } from "../../signal.js";
import { dialog, showingRefusal } from "../../ui.js";
import { draw, drawnIds, keep } from "./runs.js";

/** @param {import("./runs.js").Run} run */
export function forkDialog(run) {
  const stops = run.checkpoints.length ? run.checkpoints : [0];
  const step = new Signal(stops.findLast((at) => at <= run.config.steps / 2) ?? stops[0]);
  const changes = new Signal({});
  const live = Object.values(settings[run.kind]).filter(({ setting }) => setting.live);
  /** The parent's value at the chosen step, unless it was changed here or leaves nothing to do. */
  const value = (name) => {
    const made = run.changes.filter((change) => change.step <= step.value);
    const then = Object.assign({}, run.first_config ?? run.config, ...made.map((c) => c.settings));
    const longer = Math.min(2 * step.value, settings[run.kind].steps.setting.maximum);
    return (
      changes.value[name] ?? (name === "steps" && then.steps <= step.value ? longer : then[name])
    );
  };
  const control = (key) =>
    settingControl(key, {
      get: () => value(key.name),
      set: (to) => {
        changes.value = { ...changes.peek(), [key.name]: to };
      },
    });

  const problem = h("p.problem", { role: "alert" });
  const start = async () => {
    const config = Object.fromEntries(live.map(({ name }) => [name, value(name)]));
    const fork = await api.post(`runs/${run.id}/fork`, {
      step: step.peek(),
      config,
      pace: pace.value,
    });
    draw([...drawnIds.peek(), run.id, fork.id]);
    keep([fork]);
    box.close();
    document.querySelector("[data-card=overlay]").scrollIntoView({ block: "nearest" });
  };
  const onclick = async () => {
    button.disabled = true;
    await showingRefusal(problem, start).finally(() => {
      button.disabled = false;
    });
  };
  const button = h("button.primary", { onclick }, "Fork and train");
  const from = slider({
    title: "From step",
    description: "The steps at which this run kept a checkpoint.",
    stops,
    format: number,
    get: () => step.value,
    set: (at) => {
      step.value = at;
    },
  });
  const box = dialog(
    { name: "fork", title: ["Fork ", h("bdi", run.name)] },
    h(
      "p",
      "A new run goes on from a ",
      term("checkpoint"),
      " of this one, with other settings. The original stays as it is.",
      run.changes.length > 0 && " Changes that it made after the checkpoint are not repeated.",
    ),
    from,
    h("div", h("h3", "From there on"), live.map(control)),
    problem,
    h("div.buttons", h("button", { onclick: () => box.close() }, "Cancel"), button),
  );
}
