/** The page's furniture: cards, buttons, menus and dialogs. */

import { fill, h, icon } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * @param {{name: string, title: Child, hint?: Child, actions?: Child}} head `name` becomes its
 *   `data-card`, for styles, lessons and tests. `hint` is one line on how to read it.
 * @param {...Child} body
 */
export function card({ name, title, hint, actions }, ...body) {
  const head = h("header", h("h2", title), actions && h("div.actions", actions));
  return h("section.card", { "data-card": name }, head, hint && h("p.hint", hint), body);
}

/**
 * @param {Parameters<typeof icon>[0]} name
 * @param {string} label
 * @param {() => unknown} onclick
 */
export function iconButton(name, label, onclick) {
  const attributes = { type: "button", "aria-label": label, "data-tip": label, onclick };
  return h("button.quiet", attributes, icon(name));
}

/**
 * A button that drops down a few commands.
 * @param {Parameters<typeof icon>[0]} name
 * @param {string} label
 * @param {Record<string, () => unknown>} commands By their labels.
 */
export function menu(name, label, commands) {
  const items = Object.entries(commands).map(([text, onclick]) => h("button", { onclick }, text));
  const list = h("div.menu", { popover: true, onclick: () => list.hidePopover() }, items);
  const button = iconButton(name, label, () => {
    const { right, bottom } = button.getBoundingClientRect();
    list.style.inset = `${bottom + 4}px ${document.body.clientWidth - right}px auto auto`;
  });
  button.popoverTargetElement = list;
  return h("span", button, list);
}

/**
 * Open a modal dialog. It is removed when it closes.
 * @param {{name: string, title: Child}} head `name` becomes its `data-dialog`.
 * @param {...Child} body
 * @returns {HTMLDialogElement}
 */
export function dialog({ name, title }, ...body) {
  const id = `dialog-${name}`;
  const close = h(
    "button.quiet",
    { "aria-label": "Close", onclick: () => box.close() },
    icon("close"),
  );
  const box = h(
    "dialog",
    { "data-dialog": name, "aria-labelledby": id, closedby: "any", onclose: () => box.remove() },
    h("header", h("h2", { id }, title), close),
    h("div.body", body),
  );
  document.body.appendChild(box).showModal();
  return box;
}

/**
 * Ask before doing something. A refusal is shown in the dialog, which stays open.
 * @param {{title: string, action: string, message?: Child, value?: string, danger?: boolean}} ask
 *   With a `value`, there is a line of text to edit.
 * @param {(value: string) => Promise<unknown>} act
 */
export function confirmThen({ title, action, message, value, danger }, act) {
  const attributes = {
    value,
    required: true,
    maxlength: 120,
    autofocus: true,
    "aria-label": title,
  };
  const input = value === undefined ? null : h("input", { type: "text", ...attributes });
  const problem = h("p.problem", { role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    if (await showingRefusal(problem, () => act(input?.value))) box.close();
  };
  const cancel = h("button", { type: "button", onclick: () => box.close() }, "Cancel");
  const buttons = h("div.buttons", cancel, h(danger ? "button.danger" : "button.primary", action));
  const form = h("form.stack", { onsubmit }, message && h("p", message), input, problem, buttons);
  const box = dialog({ name: "confirm", title }, form);
  input?.select();
}

/**
 * Do `work`. If the server refuses it, write the reason into `place` instead of a notice.
 * @param {HTMLElement} place
 * @param {() => Promise<unknown>} work
 * @returns {Promise<boolean>} Whether it went through.
 */
export async function showingRefusal(place, work) {
  try {
    await work();
    fill(place);
    return true;
  } catch (error) {
    if (!error.status) throw error;
    fill(place, error.message);
    return false;
  }
}

/**
 * Save to the user's computer.
 * @param {string | Blob} source A URL or the content.
 * @param {string} [name] By default, the server's.
 */
export function download(source, name = "") {
  const href = source instanceof Blob ? URL.createObjectURL(source) : source;
  h("a", { href, download: name }).click();
  if (source instanceof Blob) setTimeout(() => URL.revokeObjectURL(href), 10_000);
}
