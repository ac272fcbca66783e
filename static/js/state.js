/** All that a link restores, kept in the URL's hash: `#tab=gpt&text=names&gpt.n_layer=4`. */

import { beginning } from "./format.js";
import { notify } from "./notice.js";
import { Signal } from "./signal.js";

const WRITE_DELAY = 60; // ms: browsers throttle a page that writes its URL at a slider's pace

/** @type {Map<string, Signal<string | null>>} */
const cells = new Map();
/** @type {Map<string, (raw: string) => unknown>} By key. A parser returns undefined for nonsense. */
const parsers = new Map();
/** @type {string[]} */
let ignored = [];
let lastEntry = "";
let newEntry = false;
let timer = 0;

/** Comma-separated keys. */
export const hidden = param("hide", "");
export const locked = param("lock", "");

/** @type {(key: string) => boolean} Whether the link hides or locks a control. */
export const isBarred = (key) =>
  [hidden, locked].some((keys) => keys.value.split(",").includes(key));

/**
 * Declare a key. Its `value` reads and writes the URL, and effects follow it like a signal's.
 * @template {string | number | boolean | null} T
 * @param {string} key
 * @param {T} fallback The value while the key is absent. It gives the type too; null means text.
 * @param {T[] | ((raw: string) => T | undefined)} [valid] The choices, or a parser.
 * @returns {{key: string, value: T}}
 */
export function param(key, fallback, valid) {
  const parse = typeof valid === "function" ? valid : (raw) => parseLike(fallback, raw, valid);
  parsers.set(key, parse);
  check(key);
  return {
    key,
    get value() {
      const raw = cell(key).value;
      return (raw === null ? undefined : parse(raw)) ?? fallback;
    },
    set value(value) {
      set({ [key]: value === fallback ? null : value });
    },
  };
}

/** @type {(text: string) => number | undefined} A parser for `param`: 0, 1, 2 and so on. */
export const whole = (text) => (/^\d{1,6}$/.test(text) ? Number(text) : undefined);

/** @type {(key: string) => string | null} A key as it stands in the URL. */
export const raw = (key) => cell(key).value;

/**
 * Set several keys at once; null removes one. Back returns to before it, unless the change was
 * not the user's own (`replace`) or only goes on with the last one, as a dragged slider does.
 * @param {Record<string, unknown>} values
 * @param {{replace?: boolean}} [options]
 */
export function set(values, { replace = false } = {}) {
  const changed = Object.keys(values).filter((key) => {
    const [before, value] = [cell(key).peek(), values[key] == null ? null : String(values[key])];
    cell(key).value = value;
    return value !== before;
  });
  if (!changed.length) return;
  if (!replace) {
    newEntry ||= changed[0] !== lastEntry || ["tab", "text"].includes(changed[0]);
    [lastEntry] = changed;
  }
  timer ||= setTimeout(write, WRITE_DELAY);
}

/**
 * @param {...string} prefixes
 * @returns {Record<string, null>} What `set` takes to remove every key that begins with one,
 *   unless the link bars it.
 */
export function without(...prefixes) {
  const goes = ([key]) => prefixes.some((p) => key.startsWith(p)) && !isBarred(key);
  return Object.fromEntries(Object.entries(blank()).filter(goes));
}

/** @returns {Record<string, null>} What `set` takes to remove every key, barred ones included. */
export function blank() {
  return Object.fromEntries([...cells.keys()].map((key) => [key, null]));
}

/** @param {Record<string, unknown>} [changes] @returns {string} This page's URL, with changes. */
export function link(changes = {}) {
  const now = Object.fromEntries([...cells].map(([key, signal]) => [key, signal.peek()]));
  const pairs = Object.entries({ ...now, ...changes }).filter(([, value]) => value != null);
  const hash = String(new URLSearchParams(pairs)).replaceAll("%2C", ",");
  return `${location.origin}${location.pathname}#${hash}`;
}

/**
 * Remove a key that cannot be used, and say so.
 * @param {string} key
 * @param {string} [reason]
 */
export function ignore(key, reason) {
  const value = cell(key).peek() ?? "";
  if (!ignored.length) {
    setTimeout(() => {
      notify(`Ignored in this link: ${ignored.slice(0, 8).join("; ")}.`, Infinity);
      ignored = [];
    }, 100);
  }
  ignored.push(
    beginning(`${key}=${value}`, 60) + (reason ? ` (${reason.replace(/\.$/, "")})` : ""),
  );
  set({ [key]: null }, { replace: true });
}

/** @param {string[]} later Prefixes of keys that views will declare when they load. */
export function ignoreUnknown(later) {
  for (const [key, signal] of cells) {
    const known = parsers.has(key) || later.some((prefix) => key.startsWith(prefix));
    if (!known && signal.peek() !== null) ignore(key, "no such setting");
  }
}

/** @param {string} key */
function cell(key) {
  if (!cells.has(key)) cells.set(key, new Signal(null));
  return cells.get(key);
}

/** @param {string} key */
function check(key) {
  const value = cell(key).peek();
  if (value !== null && parsers.has(key) && parsers.get(key)(value) === undefined) ignore(key);
}

/**
 * @param {unknown} example
 * @param {string} text
 * @param {unknown[]} [choices]
 */
function parseLike(example, text, choices) {
  if (choices) return choices.find((choice) => String(choice) === text);
  if (typeof example === "boolean") return parseLike(example, text, [true, false]);
  if (typeof example !== "number") return text;
  return text.trim() && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

function write() {
  history[newEntry ? "pushState" : "replaceState"](null, "", link());
  [newEntry, timer] = [false, 0];
}

function read() {
  clearTimeout(timer);
  [newEntry, timer, lastEntry] = [false, 0, ""];
  const given = new URLSearchParams(location.hash.slice(1));
  for (const key of new Set([...cells.keys(), ...given.keys()])) {
    cell(key).value = given.get(key);
    check(key);
  }
}

addEventListener("popstate", read);
read();
