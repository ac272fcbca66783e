/** The run that a tab shows: an untrained draft of the settings, until Train makes it real. */

import * as api from "./api.js";
import { notify } from "./notice.js";
import { Plan } from "./plan.js";
import { settings } from "./schema.js";
import { computed, effect, Signal } from "./signal.js";
import * as state from "./state.js";
import { textId } from "./text.js";

/** @typedef {Record<string, any>} Run As `GET /api/runs/ID` gives it. */
/** @typedef {{losses: number[], scores: {step: number, loss: number, accuracy: ?number}[]}} Curve */

/** @type {Curve} */
const NO_CURVE = { losses: [], scores: [] };

export const pace = state.param("pace", 10, [30, 10, 0]);

/** @type {(run: Run | null) => boolean} */
export const isActive = (run) => ["queued", "training"].includes(run?.state);
/** @type {(run: Run | null) => boolean} It came without a text, so it can only be looked at. */
export const isVisitor = (run) => ["imported", "pretrained"].includes(run?.origin);
/** @type {(run: Run | null) => boolean} It has steps to go, and is not a student's that a teacher sees. */
export const isSteerable = (run) => (isActive(run) || run?.state === "paused") && !run.student;

class Session {
  /** @type {Signal<Run | null>} The run that the URL names. */
  stored = new Signal(null);
  /** @type {Signal<Curve>} */
  curve = new Signal(NO_CURVE);
  /** @type {Signal<{run: Run, curve: Curve} | null>} The run that was shown before this one. */
  previous = new Signal(null);
  /** @type {Signal<any>} The last `view` event of the stream. */
  streamed = new Signal(null);

  #starting = false;

