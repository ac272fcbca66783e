/** One cell of attention, from its two vectors to what it hands over. */

import { fill, h } from "../../dom.js";
import { percent } from "../../format.js";
import { term } from "../../glossary.js";
import { chip } from "../../tokens.js";
import { card } from "../../ui.js";
import { figure, profile, reach, scroller } from "./pictures.js";

/**
 * @param {import("../../signal.js").When} when
 * @param {import("../../signal.js").Signal<any>} head With each tensor as a list of rows.
 * @param {import("../../signal.js").Signal<[number, number] | null>} cell
 */
export function arithmeticCard(when, head, cell) {
  const body = scroller("The arithmetic of one cell");
  when(() => {
    const [i, j] = cell.value ?? [];
    fill(body, head.value?.weights[i]?.[j] !== undefined && steps(head.value, i, j));
  });
  const hint = "Point at any cell of the table.";
  return card({ name: "arithmetic", title: "One cell’s arithmetic", hint }, body);
}

/** @param {any} head @param {number} i @param {number} j */
function steps(head, i, j) {
  const [asker, asked] = [head.rows[i], head.columns[j]].map((at) => head.tokens[at]);
  const [q, k, v] = [head.q[i], head.k[j], head.v[j]];
  const [score, scaled, masked, weight] = ["scores", "scaled", "masked", "weights"].map(
    (name) => head[name][i][j],
  );
  // The row may have keys beyond those shown, but any one of its shares gives away the sum.
  const most = head.weights[i].indexOf(Math.max(...head.weights[i]));
  const sum = Math.exp(head.masked[i][most]) / head.weights[i][most];
  const picture = (words, label, values, top) =>
    h("div.operand", h("small", words), profile(values, { label, top }));
  const step = (name, working, result, ...more) =>
    h("li", h("p", h("span", name), h("span.working", working, " = ", h("b", result))), more);
  const hidden = masked === -Infinity;
  return h(
    "ol.arithmetic",
    h(
      "li",
      picture([h("b.query", "query"), " of ", chip(asker)], "Query", q),
      picture([h("b.key", "key"), " of ", chip(asked)], "Key", k),
      picture(
        "their products",
        "Products",
        q.map((x, n) => x * k[n]),
      ),
    ),
    step("q · k", `sum of ${q.length} products`, figure(score)),
    step("scale", `${figure(score)} ÷ √${q.length}`, figure(scaled)),
    step("mask", hidden ? "in the future" : `${figure(scaled)} + 0`, figure(masked)),
    step(
      term("softmax"),
      `${figure(Math.exp(masked))} ÷ ${figure(sum)}`,
      percent(weight),
      h("small", `exp(${figure(masked)}), over the sum of the row’s exps`),
    ),
    h(
      "li",
      picture([h("b.value", "value"), " of ", chip(asked)], "Value", v),
      picture(
        `× ${percent(weight)} is taken`,
        "Taken",
        v.map((x) => x * weight),
        reach(v),
      ),
    ),
  );
}
