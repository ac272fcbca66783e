/** The map's open attention: one token's row of one head, from scores to the weighted values. */

import { fill, h, icon } from "../../dom.js";
import { fixed, percent } from "../../format.js";
import { chosen } from "../../parts/head.js";
import { tint } from "../../plots/colors.js";
import { computed } from "../../signal.js";
import { chip, glyph } from "../../tokens.js";
import { habitWords } from "./head-grid.js";
import { ask, choose, headLook, isSilenced, toggleSilence } from "./look.js";
import { figure, muteIcon, scroller, shade, slices, strip } from "./pictures.js";

/**
 * @param {import("../../signal.js").When} when
 * @param {import("../../signal.js").Signal<any>} map
 */
export function workedRow(when, map) {
  const head = ask(when, "inside/head", () => headLook.value);
  const table = scroller("One row of attention, worked out");
  const which = computed(() => map.value && chosen(map.value.config));
  const title = h("p.head-title");
  const onclick = () => toggleSilence(which.peek().layer, which.peek().head);
  const mute = h("button.muting", { onclick }, muteIcon(), "Silence");
  const more = h(
    "button.quiet",
    { onclick: () => choose({ view: "heads" }) },
    "Every row",
    icon("right"),
  );

  when(() => {
    const habit = which.value && map.value?.habits[which.value.layer]?.[which.value.head];
    if (!habit) return;
    mute.ariaPressed = isSilenced(which.value.layer, which.value.head);
    fill(title, h("b", `Head ${which.value.head + 1}`), " ", habitWords(habit));
  });
  when(() => {
    fill(table, head.value && worked(head.value));
    table.scrollLeft =
      table.querySelector(".followed")?.parentElement.offsetLeft - table.clientWidth / 2;
  });
  return h("div.figure", h("header", title, h("div.actions", mute, more)), table);
}

/** @param {any} head The server's answer. */
function worked(head) {
  const { tokens, position, rows, columns } = head;
  const i = rows.indexOf(position);
  const [q, scores, masked, weights, result] = ["q", "scores", "masked", "weights", "heads"].map(
    (name) => slices(head[name])[i],
  );
  const [keys, values] = [slices(head.k), slices(head.v)];
  const hidden = (j) => masked[j] === -Infinity;
  const digits = columns.length > 10 ? 1 : 2;
  const line = (label, cell, ...last) =>
    h(
      "tr",
      h("th", { scope: "row" }, label),
      columns.map((_, j) => h("td", { class: hidden(j) && "future" }, cell(j))),
      h("td.beside", last),
    );
  const name = (j) =>
    h(
      "th",
      { scope: "col" },
      chip(tokens[j], { class: j === position && "followed" }),
      !rows.includes(j) &&
        h(
          "small",
          { "data-tip": "How far from the followed token it stands." },
          fixed(j - position, 0),
        ),
    );
  const share = (j) =>
    h(
      "span.share",
      {
        style: tint(shade(weights[j])),
        "data-tip": `exp(${figure(masked[j])}) ÷ the sum of the row’s`,
      },
      `${Math.round(100 * weights[j])}%`,
    );
  const rest = 1 - weights.reduce((sum, weight) => sum + weight);
  return h(
    "table.worked",
    h("thead", h("tr", h("td"), columns.map(name), h("td"))),
    h(
      "tbody",
      line(
        h("b.key", "key"),
        (j) => strip(keys[j]),
        h("span", h("b.query", "query"), ` of “${glyph(tokens[position])}”`),
        strip(q),
      ),
      line([h("b.query", "q"), " · ", h("b.key", "k")], (j) => fixed(scores[j], digits)),
      line(`÷ √${q.length}`, (j) => fixed(scores[j] / Math.sqrt(q.length), digits)),
      line("mask", (j) => (hidden(j) ? "−∞" : fixed(masked[j], digits))),
      line("softmax", share, rest > 0.005 && `${percent(rest)} on other tokens`),
      line(
        ["× ", h("b.value", "value")],
        (j) => strip(values[j]),
        h("span", "summed: the output"),
        strip(result),
      ),
    ),
  );
}
