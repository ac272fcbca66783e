/** Everyone's held-out curve on one chart. Losses on different texts never share it. */

import { fill, h, pageScale } from "../../dom.js";
import { beginning, counted, fixed } from "../../format.js";
import { term } from "../../glossary.js";
import { color, series } from "../../plots/colors.js";
import { LineChart } from "../../plots/lines.js";
import { computed, effect, Signal } from "../../signal.js";
import { card } from "../../ui.js";
import { pointedAt } from "../runs.js";

const NAMED = 4; // the lowest curves, which the legend lists
const LOG_FROM = 5; // times the typical run's steps: past that, a long run would squash the rest

const width = new Signal(innerWidth); // the type's size follows it
addEventListener("resize", () => {
  width.value = innerWidth;
});

/** @param {import("../board.js").Board} board */
export function panel(board) {
  const plot = new LineChart();
  const empty = h("p.empty", "Curves appear here as soon as students press Train.");
  const chosen = new Signal(null);
  const onchange = () => {
    chosen.value = select.value;
  };
  const select = h("select", { "aria-label": "Text", onchange });

  const drawn = computed(() =>
    (board.value?.students ?? [])
      .map(({ id, name, run }, place) => ({ id, name, run, place }))
      .filter(({ run }) => run?.curve.length && !run.sees_future),
  );
  const texts = computed(() =>
    [...Map.groupBy(drawn.value, ({ run }) => run.text_digest)]
      .map(([digest, users]) => ({ digest, name: users[0].run.corpus_name, count: users.length }))
      .sort((a, b) => b.count - a.count),
  );
  const shown = computed(
    () => texts.value.find(({ digest }) => digest === chosen.value) ?? texts.value[0],
  );

  effect(() => {
    const option = ({ digest, name, count }) =>
      h(
        "option",
        { value: digest, selected: digest === shown.value?.digest },
        `${name} (${count})`,
      );
    fill(select, texts.value.map(option)).hidden = !texts.value.length;
  });
  effect(() => {
    const students = drawn.value.filter(({ run }) => run.text_digest === shown.value?.digest);
    plot.element.hidden = !students.length;
    empty.hidden = !plot.element.hidden;
    if (students.length) plot.chart.value = chart(students, pointedAt.value);
  });

  const title = [term("held-out", "Held-out"), " ", term("loss")];
  const hint = "Each student's latest run. Lower is better; point at a student to find theirs.";
  return card({ name: "curves", title, hint, actions: select }, plot.element, empty);
}

/** @typedef {{id: string, name: string, run: any, place: number}} Student */

/** @type {(student: Student) => number} */
const last = ({ run }) => run.curve.at(-1)[1];

/**
 * @param {Student[]} students
 * @param {string | null} lit
 * @returns {import("../../plots/lines.js").Chart}
 */
function chart(students, lit) {
  const ranked = students.toSorted((a, b) => last(a) - last(b));
  const pointed = students.find(({ id }) => id === lit);
  const named = pointed ? [pointed] : ranked.slice(0, NAMED);
  const zoom = pageScale();
  const line = (student) => {
    const shade = series(student.place);
    const twins = named.filter(({ place }) => series(place) === shade);
    return {
      name: `\u2068${beginning(student.name, 13)}\u2069: ${fixed(last(student))}`, // as <bdi> does
      x: student.run.curve.map(([step]) => step),
      y: student.run.curve.map(([, loss]) => loss),
      color: pointed && student !== pointed ? color("line") : shade,
      width: zoom * (named.includes(student) ? 3 : 1.1),
      dash: [undefined, "dot", "dash"][twins.indexOf(student)],
      unlisted: !named.includes(student),
    };
  };
  const steps = students.map(({ run }) => run.steps).sort((a, b) => a - b);
  const log = steps.at(-1) > LOG_FROM * steps[steps.length >> 1];
  const { guessing, counted: bigram } =
    students.find(({ run }) => run.baselines)?.run.baselines ?? {};
  const levels = [
    { name: "guessing", y: guessing, below: bigram > guessing },
    { name: "counted bigram", y: bigram, below: bigram <= guessing && bigram > guessing - 0.2 },
  ].filter(({ y }) => y);
  const losses = students.flatMap(({ run }) => run.curve.map(([, loss]) => loss));
  const low = Math.max(0, Math.floor(10 * Math.min(...losses, (bigram ?? 9) - 0.2) - 0.3) / 10);
  const high = Math.max(...levels.map(({ y }) => y), ...students.map(({ run }) => run.curve[0][1]));
  return {
    lines: [...ranked.filter((student) => !named.includes(student)), ...named].map(line),
    x: { title: log ? "step (log scale)" : "step", range: [log ? 1 : 0, steps.at(-1) * 1.01], log },
    y: { title: "nats per character", range: [low, Math.ceil(10 * high + 0.5) / 10] },
    levels: levels.map((level) => ({ ...level, name: `${level.name} ${fixed(level.y)}` })),
    legend: width.value > 560,
    revision: students[0].run.text_digest,
    summary: `Held-out loss by step for ${counted(students.length, "student")}. Lowest: ${ranked[0].name}, ${fixed(last(ranked[0]))}.`,
  };
}
