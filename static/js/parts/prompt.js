/** The prompt, which the GPT and Inside tabs share. */

import { settingControl } from "../controls.js";
import { settings } from "../schema.js";
import { gpt } from "../session.js";
import { prompt } from "../text.js";

export function promptBox() {
  return settingControl(settings.sample.prompt, {
    get: () => prompt.value,
    placeholder: "Type the start of something",
    multiline: () => gpt.run.peek()?.facts.mode === "prose",
  });
}
