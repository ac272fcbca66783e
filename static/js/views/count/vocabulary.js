/** A sentence cut into tokens, and what this many tokens cost as one-hot, table and embedding. */

import * as api from "../../api.js";
import { bound, textBox } from "../../controls.js";
import { fill, h } from "../../dom.js";
import { bytes, counted, number, percent } from "../../format.js";
import { term } from "../../glossary.js";
import { schema, valuesOf } from "../../schema.js";
import { param } from "../../state.js";
import { text } from "../../text.js";
import { chip } from "../../tokens.js";
import { card, showingRefusal } from "../../ui.js";

const WIDTH = schema.settings.gpt.n_embd.default;

const sentence = param("count.sentence", null);

/**
 * @param {import("../../signal.js").Signal<any>} table
 * @param {import("../../signal.js").When} when
 */
export function vocabularyCard(table, when) {
  const typed = () => sentence.value ?? text.value?.excerpt ?? "";
  const [pieces, problem, sizes] = [h("p.pieces"), h("p.problem", { role: "alert" }), h("tbody")];
  const asking = api.latest();

  when(() => {
    if (!text.value) return;
    const [{ id, mode }, body] = [text.value, { ...valuesOf("tokens"), text: typed() }];
    asking(async () => {
      let tokens = [];
      await showingRefusal(problem, async () => {
        if (body.text) ({ tokens } = await api.post(`corpora/${id}/surprise`, body));
      });
      if (mode === "lines") tokens = tokens.slice(1, -1);
      const piece = (token, i) => chip(token, { style: `--piece:var(--series-${i % 5})` });
      const length = [...body.text].length;
      fill(
        pieces,
        tokens.map(piece),
        tokens.length > 0 &&
          h("small", `${counted(length, "character")}, ${counted(tokens.length, "token")}`),
      );
    });
  });
  when(() => {
    if (!table.value) return;
    const { vocab_size: V, distinct_pairs: used } = table.value;
    const row = (what, n, note) =>
      h(
        "tr",
        h("th", { scope: "row" }, what),
        h("td.n", number(n)),
        h("td.n", bytes(4 * n)),
        h("td", note),
      );
    fill(
      sizes,
      row(["One ", term("one-hot"), " token"], V, `${number(V - 1)} of them are zero`),
      row(
        `The ${number(V)} × ${number(V)} table`,
        V * V,
        `${percent(used / V / V)} of its pairs occur`,
      ),
      row(
        ["An ", term("embedding"), ` of width ${WIDTH}`],
        V * WIDTH,
        `${WIDTH} numbers for each token`,
      ),
    );
  });

  const input = textBox({ ...bound(sentence), get: typed, title: "Cut this", maxLength: 500 });
  const head = h(
    "thead",
    h(
      "tr",
      h("th", "With this vocabulary"),
      h("th.n", "Numbers"),
      h("th.n", "Memory"),
      h("th", "Note"),
    ),
  );
  return h(
    "div.below",
    card(
      {
        name: "pieces",
        title: term("token", "Tokens"),
        hint: ["Each colour is one token. Switch Tokens to ", term("BPE"), " for longer pieces."],
      },
      input,
      pieces,
      problem,
    ),
    card(
      {
        name: "one-hot",
        title: "Isn’t one-hot wasteful with 10,000 tokens?",
        hint: "It would be, but a GPT never builds it: one-hot × a matrix just picks a row, so it looks the row up. The real waste is a table of pairs, which grows with the square.",
      },
      h("table", head, sizes),
    ),
  );
}
