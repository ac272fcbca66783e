/** The leaderboard as a table, for the board and for students. */

import { h } from "../dom.js";
import { compact, fixed } from "../format.js";
import { term } from "../glossary.js";
import { opening } from "./runs.js";

/** @param {any} leaderboard As `GET /api/leaderboard` gives it. */
export function budgetRule({ budget, corpus_name }) {
  return [
    "Lowest ",
    term("held-out"),
    " loss on ",
    h("b", h("bdi", corpus_name)),
    ` with at most ${compact(budget.weights)} `,
    term("weights"),
    ` and ${compact(budget.characters)} characters read.`,
  ];
}

/** @param {any} leaderboard */
export function standings({ entries, baselines }) {
  if (!entries.length) {
    const bar = baselines.counted && ` Counting alone scores ${fixed(baselines.counted, 3)}.`;
    return h("p.empty", "The first GPT to finish within the budget takes the lead.", bar);
  }
  const row = ({ rank, name, you, run, loss, weights }) => {
    const label = h("bdi", name);
    return h(
      you ? "tr.you" : "tr",
      h("td", h("span.number", { class: rank === 1 && "first" }, rank)),
      h("th", { scope: "row" }, run ? h("a", opening({ id: run, kind: "gpt" }), label) : label),
      h("td.n", compact(weights)),
      h("td.n", h("b", fixed(loss, 3))),
    );
  };
  const tip = "Nats per character, on the whole held-out part, as the server computed it.";
  const loss = h("span.term", { tabindex: 0, "data-tip": tip, "aria-description": tip }, "Loss");
  const head = [h("th", "#"), h("th", "Student"), h("th.n", "Weights"), h("th.n", loss)];
  return h("table.standings", h("thead", h("tr", head)), h("tbody", entries.map(row)));
}