  /** @param {"gpt" | "bigram"} kind */
  constructor(kind) {
    this.kind = kind;
    this.plan = new Plan(kind);
    this.id = state.param(`run.${kind}`, null, (raw) => (/^[\w-]+$/.test(raw) ? raw : undefined));
    /** What to show. It changes with every event: see `moment` for a steadier signal. */
    this.run = computed(() => {
      const draft = this.plan.draft.value;
      return this.id.value ? this.stored.value : draft?.corpus === textId.value ? draft : null;
    });
    this.live = computed(() => isActive(this.run.value) && this.run.value.id);
    /** Which weights there are to look at: a run's id and a step. */
    this.moment = computed(() => {
      const run = this.run.value;
      return run && { id: run.id, step: run.weights_step };
    });
    /** The stored run, if its text is not the page's: it came from elsewhere, or the text was deleted. */
    this.textless = computed(() => {
      const run = this.stored.value;
      if (!run || run.id !== this.id.value) return null;
      if (isVisitor(run))
        return { id: run.id, label: run.facts.val_tokens ? run.corpus_name : "No text" };
      return run.corpus === textId.value
        ? null
        : { id: run.id, label: `${run.corpus_name} (deleted)` };
    });
    effect(() => this.id.value !== this.stored.peek()?.id && this.#forget());
  }

  /**
   * Keep `run` and `curve` current while a view shows.
   * @param {import("./signal.js").When} when
   */
  follow(when) {
    when(() => this.id.value || this.plan.refresh());
    when(() => this.id.value && this.#load(this.id.value));
    when(() => {
      const id = this.live.value;
      if (!id) return;
      const after = () => this.curve.peek().losses.length;
      return api.stream(() => api.url(`runs/${id}/events`, { after: after() }), {
        progress: (event) => this.#absorb(event),
        view: (view) => {
          this.streamed.value = view;
        },
        end: () => this.#load(id),
        lost: () => this.#load(id),
      });
    });
  }

  /** @param {string} name @returns {any} What a setting's control should show. */
  setting(name) {
    const config = this.run.value?.config;
    return (isVisitor(this.run.value) ? null : settings[this.kind][name].value) ?? config?.[name];
  }

  /**
   * Change settings: mid-run where they allow it, or else for a new run.
   * @param {Record<string, unknown>} values
   * @param {boolean} [settled] False while a slider is still being dragged.
   */
  async change(values, settled = true) {
    const run = this.stored.peek();
    const live = Object.keys(values).every((name) => settings[this.kind][name].setting.live);
    if (!live || !isSteerable(run)) return this.reset(this.plan.keys(values));
    if (!settled) return;
    await this.#act(api.patch(`runs/${run.id}`, { config: values }));
    state.set(this.plan.keys(values));
  }

  /** @param {Record<string, unknown>} [changes] Other state to set at the same time. */
  async reset(changes = {}) {
    const run = this.stored.peek();
    state.set({ ...changes, [this.id.key]: null });
    if (isActive(run) && !run.student) await api.post(`runs/${run.id}/pause`);
  }

  /** Start, resume, or give a finished run as many steps again. */
  async train() {
    const run = this.stored.peek();
    if (run?.state === "paused") return this.#act(api.post(`runs/${run.id}/resume`));
    if (run?.state !== "finished" || isVisitor(run)) return this.#start({});
    const steps = Math.min(2 * run.step, settings[this.kind].steps.setting.maximum);
    await this.#act(api.patch(`runs/${run.id}`, { config: { steps }, pace: pace.value }));
    state.set(this.plan.keys({ steps }));
  }

  pause() {
    return this.#act(api.post(`runs/${this.id.value}/pause`));
  }

  async step() {
    if (!this.id.value) await this.#start({ paused: true });
    if (this.id.value) await this.#act(api.post(`runs/${this.id.value}/step`));
  }

  /** @param {number} seconds */
  async setPace(seconds) {
    pace.value = seconds;
    const run = this.stored.peek();
    if (isSteerable(run)) await this.#act(api.patch(`runs/${run.id}`, { pace: seconds }));
  }

  /** @param {object} options */
  async #start(options) {
    if (this.#starting) return;
    this.#starting = true;
    try {
      const run = await api.post("runs", {
        ...this.plan.order.peek(),
        pace: pace.value,
        ...options,
      });
      if (run.corpus !== textId.value) return;
      this.#forget();
      this.stored.value = run;
      state.set({ [this.id.key]: run.id }, { replace: true });
    } finally {
      this.#starting = false;
    }
  }

  /** @param {Promise<Run>} request */
  async #act(request) {
    const run = await request;
    if (run.id !== this.id.value) return;
    this.stored.value = run;
    if (!isActive(run)) await this.#load(run.id); // no stream will bring its last steps
  }

  /** @param {string} id */
  async #load(id) {
    const before = this.stored.peek();
    try {
      const answer = await api.get(`runs/${id}/curve`);
      if (id !== this.id.value || (before && before !== this.stored.peek())) return;
      if (answer.run.kind !== this.kind) return state.ignore(this.id.key, "another kind of model");
      if (!before && !isVisitor(answer.run)) await this.#adopt(answer.run);
      this.#absorb(answer);
    } catch (error) {
      if (error.status !== 404) throw error;
      if (id !== this.id.value) return;
      state.set({ [this.id.key]: null }, { replace: true });
      notify("That run is not here, but its settings are. Press Train to make it again.");
    }
  }

  /** @param {{run: Run, after: number} & Curve} event */
  #absorb({ run, after, losses, scores }) {
    if (run.id !== this.id.value) return;
    const old = this.curve.peek();
    this.stored.value = run;
    this.curve.value = {
      losses: old.losses.slice(0, after).concat(losses),
      scores: old.scores.filter((score) => score.step < after).concat(scores),
    };
  }

  /** @param {Run} run Put its text and settings in the URL, so that the next run starts there. */
  async #adopt(run) {
    const changes = await this.plan.matching(run);
    if (changes && run.id === this.id.value)
      state.set({ ...changes, [this.id.key]: run.id }, { replace: true });
  }

  #forget() {
    const [run, curve] = [this.stored.peek(), this.curve.peek()];
    if (run && curve.losses.length > 1) this.previous.value = { run, curve };
    this.stored.value = this.streamed.value = null;
    this.curve.value = NO_CURVE;
  }
}

export const gpt = new Session("gpt");
export const bigram = new Session("bigram");

/**
 * Show a stored run in its tab. Its text and settings follow.
 * @param {Run} run
 * @param {string} [tab]
 */
export function openRun({ id, kind }, tab = kind === "gpt" ? "gpt" : "learn") {
  state.set({ tab, [`run.${kind}`]: id });
}
