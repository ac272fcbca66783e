/** What a run's model does now: its samples and, for a GPT, attention and next token. */

import * as api from "../api.js";
import { valuesOf } from "../schema.js";
import { computed, Signal } from "../signal.js";
import { param, raw } from "../state.js";
import { prompt } from "./prompt.js";

export const continuePrompt = param("sample.continue", false);

/**
 * While the run trains, views arrive on its stream. Otherwise, and when a setting changes, they
 * are asked for.
 * @param {typeof import("../session.js").gpt} session
 * @param {import("../signal.js").When} when
 * @param {number} count How many items of a list to sample.
 */
export function liveView(session, when, count) {
  /** @type {Signal<any>} */
  const view = new Signal(null);
  /** @type {Signal<string | null>} Why the prompt cannot be used. */
  const problem = new Signal(null);
  const [watching, glancing] = [api.latest(), api.latest()];
  let asking = false;

  const question = computed(() => {
    const run = session.run.value;
    if (!run) return null;
    const sampling = { ...valuesOf("sample"), prompt: run.kind === "gpt" ? prompt.value : "" };
    const list = run.facts.mode === "lines";
    const longest = run.facts.longest_item || 24;
    if (raw("sample.count") === null) sampling.count = !list ? 1 : longest > 24 ? 3 : count;
    if (raw("sample.max_tokens") === null) {
      sampling.max_tokens = list
        ? Math.min(200, longest + 8)
        : Math.round(240 / run.facts.chars_per_token);
    }
    const watch = { ...sampling, continue_prompt: continuePrompt.value };
    return { id: run.id, step: session.live.value ? null : run.weights_step, sampling, watch };
  });

  let lastSampling;
  when(() => {
    if (!question.value) {
      view.value = null;
      return;
    }
    const { id, sampling, watch } = question.value;
    const edited = lastSampling && lastSampling !== JSON.stringify(sampling);
    lastSampling = JSON.stringify(sampling);
    let sampled = false;
    // One forward pass answers sooner than samples do, so the maps and bars are asked for apart.
    if (edited && session.kind === "gpt") {
      glancing(async () => {
        const glance = await api.post(`runs/${id}/glance`, sampling).catch(() => null);
        const current = view.peek();
        if (glance && current && asking && !sampled) view.value = { ...current, ...glance };
      });
    }
    watching(async () => {
      asking = true;
      try {
        view.value = await ask(id, watch);
      } finally {
        [asking, sampled] = [false, true];
      }
    });
  });
  when(() => {
    const streamed = session.streamed.value;
    if (streamed && !asking && session.live.peek()) view.value = streamed;
  });

  /** A prompt that cannot be read must not stop the samples. */
  async function ask(id, watch) {
    try {
      const answer = await api.post(`runs/${id}/watch`, watch);
      problem.value = null;
      return answer;
    } catch (error) {
      if (error.status === 404) return null;
      if (error.field !== "prompt") throw error;
      problem.value = error.message;
      return api.post(`runs/${id}/watch`, { ...watch, prompt: "" });
    }
  }

  return { view, problem };
}
