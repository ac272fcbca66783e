/** Sliders, switches and choices. A link can hide or lock any that has a key. */

import { fill, h } from "./dom.js";
import { number } from "./format.js";
import { computed, effect, Signal } from "./signal.js";
import { hidden, locked } from "./state.js";

const CHOICES = {
  char: "Characters",
  bpe: "BPE",
  relu: "ReLU",
  relu2: "ReLU²",
  gelu: "GELU",
  gelu_tanh: "GELU (tanh)",
  adamw: "AdamW",
  muon: "Muon",
  learned: "Learned",
  rotary: "Rotary",
  none: "None",
};

/**
 * @typedef {object} Field
 * @property {string} title
 * @property {string} [description] One sentence, shown on hover and focus.
 * @property {string} [key] Its name in `hide` and `lock`, and its `data-control`.
 * @property {() => any} get Read inside an effect.
 * @property {(value: any, settled: boolean) => unknown} set `settled` is false during a drag.
 */

let made = 0;

/** @type {(value: unknown) => string} A setting's value, as the page writes it. */
export function shown(value) {
  if (typeof value === "boolean") return value ? "on" : "off";
  return typeof value === "number" ? number(value) : (CHOICES[value] ?? String(value));
}

/**
 * The `key`, `get` and `set` of a field that is simply a state key.
 * @param {{key: string, value: any}} key
 */
export function bound(key) {
  const set = (value) => {
    key.value = value;
  };
  return { key: key.key, get: () => key.value, set };
}

/**
 * The control that a declared setting calls for.
 * @param {import("./schema.js").SettingParam} key
 * @param {Partial<Field> & {format?: (n: number) => string}} [own] By default it sets the key.
 */
export function settingControl(key, own = {}) {
  const field = { ...key.setting, ...bound(key), ...own };
  if (field.type === "boolean") return toggle(field);
  if (field.type === "string" && !field.enum) return textBox(field);
  if (field.enum) {
    const options = field.enum.map((value) => [value, shown(value)]);
    return (options.length > 2 ? select : segmented)({ ...field, options });
  }
  return field.stops.length ? slider(field) : numberBox(field);
}

/** @param {Field & {stops: number[], format?: (n: number) => string}} field */
export function slider(field) {
  const { format = shown } = field;
  let stops = field.stops;
  const output = h("span.value", { "aria-hidden": true });
  const input = h("input", { type: "range", min: 0 });
  const show = () => {
    input.ariaValueText = output.textContent = format(stops[input.value]);
    input.style.setProperty("--filled", `${(100 * input.value) / Math.max(1, input.max)}%`);
  };
  const draw = (value) => {
    if (!stops.includes(value)) stops = [...field.stops, value].sort((a, b) => a - b);
    input.max = stops.length - 1;
    input.value = stops.indexOf(value);
    show();
  };
  input.addEventListener("input", () => {
    show();
    field.set(stops[input.value], false);
  });
  return wire("slider", field, input, draw, () => stops[input.value], output);
}

/** @param {Field} field */
export function toggle(field) {
  const input = h("input", { type: "checkbox", role: "switch" });
  const draw = (value) => Object.assign(input, { checked: value });
  return wire("toggle", field, input, draw, () => input.checked);
}

/** @param {Field & {options: [value: any, label: string][]}} field */
export function select(field) {
  const values = field.options.map(([value]) => value);
  const input = h(
    "select",
    field.options.map(([, label]) => h("option", label)),
  );
  const draw = (value) => Object.assign(input, { selectedIndex: values.indexOf(value) });
  return wire("select", field, input, draw, () => values[input.selectedIndex]);
}

/** @param {Field & {options: [value: any, label: string][]}} field All choices in a row. */
export function segmented(field) {
  const name = `choice-${made}`;
  const radios = field.options.map(() => h("input", { type: "radio", name }));
  const labels = field.options.map(([, label], i) => h("label", radios[i], h("span", label)));
  const group = h("fieldset.segments", { "aria-label": field.title }, labels);
  const draw = (value) => {
    for (const [i, radio] of radios.entries()) radio.checked = field.options[i][0] === value;
  };
  const read = () => field.options[radios.findIndex((radio) => radio.checked)][0];
  return wire("segmented", field, group, draw, read);
}

/** @param {Field & {minimum: number, maximum: number}} field A whole number. */
function numberBox(field) {
  const input = h("input", { type: "number", min: field.minimum, max: field.maximum });
  const read = () => Math.min(field.maximum, Math.max(field.minimum, Math.round(input.value)));
  return wire("number", field, input, (value) => Object.assign(input, { value }), read);
}

/** @param {Field & {placeholder?: string, maxLength?: number, multiline?: () => boolean}} field */
export function textBox(field) {
  const { placeholder, maxLength: maxlength = 1000 } = field;
  const plain = { spellcheck: "false", autocomplete: "off", autocapitalize: "off", dir: "auto" };
  const input = h("input", { type: "text", placeholder, maxlength, ...plain });
  // One line cannot hold a line break, so ↵ stands for it, and Enter types it where it may be.
  const read = () => input.value.replaceAll("↵", "\n").toWellFormed();
  const draw = (value) =>
    value === read() || Object.assign(input, { value: value.replaceAll("\n", "↵") });
  input.addEventListener("input", () => field.set(read(), false));
  input.addEventListener("keydown", ({ key, isComposing }) => {
    if (key !== "Enter" || isComposing || !field.multiline?.()) return;
    input.setRangeText("↵", input.selectionStart, input.selectionEnd, "end");
    field.set(read(), false);
  });
  return wire("text", field, input, draw, read);
}

/**
 * Let a link hide or lock something.
 * @param {string} key
 * @param {HTMLElement} element
 * @param {HTMLElement} [input] What to disable, if not the element.
 */
export function restrictable(key, element, input = element) {
  element.dataset.control = key;
  effect(() => {
    element.classList.toggle("hidden-by-link", hidden.value.split(",").includes(key));
    input.disabled = locked.value.split(",").includes(key);
  });
  return element;
}

/**
 * @param {string} kind
 * @param {Field} field
 * @param {HTMLElement} input
 * @param {(value: any) => unknown} draw
 * @param {() => any} read
 * @param {HTMLElement} [output]
 */
function wire(kind, field, input, draw, read, output) {
  const { title, description, key } = field;
  const value = computed(field.get);
  const settled = new Signal(0);
  input.id = `control-${made++}`;
  if (description) input.setAttribute("aria-description", description);
  input.addEventListener("change", async () => {
    try {
      if (read() !== value.peek()) await field.set(read(), true);
    } finally {
      setTimeout(() => settled.value++); // if the change was refused, show what still holds
    }
  });
  effect(() => settled.value >= 0 && value.value !== undefined && draw(value.value));
  const label = h(
    kind === "segmented" ? "span.label" : "label",
    { "data-tip": description },
    title,
  );
  if (kind !== "segmented") label.htmlFor = input.id;
  const element = fill(h(`div.control.${kind}`), label, input, output);
  return key ? restrictable(key, element, input) : element;
}
