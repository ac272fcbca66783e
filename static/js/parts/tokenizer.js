/** The choice between characters and subword pieces, which holds for every model. */

import { settingControl } from "../controls.js";
import { settings } from "../schema.js";
import { effect } from "../signal.js";
import { changeTokens } from "../text.js";

export function tokenizerControls() {
  const { tokenizer, bpe_vocab } = settings.tokens;
  const [kind, size] = [tokenizer, bpe_vocab].map((key) =>
    settingControl(key, { set: (value, settled) => settled && changeTokens(key.name, value) }),
  );
  effect(() => {
    size.hidden = tokenizer.value !== "bpe";
  });
  return [kind, size];
}
