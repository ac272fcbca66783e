/** The server's settings, presets and limits, and a state key for each setting. */

import * as api from "./api.js";
import { param } from "./state.js";

/**
 * @typedef {object} Setting As JSON Schema, with the page's additions.
 * @property {string} title
 * @property {string} description
 * @property {string} type
 * @property {string} group
 * @property {number[]} stops
 * @property {boolean} live
 * @property {string[]} [enum]
 * @property {any} [default]
 */
/** @typedef {{key: string, name: string, setting: Setting, value: any}} SettingParam */

export const schema = await api.get("schema");

/** @type {(setting: Setting) => boolean} Tokens are shared by all models, so are kept apart. */
const isTokens = (setting) => setting.group === "Tokens";

/**
 * `settings.gpt.n_layer.value`. A run's setting is null unless it overrides the preset; the
 * others fall back on their defaults, except the prompt, whose default is the text's.
 * @type {Record<"gpt" | "bigram" | "tokens" | "count" | "sample", Record<string, SettingParam>>}
 */
export const settings = {
  gpt: declare("gpt", schema.settings.gpt, () => null),
  bigram: declare("bigram", schema.settings.bigram, () => null),
  tokens: declare("tokens", schema.settings.tokens, (setting) => setting.default),
  count: declare("count", schema.settings.count, (setting) => setting.default),
  sample: declare("sample", schema.settings.sample, (s) =>
    s.type === "string" ? null : s.default,
  ),
};

/** Whether each head gets a whole (and, for rotary positions, even) share of the width. */
export const headsFit = ({ n_embd, n_head, positions }) =>
  n_embd % (n_head * (positions === "rotary" ? 2 : 1)) === 0;

/** @param {keyof typeof settings} group @returns {Record<string, any>} Its values that are set. */
export function valuesOf(group) {
  const pairs = Object.values(settings[group]).map(({ name, value }) => [name, value]);
  return Object.fromEntries(pairs.filter(([, value]) => value !== null));
}

/**
 * @param {string} group
 * @param {Record<string, any>} properties
 * @param {(setting: Setting) => unknown} fallback
 */
function declare(group, properties, fallback) {
  const declared = {};
  for (const [name, property] of Object.entries(properties)) {
    const setting = { ...property.anyOf?.[0], ...property };
    if (isTokens(setting) !== (group === "tokens")) continue;
    const key = param(`${group}.${name}`, fallback(setting), (raw) => parse(setting, raw));
    declared[name] = Object.assign(key, { name, setting });
  }
  return declared;
}

/**
 * @param {Record<string, any>} setting
 * @param {string} raw
 */
export function parse(setting, raw) {
  if (setting.enum) return setting.enum.includes(raw) ? raw : undefined;
  if (setting.type === "string") return raw.length > setting.maxLength ? undefined : raw;
  if (setting.type === "boolean") return [true, false].find((value) => String(value) === raw);
  const n = Number(raw);
  const whole = setting.type === "integer" ? Number.isInteger(n) : Number.isFinite(n);
  const outside = n < setting.minimum || n <= setting.exclusiveMinimum || n > setting.maximum;
  return raw.trim() && whole && !outside ? n : undefined;
}
