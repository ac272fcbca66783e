/** Who is at which step of which lesson. */

import * as api from "../../api.js";
import { fill, h, icon } from "../../dom.js";
import { effect } from "../../signal.js";
import { card, download } from "../../ui.js";
import { poll } from "../poll.js";

export function panel() {
  const places = poll("teacher/lessons", 2);
  const body = h("div.lesson-places");
  effect(() => {
    const { lessons = [], mistakes = [] } = places.value ?? {};
    fill(
      body,
      lessons.map(column),
      mistakes.map((mistake) => h("p.problem", mistake)),
    );
  });
  const onclick = () => download(api.url("teacher/lessons.csv"));
  const actions = h("button", { onclick }, icon("save"), "Export answers");
  return card(
    {
      name: "lessons",
      title: "Lessons",
      hint: "Each student stands at the step that they last worked on.",
      actions,
    },
    body,
  );
}

/** @param {{title: string, steps: string[], students: {name: string, step: number, finished: boolean}[]}} lesson */
function column({ title, steps, students }) {
  const row = (label, here) =>
    h(
      "tr",
      h("th", { scope: "row" }, label),
      h(
        "td",
        here.map(({ name }) => [h("bdi.badge", name), " "]),
      ),
    );
  const at = (i) => students.filter(({ step, finished }) => !finished && step === i + 1);
  const finished = students.filter((student) => student.finished);
  return h(
    "table",
    h("caption", title),
    steps.map((step, i) => row(`${i + 1}. ${step}`, at(i))),
    row("Finished", finished),
  );
}
