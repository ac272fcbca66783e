/** One step of a lesson: predict, try it, and see why. */

import * as api from "../api.js";
import { fill, h, icon } from "../dom.js";
import { bigram, gpt } from "../session.js";
import * as state from "../state.js";
import { showingRefusal } from "../ui.js";

const POLL = 600; // ms between looks at whether the task is done
const NOT_THERE = "That is not on the page yet. Set the page up again.";
// What a task acts on: anything that takes the focus, but a term or a card's own icons.
const CONTROL = ":is(button, input, select, [tabindex]):not(.term, .quiet:not([data-control]))";

/**
 * @param {import("../signal.js").Signal<any>} lesson
 * @param {number} number
 * @param {(number: number) => void} go
 * @returns {{body: HTMLElement, stop: () => void}}
 */
export function stepView(lesson, number, go) {
  const { id, steps } = lesson.peek();
  const step = steps[number - 1];
  const call = (action, body) =>
    api.post(`lessons/${encodeURIComponent(id)}/${action}`, { step: number, ...body });
  const problem = h("p.problem", { role: "alert" });
  const pointed = (step.point?.split(" ").map(CSS.escape) ?? []).map(
    (name) => `[data-card="${name}"], [data-control="${name}"]`,
  );
  let stopped = false;

  const setUp = async () => {
    const { page } = await call("setup");
    const own = { lesson: id, "lesson.step": number, pace: page.pace ?? state.raw("pace") };
    state.set({ ...state.blank(), ...page, ...own });
    if (!step.continues) setTimeout(forgetLastRuns);
    setTimeout(() => pointed.length && reveal(pointed[0]), POLL); // by then its tab has been drawn
  };
  const setUpAgain = async () => {
    await setUp();
    const again = steps.with(number - 1, { ...step, redoing: true });
    if (step.explanation && !stopped) lesson.value = { ...lesson.peek(), steps: again };
  };
  const showMe = () => {
    const shown = reveal(pointed[0]);
    if (!shown) return fill(problem, NOT_THERE);
    const controls = [shown, ...shown.querySelectorAll("*")].filter((el) => el.matches(CONTROL));
    controls.find((control) => control.offsetParent)?.focus({ preventScroll: true });
  };
  const predict = (prediction) =>
    showingRefusal(problem, async () => {
      const answer = await call("predict", { prediction });
      await setUp();
      lesson.value = answer;
    });
  const check = async () => {
    const answer = await call("check", { link: state.link() });
    const news = answer.done && answer.lesson.steps[number - 1].explanation !== step.explanation;
    if ((news || (answer.done && step.redoing)) && !stopped) lesson.value = answer.lesson;
    return answer.done;
  };
  const explain = async () => {
    if (!(await check())) fill(problem, NOT_THERE);
  };

  const trying = step.task && (!step.explanation || step.again || step.redoing);
  (async () => {
    while (trying && step.waits && !stopped) {
      if (!document.hidden && api.online.peek())
        await showingRefusal(problem, check).catch(() => {});
      await new Promise((resolve) => setTimeout(resolve, POLL));
    }
  })();

  const outline = trying && pointed.length > 0 && `${pointed} { outline: var(--pointing); }`;
  const last = number === steps.length;
  const body = h(
    "div.body",
    h("style", outline),
    h(
      "h3",
      { tabindex: -1, "data-news": true },
      h("small", `Step ${number} of ${steps.length}`),
      step.title,
    ),
    step.continues &&
      !step.explanation &&
      steps[number - 2] &&
      !steps[number - 2].explanation &&
      h(
        "p.hint",
        "This step goes on from the one before, which you have not done. ",
        h("button.answer", { onclick: () => go(number - 1) }, `Go back to step ${number - 1}`),
      ),
    prose(step.text),
    stage(
      "Predict",
      h("p", step.question),
      step.prediction ? predicted(step) : choices(step, predict),
    ),
    step.task &&
      stage(
        "Try it",
        prose(step.task),
        h(
          "div.buttons",
          trying && !step.waits && h("button.primary", { onclick: explain }, "Explain"),
          trying && pointed.length > 0 && h("button.quiet", { onclick: showMe }, "Show me"),
          h("button.quiet", { onclick: setUpAgain }, icon("reset"), "Set the page up again"),
        ),
      ),
    step.explanation && stage("What happened", prose(step.explanation)),
    problem,
    h(
      "div.buttons.onward",
      h(
        step.explanation ? "button.primary" : "button.quiet",
        { onclick: ({ detail }) => detail < 2 && go(number + 1) }, // a double click moves one step
        step.explanation ? (last ? "Finish" : "Next step") : "Skip this step",
        icon("right"),
      ),
    ),
  );
  const stop = () => {
    stopped = true;
  };
  return { body, stop };
}

/** The grey curve of an earlier step's run would only confuse this one. */
function forgetLastRuns() {
  gpt.previous.value = bigram.previous.value = null;
}

/** @param {string} selector @returns {HTMLElement | undefined} What it scrolled into view. */
function reveal(selector) {
  const shown = [...document.querySelectorAll(selector)].find((element) => element.offsetParent);
  shown?.scrollIntoView({ block: "nearest", behavior: "smooth" });
  return shown;
}

/**
 * @param {string} title
 * @param {...import("../dom.js").Child} content
 */
function stage(title, ...content) {
  return h(
    "section.stage-of-step",
    { tabindex: -1, "data-news": true, "aria-label": title },
    h("h4", title),
    content,
  );
}

/** @param {string} html The server made it from Markdown, with HTML off and values escaped. */
function prose(html) {
  return Object.assign(h("div.prose"), { innerHTML: html });
}

/**
 * @param {{choices: string[], question: string}} step
 * @param {(prediction: string) => unknown} predict
 */
function choices(step, predict) {
  if (step.choices.length)
    return step.choices.map((choice) =>
      h("button.answer", { onclick: () => predict(choice) }, choice),
    );
  const input = h("input", {
    type: "text",
    required: true,
    maxlength: 500,
    "aria-label": step.question,
  });
  const onsubmit = (event) => {
    event.preventDefault();
    predict(input.value);
  };
  return h("form.buttons", { onsubmit }, input, h("button.primary", "Predict"));
}

/** @param {{prediction: string, answer?: string}} step */
function predicted({ prediction, answer }) {
  const mark =
    answer === prediction
      ? h("span.badge.good", "right")
      : answer && h("span.badge", "not this time");
  return [
    h("p", "You said: ", h("b", prediction), " ", mark),
    answer && answer !== prediction && h("p", "It is: ", h("b", answer)),
  ];
}
