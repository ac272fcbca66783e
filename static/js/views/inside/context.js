/** Where context helps: a text coloured by surprise, for the GPT and for the counted bigram. */

import { fill, h } from "../../dom.js";
import { ending, fixed, percent } from "../../format.js";
import { term } from "../../glossary.js";
import { sequential, tint } from "../../plots/colors.js";
import { Signal } from "../../signal.js";
import { param } from "../../state.js";
import { chip, glyph } from "../../tokens.js";
import { card } from "../../ui.js";
import { ask, look, model } from "./look.js";
import { cheating, mean, range, scroller } from "./pictures.js";

/** @typedef {import("../../signal.js").When} When */
/** @typedef {import("../../signal.js").Signal<any>} Answer */

const VERY = 7; // nats that get the strongest colour
const GAINS = 6;

const typed = param("inside.text", null);

/** @param {When} when */
export function contextView(when) {
  const refusal = new Signal(null);
  const text = () => typed.value ?? (model.value?.facts.val_tokens ? "" : look.value.prompt);
  const scored = ask(when, "inside/surprise", () => ({ ...look.value, prompt: text() }), refusal);
  const oninput = () => {
    typed.value = box.value.toWellFormed();
  };
  const plain = { spellcheck: "false", autocapitalize: "off", dir: "auto" };
  const box = h("textarea", { "aria-label": "Text to score", maxlength: 2000, oninput, ...plain });
  const [problem, hint] = [h("p.problem", { role: "alert" }), h("span")];
  when(() => {
    const value = typed.value ?? scored.value?.text ?? "";
    if (box.value !== value) box.value = value;
    const held = !text() && model.value.facts.val_tokens > 0;
    fill(
      hint,
      held ? ["This is ", term("held-out"), " text. "] : "",
      model.value.facts.mode === "lines"
        ? "Type your own, one item to a line."
        : "Type or paste your own.",
    );
  });
  when(() => fill(problem, refusal.value));

  const gains = h("ol.gains");
  const legend = h(
    "p.hint.surprise-legend",
    term("surprise", "Surprise"),
    ": 0",
    h("i"),
    `${VERY} nats`,
  );
  const helped = h(
    "div.stack",
    h("h3", "Where it helped most"),
    h("p.hint", "The token’s probability: bigram → GPT."),
    gains,
  );
  when(() => {
    fill(gains, scored.value?.bigram && bestGains(scored.value));
    helped.hidden = !gains.firstChild;
  });
  return [
    card(
      { name: "context-text", title: "Where context helps", hint },
      box,
      problem,
      legend,
      helped,
    ),
    readerCard(when, scored, "gpt", "GPT", "It sees every earlier token in its context."),
    readerCard(when, scored, "bigram", "Counted bigram", "It sees only the token just before."),
  ];
}

/**
 * @param {When} when
 * @param {Answer} scored
 * @param {string} name
 * @param {string} title
 * @param {string} hint
 */
function readerCard(when, scored, name, title, hint) {
  const [passage, total] = [scroller(`${title}: each token’s surprise`), h("span.total")];
  when(() => {
    const { tokens, ids, [name]: surprises } = scored.value ?? {};
    fill(
      total,
      surprises && [
        term("loss"),
        " ",
        h("b.stat", fixed(mean(surprises))),
        " ",
        name === "gpt" && cheating(model.value),
      ],
    );
    if (!surprises)
      return fill(
        passage,
        tokens && h("p.empty", "This model came without its text, so there is nothing to count."),
      );
    const list = model.value.facts.mode === "lines";
    const piece = (nats, n) => {
      const token = tokens[n + 1];
      const tip = `“${glyph(token)}” had a probability of ${percent(Math.exp(-nats))}: a surprise of ${fixed(nats)}.`;
      const shown = h(
        "span",
        {
          style: tint(sequential(nats / VERY)),
          "data-tip": tip,
          "data-token": token,
          class: token.length > 1 && "piece",
        },
        token.replaceAll("\n", "↵"),
      );
      return [shown, (list ? ids[n + 1] === 0 : token.includes("\n")) && h("br")];
    };
    fill(
      passage,
      h(
        "p.surprised",
        { dir: "auto", class: list && tokens.length < 250 && "large" },
        !list && tokens[0],
        surprises.map(piece),
      ),
    );
  });
  return card({ name: `surprise-${name}`, title, hint, actions: total }, passage);
}

/** @param {any} answer */
function bestGains({ tokens, ids, gpt, bigram }) {
  const gain = (n) => bigram[n] - gpt[n];
  const list = model.value.facts.mode === "lines";
  const line = (n) => {
    const start = Math.max(0, n - 7, list ? ids.lastIndexOf(0, n) : 0);
    const [was, now] = [bigram[n], gpt[n]].map((nats) => percent(Math.exp(-nats)));
    const before = ending(glyph(tokens.slice(start, n + 1).join("")), 12);
    return h("li", h("bdi", before, chip(tokens[n + 1])), h("span", `${was} → `, h("b", now)));
  };
  return range(gpt.length)
    .filter((n) => gain(n) > 0.1)
    .sort((a, b) => gain(b) - gain(a))
    .slice(0, GAINS)
    .map(line);
}
