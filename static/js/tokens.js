/** How a token is written, and the one that the pointer is on, which is lit in every view. */

import { h } from "./dom.js";
import { effect, Signal } from "./signal.js";

const GLYPHS = { " ": "␣", "\n": "↵", "\t": "⇥" };

/** @type {Signal<string | null>} Any element with `data-token` sets it, and is lit by it. */
export const hovered = new Signal(null);

/** @param {string} token @returns {string} With signs for what would otherwise be invisible. */
export function glyph(token) {
  const code = (c) => `‹${c.codePointAt(0).toString(16).toUpperCase()}›`;
  return token.replace(/[\s\p{C}]/gu, (c) => GLYPHS[c] ?? code(c)).replace(/^\p{M}/u, "◌$&");
}

/**
 * @param {string} token
 * @param {Record<string, any>} [attributes]
 */
export function chip(token, attributes = {}) {
  return h("bdi.token", { "data-token": token, ...attributes }, glyph(token));
}

document.addEventListener("pointerover", ({ target }) => {
  hovered.value = target.closest?.("[data-token]")?.dataset.token ?? null;
});

// A rule, not a class, so that elements drawn later are lit too.
const lit = document.head.appendChild(h("style"));
effect(() => {
  const selector = hovered.value && `[data-token="${CSS.escape(hovered.value)}"]`;
  lit.textContent = selector ? `${selector} { outline: 2px solid var(--lit); }` : "";
});
