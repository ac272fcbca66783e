/** The card in which someone gives a code, on the join page and in front of the board. */

import { h } from "../dom.js";
import { showingRefusal } from "../ui.js";

/**
 * @param {string} label
 * @param {HTMLElement} input
 * @param {import("../dom.js").Child} [hint]
 */
export function field(label, input, hint) {
  return h("label.field", h("b", label), input, hint && h("small", hint));
}

/**
 * A form whose refusal is shown inside it, with the focus on the input at fault.
 * @param {string} action Its button's label.
 * @param {() => Promise<unknown>} send
 * @param {...import("../dom.js").Child} fields
 * @returns {HTMLFormElement}
 */
export function form(action, send, ...fields) {
  const problem = h("p.problem", { role: "alert" });
  let sending = false;
  const onsubmit = async (event) => {
    event.preventDefault();
    if (sending) return;
    sending = true;
    const blame = (error) => {
      element.elements[error.field]?.focus();
      throw error;
    };
    await showingRefusal(problem, () => send().catch(blame)).finally(() => {
      sending = false;
    });
  };
  const buttons = h("div.buttons", h("button.primary", action));
  const element = h("form.stack", { onsubmit }, fields, problem, buttons);
  return element;
}

/** @type {(title: string, ...body: import("../dom.js").Child[]) => HTMLElement} */
export function entrance(title, ...body) {
  const logo = h("img", { src: "static/icon.svg", alt: "", width: 28, height: 28 });
  return h("main.entrance", h("p.brand", logo, "LM Playground"), h("h1", title), body);
}

/**
 * Take a secret out of the address, so that it stays neither on a projector nor in the history.
 * @param {string} key
 * @returns {string | null}
 */
export function takeFromLink(key) {
  const keys = new URLSearchParams(location.hash.slice(1));
  const secret = keys.get(key);
  keys.delete(key);
  if (secret) history.replaceState(null, "", location.pathname + (keys.size ? `#${keys}` : ""));
  return secret;
}
