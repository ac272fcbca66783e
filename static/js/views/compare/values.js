/** Which setting a sweep varies, and over which values. */

import { restrictable, shown } from "../../controls.js";
import { fill, h } from "../../dom.js";
import { notify } from "../../notice.js";
import { headsFit, parse, settings } from "../../schema.js";
import { computed } from "../../signal.js";
import * as state from "../../state.js";

/** @typedef {Record<string, any>} Config */

const MOST = 6;
const SUGGESTED = 4;
const RATES = [0.001, 0.005, 0.02, 0.1, 0.3]; // from crawling to thrashing
const TRICKS = ["positions", "qk_norm", "activation", "zero_init", "bias", "optimizer"];

const all = Object.values({ ...settings.gpt, ...settings.tokens });
/** @type {(key: import("../../schema.js").SettingParam) => number} */
const rank = ({ name, setting }) => (setting.group === "main" ? 0 : name === "seed" ? 1 : 2);
/** @type {Record<string, import("../../schema.js").SettingParam>} */
export const SWEEPABLE = Object.fromEntries(
  all.sort((a, b) => rank(a) - rank(b)).map((key) => [key.name, key]),
);

export const setting = state.param("compare.setting", "learning_rate", [
  ...Object.keys(SWEEPABLE),
  "tricks",
]);
const listed = state.param("compare.values", null);

/**
 * @param {Config | undefined} config The other settings.
 * @returns {any[]} Those in the URL, or else some that suit the setting.
 */
export function values(config) {
  if (setting.value === "tricks" || !config) return [];
  if (listed.value !== null) return parsed().filter((value) => value !== undefined);
  if (setting.value === "learning_rate") return RATES;
  const usable = choices(config);
  if (usable.length <= SUGGESTED + 1) return usable;
  const at = usable.findLastIndex((value) => value <= config[setting.value]);
  const stride = usable.length >= 2 * SUGGESTED ? 2 : 1;
  const start = Math.min(at - 2 * stride, usable.length - 1 - (SUGGESTED - 1) * stride);
  return Array.from({ length: SUGGESTED }, (_, i) => usable[Math.max(0, start) + i * stride]);
}

/**
 * A box to tick for each value, and one to type another.
 * @param {import("../../signal.js").When} when
 * @param {import("../../signal.js").Signal<Config | undefined>} config
 */
export function valueChips(when, config) {
  const [list, about] = [h("div.chips"), h("p.hint")];
  const group = h("fieldset.values", { "aria-label": `Values: up to ${MOST}` }, about, list);
  const picked = computed(() => values(config.value));
  const offered = computed(() => {
    const usable = setting.value !== "tricks" && config.value ? choices(config.value) : [];
    return [setting.value, ordered([...usable, ...picked.value])];
  });
  const pick = (value, on) => {
    const others = picked.peek().filter((other) => other !== value);
    listed.value = ordered(on ? [...others, value] : others).join(",");
  };

  when(() => {
    if (setting.value === "tricks" || listed.value === null) return;
    const given = parsed();
    const usable = [...new Set(given)].filter((value) => value !== undefined).slice(0, MOST);
    if (usable.length === given.length) return;
    state.ignore(listed.key, `kept ${usable.length} of its ${given.length} values`);
    if (usable.length) state.set({ [listed.key]: usable.join(",") }, { replace: true });
  });
  const offer = ([name, some]) => {
    const chip = (value) => {
      const onchange = ({ target }) => pick(value, target.checked);
      const box = h("input", { type: "checkbox", value: String(value), onchange });
      return h("label", box, shown(value));
    };
    const focused = list.contains(document.activeElement);
    const other = typeof some[0] === "number" && otherValue((value) => pick(value, true));
    fill(list, some.map(chip), other);
    fill(about, SWEEPABLE[name]?.setting.description ?? aboutTricks());
    if (focused && other) other.focus();
  };
  let onOffer = null;
  when(() => {
    if (onOffer !== offered.value) offer(offered.value);
    onOffer = offered.value;
    const ticked = picked.value.map(String);
    for (const input of list.querySelectorAll("input")) {
      input.checked = ticked.includes(input.value);
      input.disabled = ticked.length >= MOST && !input.checked;
    }
  });
  return restrictable(listed.key, group);
}

function aboutTricks() {
  const explained = (name) => {
    const { title, description: tip } = SWEEPABLE[name].setting;
    return h("span.term", { tabindex: 0, "data-tip": tip, "aria-description": tip }, title);
  };
  return [
    "The first run is the textbook GPT. Each of the others changes one more of these: ",
    TRICKS.map((name, i) => [i ? ", " : "", explained(name)]),
    ". Sweep Seed too, to see how large a gap luck can make.",
  ];
}

/** @param {(value: number) => void} add */
function otherValue(add) {
  const onchange = ({ target }) => {
    const declared = SWEEPABLE[setting.value].setting;
    const value = parse(declared, target.value);
    const low = declared.minimum ?? `above ${declared.exclusiveMinimum}`;
    const kind = declared.type === "integer" ? "a whole number" : "a number";
    if (value !== undefined) add(value);
    else notify(`${declared.title} must be ${kind} from ${low} to ${shown(declared.maximum)}.`);
    target.value = "";
  };
  const label = "Another value";
  return h("input", {
    type: "number",
    step: "any",
    placeholder: "other",
    "aria-label": label,
    onchange,
  });
}

/** @returns {any[]} The URL's values, with undefined for each that the setting cannot take. */
function parsed() {
  const words = listed.value.split(",").filter((word) => word.trim());
  return words.map((word) => parse(SWEEPABLE[setting.value].setting, word.trim()));
}

/** @param {Config} config @returns {any[]} The setting's usual values, where they fit the rest. */
function choices(config) {
  const { name, setting: declared } = SWEEPABLE[setting.value];
  if (declared.type === "boolean") return [false, true];
  const usual = declared.enum ?? (name === "seed" ? [1, 2, 3, 4, 5, 6] : declared.stops);
  return usual.filter((value) => headsFit({ ...config, [name]: value }));
}

/** @param {any[]} some */
function ordered(some) {
  return [...new Set(some)].sort((a, b) => a - b || 0);
}
