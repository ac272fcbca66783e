/** How surprised the table is by each token of a typed word. */

import * as api from "../../api.js";
import { bound, textBox } from "../../controls.js";
import { fill, h } from "../../dom.js";
import { counted, fixed, percent } from "../../format.js";
import { term } from "../../glossary.js";
import { sequential, tint } from "../../plots/colors.js";
import { valuesOf } from "../../schema.js";
import { Signal } from "../../signal.js";
import { param } from "../../state.js";
import { text } from "../../text.js";
import { chip, glyph } from "../../tokens.js";
import { card, showingRefusal } from "../../ui.js";

const VERY = 7; // nats that get the darkest colour

const word = param("count.word", null);

/** @param {import("../../signal.js").When} when */
export function surpriseCard(when) {
  /** @type {Signal<any>} */
  const scored = new Signal(null);
  const typed = () => word.value ?? [...(text.value?.excerpt ?? "")].slice(0, 13).join("");
  const [tiles, total] = [
    h("div.surprises", { tabindex: 0, role: "group", "aria-label": "Each token's surprise" }),
    h("p.hint"),
  ];
  const problem = h("p.problem", { role: "alert" });
  const asking = api.latest();

  when(() => {
    if (!text.value) return;
    const [{ id }, body] = [
      text.value,
      { ...valuesOf("tokens"), ...valuesOf("count"), text: typed() },
    ];
    asking(async () => {
      let answer = null;
      await showingRefusal(problem, async () => {
        answer = body.text && (await api.post(`corpora/${id}/surprise`, body));
      });
      scored.value = answer;
    });
  });
  when(() => {
    const { pairs = [], loss } = scored.value || {};
    const unseen = pairs.find(({ surprise }) => surprise === null);
    fill(tiles, pairs.map(tile));
    if (unseen)
      fill(
        total,
        `“${glyph(unseen.tokens.join(""))}” was never counted, so its surprise is infinite.`,
      );
    else
      fill(
        total,
        pairs.length > 0 && [
          "The mean, ",
          h("b", fixed(loss)),
          ", is the ",
          term("loss"),
          " on what you typed.",
        ],
      );
  });

  const input = textBox({ ...bound(word), get: typed, title: "Type a word", maxLength: 200 });
  return card(
    { name: "surprise", title: term("surprise", "Surprise"), actions: input },
    tiles,
    total,
    problem,
  );
}

/** @param {{tokens: string[], count: number, p: number, surprise: ?number}} pair */
function tile({ tokens, count, p, surprise }) {
  const tip = `After “${glyph(tokens[0])}”: ${counted(count, "time")}, p = ${percent(p)}, −ln p = ${fixed(surprise)}`;
  const look =
    surprise === null ? { class: "infinite" } : { style: tint(sequential(surprise / VERY)) };
  return h(
    "span.surprise",
    { "data-tip": tip },
    chip(tokens[1]),
    h("small", look, fixed(surprise, 1)),
  );
}
