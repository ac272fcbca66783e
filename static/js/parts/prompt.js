/** The prompt, which the GPT and Inside tabs share. */

import * as api from "../api.js";
import { settingControl } from "../controls.js";
import { settings } from "../schema.js";
import { gpt } from "../session.js";
import { computed, effect, Signal } from "../signal.js";
import { text } from "../text.js";

const ENGLISH = "When Mary and John went to the store, John gave a drink to";

/** @type {Signal<{id: string, text: string} | null>} */
const written = new Signal(null);

// A model without its text may not know the current text's characters, so it writes its own prompt.
effect(async () => {
  const id = gpt.textless.value?.id;
  if (!id || settings.sample.prompt.value !== null || written.peek()?.id === id) return;
  if (gpt.run.peek().origin === "pretrained") {
    written.value = { id, text: ENGLISH };
    return;
  }
  const { samples } = await api.post(`runs/${id}/sample`, { count: 1, max_tokens: 12 });
  if (id === gpt.textless.peek()?.id) written.value = { id, text: samples[0].text };
});

/** What the user typed, or else something that suits the model. */
export const prompt = computed(() => {
  const id = gpt.textless.value?.id;
  const own = written.value?.id === id ? written.value?.text : "";
  return settings.sample.prompt.value ?? (id ? own : text.value?.prompt) ?? "";
});

export function promptBox() {
  return settingControl(settings.sample.prompt, {
    get: () => prompt.value,
    placeholder: "Type the start of something",
    multiline: () => gpt.run.peek()?.facts.mode === "prose",
  });
}
