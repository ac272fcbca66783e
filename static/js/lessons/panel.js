/** The side panel: the list of lessons, or one step of one of them. */

import * as api from "../api.js";
import { fill, h } from "../dom.js";
import { counted } from "../format.js";
import { schema } from "../schema.js";
import { effect, Signal } from "../signal.js";
import * as state from "../state.js";
import { confirmThen, iconButton } from "../ui.js";
import { stepView } from "./step.js";

/** Counted from 1. One past the last step is the lesson's end. */
const stepNumber = state.param("lesson.step", null, (raw) =>
  /^[1-9]\d?$/.test(raw) ? Number(raw) : undefined,
);

/**
 * @param {HTMLElement} panel
 * @param {{value: string | null}} open Null while closed, "" for the list, or a lesson's id.
 */
export function mount(panel, open) {
  /** @type {Signal<any>} As `GET /api/lessons/ID` gives it. */
  const lesson = new Signal(null);
  const loading = api.latest();
  const show = (id) => state.set({ lesson: id, [stepNumber.key]: null });
  const close = iconButton("close", "Close the lessons", () => show(null));

  effect(() => {
    const id = open.value;
    lesson.value = null;
    if (id === null) fill(panel); // with it goes the outline that a step puts on the page
    if (id === null || !api.online.value) return;
    loading(async (outdated) => {
      try {
        const answer = await api.get(id ? `lessons/${encodeURIComponent(id)}` : "lessons");
        if (outdated()) return;
        if (id) lesson.value = answer;
        else fill(panel, h("header", h("h2", "Lessons"), close), shelf(answer, show));
      } catch (error) {
        if (error.status) show("");
        throw error;
      }
    });
  });

  // A task is done with the focus on the page, where a screen reader would miss the explanation.
  const spoken = panel.parentElement.appendChild(h("p.unseen", { role: "status" }));
  let place = "";
  effect(() => {
    if (!lesson.value) return;
    const { id, title, steps } = lesson.value;
    if (stepNumber.value === null) {
      const next = steps.findIndex((step) => !step.explanation) + 1 || steps.length + 1;
      return state.set({ [stepNumber.key]: next }, { replace: true });
    }
    const number = Math.min(stepNumber.value, steps.length + 1);
    const { body, stop } =
      number > steps.length ? ending(lesson, show) : stepView(lesson, number, go);
    const header = h(
      "header",
      iconButton("left", "All lessons", () => show("")),
      h("h2", title),
      close,
    );
    const focused = panel.contains(document.activeElement);
    fill(panel, header, trail(steps, number), body);
    // The control that was used has gone, so the keyboard moves on to what is new.
    const news = [...body.querySelectorAll("[data-news]")].at(place === `${id} ${number}` ? -1 : 0);
    if (focused) news?.focus({ preventScroll: true });
    else if (place === `${id} ${number}`) fill(spoken, `Lesson step ${number} is explained.`);
    news?.scrollIntoView({ block: "nearest" });
    place = `${id} ${number}`;
    return stop;
  });
}

/** @param {number} number */
function go(number) {
  stepNumber.value = number;
}

/**
 * @param {{lessons: any[], mistakes: string[]}} answer
 * @param {(id: string) => void} show
 */
function shelf({ lessons, mistakes }, show) {
  const entry = ({ id, title, summary, steps, done }, i) =>
    h(
      "button.lesson-choice",
      { onclick: () => show(id) },
      h("span.buttons", h("span.number", i + 1), h("b", title)),
      h("span.hint", summary),
      h("progress", { value: done, max: steps, "aria-hidden": true }),
      h("small", done ? `${done} of ${steps} steps done` : `${steps} steps`),
    );
  return h(
    "div.body",
    h(
      "p",
      "Each step asks you to predict, lets you try it on the real playground, and explains your own result.",
    ),
    lessons.map(entry),
    mistakes.length > 0 && [
      h("h3", "Files that could not be used"),
      mistakes.map((text) => h("p.problem", text)),
    ],
  );
}

/**
 * @param {any[]} steps
 * @param {number} number
 */
function trail(steps, number) {
  const dot = ({ title, explanation }, i) => {
    const label = `Step ${i + 1}: ${title}${explanation ? " (done)" : ""}`;
    const current = i + 1 === number ? "step" : null;
    return h("button", {
      class: explanation && "done",
      "aria-label": label,
      "data-tip": label,
      "aria-current": current,
      accesskey: current && "l", // the way back to the lesson, from anywhere on the page
      onclick: () => go(i + 1),
    });
  };
  return h("nav.trail", { "aria-label": "Steps" }, steps.map(dot));
}

/**
 * @param {Signal<any>} lesson
 * @param {(id: string) => void} show
 */
function ending(lesson, show) {
  const { id, steps } = lesson.peek();
  const done = steps.filter((step) => step.explanation);
  const marked = done.filter((step) => step.answer);
  const right = marked.filter((step) => step.answer === step.prediction);
  const restart = () =>
    confirmThen(
      {
        title: "Start this lesson again?",
        message: `You predict afresh. Your runs are kept${schema.class_mode ? ", and your teacher still sees your first predictions" : ""}.`,
        action: "Start again",
      },
      async () => {
        lesson.value = await api.remove(`lessons/${encodeURIComponent(id)}`);
        go(1);
      },
    );
  const body = h(
    "div.body",
    h(
      "h3",
      { tabindex: -1, "data-news": true },
      done.length === steps.length
        ? "Lesson complete"
        : `${done.length} of ${steps.length} steps done`,
    ),
    marked.length > 0 &&
      h(
        "p",
        `${right.length} of your ${counted(marked.length, "prediction")} came true.`,
        right.length < marked.length && " The others taught you the most.",
      ),
    h(
      "div.buttons",
      h("button", { onclick: restart }, "Start again"),
      h("button.primary", { onclick: () => show("") }, "More lessons"),
    ),
  );
  return { body };
}
