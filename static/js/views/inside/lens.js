/** The logit lens: what the model would guess if it stopped early. */

import { fill, h } from "../../dom.js";
import { percent } from "../../format.js";
import { bars } from "../../parts/bars.js";
import { sequential, tint } from "../../plots/colors.js";
import { chip, glyph } from "../../tokens.js";
import { card } from "../../ui.js";
import { ask, position, tokenLook } from "./look.js";
import { scroller } from "./pictures.js";

/** @type {(stop: number) => string} */
const stopName = (stop) =>
  stop ? `${stop % 2 ? "attention" : "feed-forward"} ${Math.ceil(stop / 2)}` : "embedding";

/** @param {import("../../signal.js").When} when */
export function lensView(when) {
  const lens = ask(when, "inside/lens", () => tokenLook.value);
  const [table, list, title] = [
    scroller("Each layer’s guess"),
    scroller("The followed token’s guesses"),
    h("span"),
  ];
  when(() => fill(table, lens.value && grid(lens.value)));
  when(() => {
    const { tokens, position: at, columns, guesses = [] } = lens.value ?? {};
    const stop = (row, n) => [
      h("h3", `After ${stopName(n)}`),
      bars(row[columns.indexOf(at)].slice(0, 3)),
    ];
    fill(title, tokens ? `What follows “${glyph(tokens[at])}”?` : "What follows?");
    fill(list, guesses.map(stop));
  });
  const hint =
    "The stream is read out early, through the final norm and the logits (the “logit lens”). Read a column downwards to see a guess take shape: a stronger colour is surer, and ✓ is what really comes next.";
  return [
    card({ name: "lens", title: "What each layer would guess", hint }, table),
    card({ name: "lens-token", title, hint: "The three likeliest, at each depth." }, list),
  ];
}

/** @param {any} answer */
function grid({ tokens, ids, columns, guesses, position: followed }) {
  const cell = ([best, ...others], n) => {
    const at = columns[n];
    const onclick = () => {
      position.value = at;
    };
    const tip = [best, ...others]
      .map(({ token, p }) => `“${glyph(token)}” ${percent(p)}`)
      .join(", ");
    return h(
      "td",
      { style: tint(sequential(best.p)), "data-tip": tip, onclick },
      h("bdi", glyph(best.token)),
      h("span", percent(best.p), best.id === ids[at + 1] && " ✓"),
    );
  };
  const top = (at) =>
    h("th", { scope: "col" }, chip(tokens[at], { class: at === followed && "followed" }));
  const truth = (at) => h("td", at + 1 < tokens.length ? chip(tokens[at + 1]) : "?");
  const row = (cells, stop) =>
    h(
      "tr",
      h(
        "th",
        { scope: "row" },
        stop ? "+ " : "",
        stopName(stop),
        stop === guesses.length - 1 && h("b", "its real guess"),
      ),
      cells.map(cell),
    );
  return h(
    guesses.length > 9 ? "table.lens.deep" : "table.lens",
    { style: `--columns:${columns.length};--rows:${guesses.length}` },
    h("thead", h("tr", h("th", { scope: "col" }, "having read"), columns.map(top))),
    h("tbody", guesses.map(row)),
    h("tfoot", h("tr", h("th", { scope: "row" }, "really next"), columns.map(truth))),
  );
}
