/** The text that every tab is about, and the prompt that goes with it. */

import * as api from "./api.js";
import { settings } from "./schema.js";
import { computed, effect, Signal } from "./signal.js";
import * as state from "./state.js";

export const textId = state.param("text", "names", (raw) =>
  /^[\w-]+$/.test(raw) ? raw : undefined,
);

/** @type {Signal<any>} What `GET /api/corpora/ID` said of it; null while that is not known. */
export const text = new Signal(null);

/** What to call a token here. */
export const unit = computed(() => {
  if (settings.tokens.tokenizer.value === "bpe") return "token";
  return text.value?.mode === "lines" && !text.value.task ? "letter" : "character";
});

/**
 * @param {string | null} id
 * @param {{keepViews?: boolean}} [options] Keep what a link says of how to look at its run.
 * @returns {Record<string, unknown>} What `state.set` takes to go to a text, with its defaults.
 */
export function freshText(id, { keepViews = false } = {}) {
  const models = ["run.", "preset", "gpt.", "bigram.", "count."];
  const views = ["sample.prompt", "learn.", "inside.", "compare."];
  return { text: id, ...state.without(...models, ...(keepViews ? [] : views)) };
}

/** @type {(name: string, value: unknown) => void} Other tokens need other models. */
export function changeTokens(name, value) {
  state.set({ [`tokens.${name}`]: value, ...state.without("run.", "count.cell", "learn.") });
}

/** @param {string} id */
async function load(id) {
  try {
    const record = await api.get(`corpora/${id}`);
    if (id === textId.value) text.value = record;
  } catch (error) {
    if (![404, 409].includes(error.status)) throw error;
    if (id === textId.value) state.ignore("text", error.message);
  }
}

effect(() => {
  if (text.peek()?.id === textId.value || !api.online.value) return;
  text.value = null;
  load(textId.value);
});
