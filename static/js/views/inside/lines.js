/** One head's attention as lines from each query to the keys that it looks at. */

import { fill, h, svg } from "../../dom.js";
import { percent } from "../../format.js";
import { chip, glyph } from "../../tokens.js";
import { card } from "../../ui.js";
import { position } from "./look.js";
import { range } from "./pictures.js";

/**
 * @param {import("../../signal.js").When} when
 * @param {import("../../signal.js").Signal<any>} head With each tensor as a list of rows.
 * @param {import("../../signal.js").Signal<[number, number] | null>} cell Its row is lit.
 */
export function linesCard(when, head, cell) {
  const [left, right] = [h("div.line-ends"), h("div.line-ends")];
  const lines = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img" });
  when(() => {
    const { tokens, rows = [], columns = [], position: followed } = head.value ?? {};
    const end = (at) => {
      const onclick = () => {
        position.value = at;
      };
      return h("span", chip(tokens[at], { onclick, class: at === followed && "followed" }));
    };
    fill(left, rows.map(end));
    fill(
      right,
      columns.map((at) =>
        h("span", chip(tokens[at]), tokens.length > rows.length && h("small", at + 1)),
      ),
    );
  });
  when(() => {
    const [lit, strongest] = cell.value ?? [];
    if (!head.value?.weights[lit]) return fill(lines);
    const { tokens, rows, columns, weights } = head.value;
    const most = head.value.most;
    const strength = (i, j) => weights[i][j] / most;
    const line = (i, j) => {
      const [from, to] = [(100 * (i + 0.5)) / rows.length, (100 * (j + 0.5)) / columns.length];
      const style = `stroke-width:${0.5 + 7 * strength(i, j) * most ** 0.3}px;--weight:${strength(i, j)}`;
      return svg("path", {
        d: `M0 ${from}C50 ${from} 50 ${to} 100 ${to}`,
        style,
        class: i === lit && "lit",
      });
    };
    const order = [...range(rows.length).filter((i) => i !== lit), lit];
    fill(
      lines,
      order.map((i) => range(columns.length).map((j) => strength(i, j) > 0.03 && line(i, j))),
    );
    lines.ariaLabel = `“${glyph(tokens[rows[lit]])}” takes ${percent(weights[lit][strongest] ?? 0)} from “${glyph(tokens[columns[strongest]] ?? "")}”.`;
  });
  const heads = h("p.line-heads", h("b.query", "query"), h("b.key", "key"));
  const hint = "A thicker line is a larger share.";
  return card(
    { name: "lines", title: "Who looks at whom", hint },
    heads,
    h("div.token-lines", left, lines, right),
  );
}
