/** One example followed through the neural bigram, with its real numbers. */

import { fill, h } from "../../dom.js";
import { fixed, number, percent } from "../../format.js";
import { term } from "../../glossary.js";
import { diverging, sequential, tint } from "../../plots/colors.js";
import { computed } from "../../signal.js";
import * as state from "../../state.js";
import { chip, glyph } from "../../tokens.js";
import { card } from "../../ui.js";

/** @type {(raw: string) => number | undefined} */
const tokenId = (raw) => (/^\d{1,5}$/.test(raw) ? Number(raw) : undefined);
export const first = state.param("learn.first", null, tokenId);
export const second = state.param("learn.second", null, tokenId);

/** @type {(n: number) => string} At most four characters and a sign, to fit a cell. */
function brief(n) {
  const size = Math.abs(n);
  if (size >= 999.5) return n.toExponential(0).replace("+", "").replace("-", "−");
  return fixed(n, size < 0.995 ? 2 : size < 9.95 ? 1 : 0).replace(/^(−?)0\./, "$1.");
}

/**
 * @param {import("../../signal.js").Signal<any>} lesson
 * @param {import("../../signal.js").When} when
 */
export function stripCard(lesson, when) {
  const tokens = computed(
    () => lesson.value && { ids: lesson.value.ids, labels: lesson.value.tokens },
  );
  const chooser = (label, key, more) => {
    const onchange = () => state.set({ ...more(), [key.key]: box.value });
    const box = h("select", { "aria-label": label, onchange });
    when(() =>
      fill(
        box,
        tokens.value?.ids.map((value, i) => h("option", { value }, glyph(tokens.value.labels[i]))),
      ),
    );
    return box;
  };
  const current = chooser("The current token", first, () => ({ [second.key]: null }));
  const next = chooser("The token that came next", second, () => ({ [first.key]: current.value }));

  // The row headings stay put while numbers change, so that their terms can be hovered.
  const head = h("tr");
  const rows = Object.fromEntries(
    [
      ["one_hot", 1, term("one-hot", "One-hot")],
      ["logits", 2, ["× W gives ", term("logits")]],
      ["exp", 3, "exp"],
      ["probs", 4, ["Normalise (", term("softmax"), ")"]],
      ["loss", 5, term("loss", "Loss")],
      ["counted", 6, "The training part says"],
      ["nudge", 7, term("gradient", "Nudge")],
    ].map(([name, n, title]) => {
      const how = h("small");
      const heading = h("th", { scope: "row" }, h("span.number", n), h("span", h("b", title), how));
      return [name, { how, heading, line: h("tr", { "data-row": name }, heading) }];
    }),
  );
  const outcome = h("p.outcome");

  when(() => {
    if (!lesson.value) return;
    const {
      ids,
      tokens: labels,
      rows: values,
      loss,
      rate,
      exp_sum,
      examples,
      p_after,
      weight_decay,
    } = lesson.value;
    const [from, to] = [ids.indexOf(lesson.value.first), ids.indexOf(lesson.value.second)];
    [current.selectedIndex, next.selectedIndex] = [from, to];
    const [a, b, p] = [() => chip(labels[from]), () => chip(labels[to]), values.probs[to]];
    const most = Math.max(...values.probs, ...values.counted);
    const set = (name, how, cells) => {
      const row = rows[name];
      fill(row.how, how);
      while (row.heading.nextSibling) row.heading.nextSibling.remove();
      row.line.append(...cells);
    };
    const numbers = (name, how, shade, write = brief, marked = to) =>
      set(
        name,
        how,
        values[name].map((n, j) =>
          h("td", { class: j === marked && "marked", style: tint(shade(n)) }, write(n)),
        ),
      );
    const signed = (n) => (n >= 0.005 ? "+" : "") + brief(n);

    fill(
      head,
      h("td"),
      labels.map((token) => h("th", { scope: "col" }, chip(token))),
    );
    numbers("one_hot", ["a 1 marks ", a()], sequential, String, from);
    numbers("logits", ["the 1 picks W’s row ", a()], (n) => diverging(n / 5));
    numbers("exp", "makes every score positive", (n) => sequential(n / exp_sum / most));
    numbers("probs", `÷ their sum, ${fixed(exp_sum, 1)}`, (n) => sequential(n / most));
    const sum = [
      "It gave ",
      b(),
      ` a probability of ${fixed(p, 3)}, so its surprise is −ln ${fixed(p, 3)} = `,
      h("b", fixed(loss)),
      " nats.",
    ];
    set("loss", [b(), " came next"], [h("td.sum", { colspan: ids.length }, h("span", sum))]);
    numbers("counted", [`after its ${number(examples)} `, a()], (n) => sequential(n / most));
    const formula = `${number(rate)} × (line 6 − line 4)${weight_decay ? " − decay" : ""}`;
    numbers("nudge", formula, (n) => diverging(n / (rate * 0.15)), signed);
    const change =
      percent(p) === percent(p_after)
        ? [" would stay at ", h("b", percent(p))]
        : [" would go from ", h("b", percent(p)), " to ", h("b", percent(p_after))];
    fill(
      outcome,
      "One step adds line 7 to line 2: scores that were too low rise, and the others fall. The chance of ",
      b(),
      change,
      ".",
    );
  });

  const strip = h(
    "table.strip",
    h("thead", head),
    h(
      "tbody",
      Object.values(rows).map((row) => row.line),
    ),
  );
  const title = ["Follow one example: after ", current, " came ", next];
  const box = h(
    "div.scrolls",
    { tabindex: 0, role: "group", "aria-label": "The example's numbers" },
    strip,
  );
  const pair = computed(() => lesson.value && [lesson.value.first, lesson.value.second]);
  when(() => {
    const cell = pair.value && rows.probs.line.querySelector(".marked");
    if (!cell) return;
    // By whole columns: half a number would read as another number.
    const cells = [...rows.probs.line.querySelectorAll("td")];
    const least = cell.offsetLeft + cell.offsetWidth - box.clientWidth;
    const stops = cells.map(({ offsetLeft }) => offsetLeft - cells[0].offsetLeft);
    box.scrollLeft = stops.find((stop) => stop >= least);
  });
  return card({ name: "strip", title }, box, outcome);
}
