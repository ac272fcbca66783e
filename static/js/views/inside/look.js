/** What is being looked at: a model, a step, a prompt, a token, a head, and what is silenced. */

import * as api from "../../api.js";
import { chosen } from "../../parts/head.js";
import { prompt } from "../../parts/prompt.js";
import { valuesOf } from "../../schema.js";
import { gpt } from "../../session.js";
import { computed, Signal } from "../../signal.js";
import * as state from "../../state.js";

/** @typedef {[layer: number, part: number | "attention" | "feed_forward"]} Part */

/** In the order of the forward pass. Each is a value of `inside.view`, as is each other sheet. */
export const BLOCK_PARTS = ["norm_1", "attention", "add_1", "norm_2", "feed_forward", "add_2"];
export const PARTS = ["tokens", "embedding", ...BLOCK_PARTS, "final_norm", "logits", "sampling"];
const SHEETS = ["heads", "silence", "lens", "embeddings", "context", "checkup", "cost"];
const SILENCE = /^\d+\.(\d+|attention|feed_forward)$/;
const REST = 4; // while a run trains, a view waits this many times as long as its answer took

export const view = state.param("inside.view", "attention", [...PARTS, ...SHEETS]);
export const step = state.param("inside.step", null, state.whole);
export const position = state.param("inside.position", null, state.whole);
/** "0.1,1.feed_forward": layers and heads count from 0 here, and from 1 on the page. */
const silence = state.param("inside.silence", "", (raw) =>
  raw.split(",").every((part) => !part || SILENCE.test(part)) ? raw : undefined,
);

export const sheet = computed(() => (PARTS.includes(view.value) ? "map" : view.value));

/** The run, without what changes as it trains. */
export const model = computed(() => {
  if (!gpt.run.value) return null;
  const { id, name, origin, corpus, config, facts, weights, sees_future } = gpt.run.value;
  return { id, name, origin, corpus, config, facts, weights, sees_future };
});

export const checkpoints = computed(() => {
  const kept = gpt.run.value?.checkpoints ?? [];
  return kept.length ? kept : [0];
});

/** The checkpoint nearest to `inside.step`, or null for the run's own weights. */
export const rewound = computed(() => {
  if (step.value === null) return null;
  const distance = (kept) => Math.abs(kept - step.value);
  const nearest = checkpoints.value.reduce((a, b) => (distance(b) < distance(a) ? b : a));
  return nearest === gpt.moment.value?.step ? null : nearest;
});

/** @type {Signal<Part[]>} Those of `inside.silence` that this model has. */
export const silenced = computed(() => {
  const { n_layer = 0, n_head = 0 } = model.value?.config ?? {};
  return [...new Set(silence.value.split(",").filter(Boolean))]
    .map((key) => key.split(".").map((word) => state.whole(word) ?? word))
    .filter(([at, part]) => at < n_layer && (part < n_head || /^\D/.test(part)));
});

/** @type {(at: number, part: Part[1]) => boolean} */
export const isSilenced = (at, part) => silenced.value.some(([l, p]) => l === at && p === part);

/** @type {(at: number, part: Part[1]) => void} */
export function toggleSilence(at, part) {
  const others = silenced.value.filter(([l, p]) => l !== at || p !== part);
  const parts = isSilenced(at, part) ? others : [...others, [at, part]];
  silence.value = parts.map((pair) => pair.join(".")).join(",");
}

export function restoreAll() {
  silence.value = "";
}

/** @type {(at: number, part: Part[1]) => string} */
export const partName = (at, part) =>
  `layer ${at + 1}, ${typeof part === "number" ? `head ${part + 1}` : part.replace("_", "-")}`;

/** @param {Record<string, unknown>} values Keys without their `inside.`. */
export function choose(values) {
  state.set(Object.fromEntries(Object.entries(values).map(([k, v]) => [`inside.${k}`, v])));
}

/** The body of a question about the model. */
export const look = computed(() => ({
  prompt: prompt.value,
  step: rewound.value,
  silence: silenced.value,
}));

/** And about one token: by default the last, or in a task one that is part-way into the answer. */
export const tokenLook = computed(() => {
  const { temperature, top_k, top_p } = valuesOf("sample");
  const equals = model.value?.facts.task ? prompt.value.indexOf("=") : -1;
  const usual = equals < 0 ? null : Math.min(equals + 3, prompt.value.length - 1);
  const typing = equals === prompt.value.length - 1;
  const at = position.value ?? (typing ? null : usual);
  return { ...look.value, temperature, top_k, top_p, position: at };
});

export const headLook = computed(
  () => model.value && { ...tokenLook.value, ...chosen(model.value.config) },
);

/** How many answers are being waited for. */
export const pending = new Signal(0);
/** @type {Signal<string | null>} Why the last question was refused. */
export const refusal = new Signal(null);

/**
 * The answer to a question, kept current. The last one stays until the next has come.
 * @param {import("../../signal.js").When} when
 * @param {string | ((post: (path: string, body: object) => Promise<any>, body: any, outdated: () => boolean) => Promise<any>)} how
 *   A path below the run's, or a function for a question that takes several requests.
 * @param {() => object | null | false} body Nothing is asked while there is none. If it has a
 *   `step`, the answer is about weights, and is asked for again as training changes them.
 * @param {Signal<string | null>} [problem] Where a refusal goes.
 * @returns {Signal<any>}
 */
export function ask(when, how, body, problem = refusal) {
  const answer = new Signal(null);
  const asking = api.latest();
  const question = computed(() => {
    const [run, asked] = [model.value, body()];
    if (!run || !asked) return null;
    const moment = asked.step === null ? gpt.moment.value?.step : null;
    return { id: run.id, kind: JSON.stringify([run.corpus, run.config]), asked, moment };
  });
  let [answered, kind] = [null, null];

  when(() => {
    const now = question.value;
    if (!now) return;
    if (now.kind !== kind) [answer.value, kind] = [null, now.kind];
    asking(async (outdated) => {
      if (answer.peek() && JSON.stringify(now) === answered) {
        problem.value = null;
        return;
      }
      const post = (path, sent) => api.post(`runs/${now.id}/${path}`, sent);
      const began = performance.now();
      pending.value++;
      try {
        const got = await (how.call ? how(post, now.asked, outdated) : post(how, now.asked));
        if (got && now.kind === kind) {
          [answer.value, problem.value, answered] = [got, null, JSON.stringify(now)];
        }
      } catch (error) {
        if (!(error instanceof api.ApiError)) throw error;
        if (!outdated() && ![0, 404].includes(error.status)) problem.value = error.message;
      } finally {
        pending.value--;
      }
      const rest = gpt.live.peek() && now.moment !== null ? REST * (performance.now() - began) : 0;
      if (rest) await new Promise((resolve) => setTimeout(resolve, rest));
    });
    return () => {
      problem.value = null;
    };
  });
  return answer;
}
