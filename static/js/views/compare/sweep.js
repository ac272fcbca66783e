/** Setting up a sweep, and starting, pausing and resuming its race. */

import * as api from "../../api.js";
import { restrictable, select } from "../../controls.js";
import { fill, h, icon } from "../../dom.js";
import { duration } from "../../format.js";
import { paceControl } from "../../parts/transport.js";
import { gpt, isActive, pace } from "../../session.js";
import { computed, Signal } from "../../signal.js";
import * as state from "../../state.js";
import { text } from "../../text.js";
import { showingRefusal } from "../../ui.js";
import { phrase } from "./labels.js";
import { draw, keep, sweepId, sweepRuns } from "./runs.js";
import { SWEEPABLE, setting, valueChips, values } from "./values.js";

/** @param {import("../../signal.js").When} when */
export function sweepPanel(when) {
  const problem = h("p.problem", { role: "alert" });
  const base = baseRun(when, problem);
  const config = computed(() => base.value?.config);
  const busy = new Signal(false);
  const act = async (work) => {
    if (busy.peek()) return;
    busy.value = true;
    await showingRefusal(problem, work).finally(() => {
      busy.value = false;
    });
  };

  const racing = computed(() => sweepRuns().some(isActive));
  const race = h("button.primary", {
    onclick: () => act(() => (racing.peek() ? steer("pause", isActive) : start(config.peek()))),
  });
  const paused = ({ state }) => state === "paused";
  const resume = h("button", { onclick: () => act(() => steer("resume", paused)) }, "Resume");
  const bar = h("progress", { "aria-label": "Steps taken", value: 0 });
  const tricks = () => {
    state.set({ [setting.key]: "tricks", "compare.values": null });
    return start(config.peek());
  };
  const oneClick = h("button.tricks", { onclick: () => act(tricks) }, TRICKS);
  const [rest, chips] = [h("p.hint"), valueChips(when, config)];

  race.dataset.control = "race";
  when(() => fill(race, icon(racing.value ? "pause" : "play"), racing.value ? "Pause" : "Race"));
  when(() => {
    const sum = (read) => sweepRuns().reduce((total, run) => total + read(run), 0);
    const ended = (run) => !isActive(run) && !paused(run);
    bar.max = sum((run) => run.config.steps) || 1;
    bar.value = sum((run) => (ended(run) ? run.config.steps : run.step));
    resume.hidden = racing.value || !sweepRuns().some(paused);
    race.disabled = !config.value && !racing.value;
  });
  when(() => fill(rest, base.value && theRest(base.value)));
  when(() => {
    oneClick.disabled = !config.value || racing.value || state.isBarred(setting.key);
  });
  when(() => values(config.value) && config.value && fill(problem));

  const setPace = (seconds) => {
    pace.value = seconds;
    const live = sweepRuns().filter(isActive);
    return Promise.all(live.map(({ id }) => api.patch(`runs/${id}`, { pace: seconds })));
  };
  return h(
    "div.side",
    { "data-card": "sweep" },
    h("h2", "Sweep one setting"),
    h("div.transport", h("div.buttons", race, resume), bar, paceControl(setPace)),
    problem,
    settingChoice(when),
    chips,
    rest,
    h("div.foot", restrictable("compare.tricks", h("div.stack", oneClick))),
  );
}

const TRICKS = "What does each modern trick buy?";

/** @param {import("../../signal.js").When} when */
function settingChoice(when) {
  const keys = Object.values(SWEEPABLE);
  const control = select({
    key: setting.key,
    title: "Vary",
    description: "The one setting in which the runs will differ.",
    options: [...keys.map((key) => [key.name, key.setting.title]), ["tricks", "Modern tricks"]],
    get: () => setting.value,
    set: (name) => state.set({ [setting.key]: name, "compare.values": null }),
  });
  const { options } = control.querySelector("select");
  when(() => {
    for (const [i, { key }] of keys.entries()) options[i].disabled = state.isBarred(key);
    if (state.raw(setting.key) !== null || !state.isBarred(SWEEPABLE[setting.value].key)) return;
    const free = keys.find(({ key }) => !state.isBarred(key));
    if (free) state.set({ [setting.key]: free.name }, { replace: true });
  });
  return control;
}

/**
 * The run that the GPT tab's settings would give: a sweep's runs are copies of it.
 * @param {import("../../signal.js").When} when
 * @param {HTMLElement} problem
 */
function baseRun(when, problem) {
  const [run, planning] = [new Signal(null), api.latest()];
  when(() => {
    const order = gpt.plan.order.value;
    if (!text.value) return;
    planning(async () => {
      const plan = async () => {
        run.value = await api.post("plan", order);
      };
      if (!(await showingRefusal(problem, plan))) run.value = null;
    });
  });
  return run;
}

/** @param {import("./runs.js").Run} base */
function theRest({ config, estimate }) {
  const sizes = ["n_layer", "n_embd", "steps"].map((name) => phrase(name, config[name]));
  const cost = duration(estimate).replace(" ", "\u00a0");
  return `The rest is as in the GPT tab, whose run (${sizes.join(", ")}) takes about ${cost}.`;
}

/** @param {Record<string, any>} config */
async function start(config) {
  const order = { ...gpt.plan.order.peek(), setting: setting.value, values: values(config) };
  const sweep = await api.post("sweeps", { ...order, pace: pace.value });
  keep(sweep.runs);
  if (order.corpus !== text.peek()?.id) return;
  const made = { [setting.key]: order.setting, "compare.values": order.values.join(",") || null };
  draw(
    sweep.runs.map(({ id }) => id),
    { [sweepId.key]: sweep.id, ...made },
  );
}

/**
 * @param {"pause" | "resume"} command
 * @param {(run: import("./runs.js").Run) => boolean} which
 */
async function steer(command, which) {
  const some = sweepRuns().filter(which);
  keep(await Promise.all(some.map(({ id }) => api.post(`runs/${id}/${command}`))));
}
