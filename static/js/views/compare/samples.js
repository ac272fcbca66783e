/** The drawn runs side by side: each one's verdict, and its samples from one prompt and seed. */

import * as api from "../../api.js";
import { settingControl } from "../../controls.js";
import { arrange, h } from "../../dom.js";
import { fixed, number } from "../../format.js";
import { drawAgain, sampleList } from "../../parts/samples.js";
import { settings, valuesOf } from "../../schema.js";
import { isActive } from "../../session.js";
import { computed, Signal } from "../../signal.js";
import { text } from "../../text.js";
import { card } from "../../ui.js";
import { labels } from "./labels.js";
import { badges, swatch } from "./marks.js";
import { curves, drawn, slots } from "./runs.js";

/** @typedef {import("./runs.js").Run} Run */
/** @typedef {{asked: string, samples?: any[], problem?: string}} Answer */

const AMOUNT = { lines: { count: 6, max_tokens: 120 }, prose: { count: 1, max_tokens: 200 } };

/** @param {import("../../signal.js").When} when */
export function sideBySideCard(when) {
  const list = h("div.columns");
  const answers = sampled(when);
  const controls = h(
    "div.options",
    settingControl(settings.sample.prompt, {
      get: () => settings.sample.prompt.value ?? "",
      placeholder: "None: each starts from nothing",
      multiline: () => text.peek()?.mode === "prose",
    }),
    settingControl(settings.sample.temperature),
    settingControl(settings.sample.seed),
  );
  const hint = ["The same prompt and seed for every ticked run. ", h("mark", "Lit"), " if copied."];
  const element = card(
    { name: "side-by-side", title: "Verdicts and samples", hint, actions: drawAgain() },
    controls,
    list,
  );
  let made = new Map(); // a column is made again only when what it shows has changed
  when(() => {
    const [runs, names] = [drawn(), labels(drawn())];
    const current = ({ id }, i) => {
      const { verdict } = curves.value.get(id)?.run ?? {};
      const shown = [runs[i], names[id], slots.value[id], verdict, answers.value[id]];
      const same = made.get(id)?.shown.every((part, j) => part === shown[j]);
      return [id, same ? made.get(id) : { shown, section: column(...shown) }];
    };
    made = new Map(runs.map(current));
    element.hidden = !runs.length;
    arrange(
      list,
      [...made.values()].map(({ section }) => section),
    );
  });
  return element;
}

/**
 * Asks one run at a time, so that typing a prompt never floods the server.
 * @param {import("../../signal.js").When} when
 * @returns {Signal<Record<string, Answer>>} By id.
 */
function sampled(when) {
  const [answers, asking] = [new Signal({}), api.latest()];
  const questions = computed(() =>
    drawn()
      .filter((run) => !isActive(run))
      .map(({ id, facts, weights_step }) => {
        const body = { ...valuesOf("sample"), ...AMOUNT[facts.mode] };
        return { id, body, asked: JSON.stringify([body, weights_step]) };
      }),
  );
  when(() => {
    const all = questions.value;
    asking(async (outdated) => {
      for (const { id, body, asked } of all) {
        if (outdated()) return;
        if (answers.peek()[id]?.asked === asked) continue;
        const answer = await api.post(`runs/${id}/sample`, body).catch((error) => {
          if (![400, 404].includes(error.status)) throw error;
          return { problem: error.message };
        });
        answers.value = { ...answers.peek(), [id]: { asked, ...answer } };
      }
    });
  });
  return answers;
}

/**
 * @param {Run} run
 * @param {string} label
 * @param {number} slot
 * @param {{kind: string, text: string, advice: string} | undefined} judged
 * @param {Answer} [answer]
 */
function column(run, label, slot, judged, answer) {
  const verdict = run.message ? { kind: "stopped", text: run.message } : !isActive(run) && judged;
  const progress = `Step ${number(run.step)} of ${number(run.config.steps)}…`;
  const samples = isActive(run) ? h("p.hint", progress) : answer?.samples;
  return h(
    "section",
    { "data-run": run.id },
    h(
      "h3",
      swatch(slot),
      h("bdi", label),
      run.val_loss !== null && h("span.value", fixed(run.val_loss_per_char, 3)),
    ),
    h(
      "p.verdict",
      { "data-kind": verdict?.kind },
      verdict ? [verdict.text, " ", verdict.advice && h("b", verdict.advice)] : badges(run),
    ),
    h(
      "div",
      Array.isArray(samples) ? sampleList(samples, run.facts.mode) : samples,
      !isActive(run) && answer?.problem && h("p.problem", answer.problem),
    ),
  );
}
