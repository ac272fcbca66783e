/** The likeliest next tokens as bars. */

import { h } from "../dom.js";
import { percent } from "../format.js";
import { chip } from "../tokens.js";

/**
 * @param {{token: string, p: number, raw?: number}[]} tokens `raw` is marked as a tick: the
 *   probability before temperature, top-k and top-p.
 */
export function bars(tokens) {
  const row = ({ token, p, raw = p }) =>
    h(
      "li",
      { class: !p && "cut" },
      chip(token),
      h(
        "span.track",
        h("i", { style: `width:${100 * p}%` }),
        Math.abs(raw - p) > 1e-4 && h("b", { style: `left:${100 * raw}%` }),
      ),
      h("span.value", percent(p)),
    );
  return h("ol.bars", tokens.map(row));
}
