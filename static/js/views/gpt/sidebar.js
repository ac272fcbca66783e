/** The GPT's settings. */

import { select, settingControl } from "../../controls.js";
import { fill, h, icon } from "../../dom.js";
import { compact, duration } from "../../format.js";
import { term } from "../../glossary.js";
import { tokenizerControls } from "../../parts/tokenizer.js";
import { transport } from "../../parts/transport.js";
import { preset } from "../../plan.js";
import { headsFit, schema, settings, valuesOf } from "../../schema.js";
import { gpt } from "../../session.js";
import { computed } from "../../signal.js";
import * as state from "../../state.js";

/** @param {import("../../signal.js").When} when */
export function sidebar(when) {
  const control = (key) =>
    settingControl(key, {
      get: () => gpt.setting(key.name),
      set: (value, settled) => gpt.change(fitted(key.name, value), settled),
    });
  const { main, ...others } = Object.groupBy(
    Object.values(settings.gpt),
    (key) => key.setting.group,
  );
  const groups = Object.entries(others).map(([name, keys]) => [h("h2", name), keys.map(control)]);

  const presets = select({
    key: preset.key,
    title: "Preset",
    description: "A set of settings to start from. Choosing one undoes your own changes.",
    options: [
      [null, "Suits this text"],
      ...Object.entries(schema.presets).map(([id, { label }]) => [id, label]),
    ],
    get: () => preset.value,
    set: (id) => gpt.reset({ ...state.without("gpt."), ...barred(), preset: id }),
  });

  const [cost, notes] = [h("p.cost.foot"), h("div.notes")];
  const takeHome = async () => (await import("../export.js")).takeHome(gpt.run.peek());
  const home = h("button", { onclick: takeHome }, icon("save"), "Take it home");
  const about = computed(() => {
    const { weights, estimate, notes = [], origin, weights_step } = gpt.run.value ?? {};
    return { weights, estimate, notes, saved: origin === "imported" || weights_step > 0 };
  });
  when(() => {
    const { weights, estimate, saved } = about.value;
    const untouched = !Object.keys(valuesOf("gpt")).length; // or the preset's words may be untrue
    fill(
      cost,
      weights && [h("b", compact(weights)), " ", term("weights")],
      estimate && `, about ${duration(estimate)} at full speed`,
    );
    fill(
      notes,
      [untouched && schema.presets[preset.value]?.help, ...about.value.notes].map(
        (note) => note && h("p.hint", note),
      ),
    );
    home.hidden = !saved;
  });

  const more = h(
    "details.more",
    h("summary", "More"),
    groups,
    h("h2", "Tokens"),
    tokenizerControls(),
  );
  return h("div.side", transport(gpt, when), presets, main.map(control), more, cost, notes, home);
}

/** The settings that the link bars, by state key, as they stand: a preset must not move them. */
function barred() {
  const keys = Object.values(settings.gpt).filter(({ key }) => state.isBarred(key));
  return Object.fromEntries(keys.map(({ key, name }) => [key, gpt.setting(name)]));
}

/**
 * A change, with whatever else must move for each head to get a whole (and, for rotary positions,
 * even) share of the width.
 * @param {string} name
 * @param {unknown} value
 */
function fitted(name, value) {
  const names = ["n_embd", "n_head", "positions"];
  const config = {
    ...Object.fromEntries(names.map((key) => [key, gpt.setting(key)])),
    [name]: value,
  };
  const other = name === "n_head" ? "n_embd" : "n_head";
  if (!names.includes(name) || headsFit(config) || state.isBarred(`gpt.${other}`))
    return { [name]: value };
  const distance = (stop) => Math.abs(Math.log(stop / config[other]));
  const [nearest] = settings.gpt[other].setting.stops
    .filter((stop) => headsFit({ ...config, [other]: stop }))
    .sort((a, b) => distance(a) - distance(b));
  return { [name]: value, [other]: nearest };
}
