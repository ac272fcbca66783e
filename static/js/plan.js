/** The settings in the URL, and the untrained model that the server makes of them. */

import * as api from "./api.js";
import { notify } from "./notice.js";
import { schema, settings, valuesOf } from "./schema.js";
import { computed, Signal } from "./signal.js";
import * as state from "./state.js";
import { freshText, text, textId } from "./text.js";

/** @typedef {import("./session.js").Run} Run */
/** @typedef {{corpus: string, kind: string, preset: ?string, config: Record<string, unknown>}} Order */

export const preset = state.param("preset", null, Object.keys(schema.presets));

export class Plan {
  /** @type {Signal<Run | null>} What the settings would give, with its `estimate` and `notes`. */
  draft = new Signal(null);
  /** @type {Signal<string | null>} Why this text cannot be trained on. */
  problem = new Signal(null);

  #asking = api.latest();
  /** @type {Order | null} */
  #accepted = null;

  /** @param {"gpt" | "bigram"} kind */
  constructor(kind) {
    this.kind = kind;
    /** @type {Signal<Order>} What Train would send. */
    this.order = computed(() => ({
      corpus: textId.value,
      kind,
      preset: kind === "gpt" ? preset.value : null,
      config: { ...valuesOf(kind), ...valuesOf("tokens") },
    }));
  }

  /** Ask for the draft. An effect that calls this does so again whenever the settings change. */
  refresh() {
    const order = this.order.value;
    if (text.value) this.#asking((outdated) => this.#ask(order, outdated));
  }

  /** @param {Record<string, unknown>} values Settings by name. @returns The same, by state key. */
  keys(values) {
    return Object.fromEntries(Object.entries(values).map(([k, v]) => [`${this.kind}.${k}`, v]));
  }

  /**
   * @param {Run} run
   * @returns {Promise<Record<string, unknown> | null>} What `state.set` takes to make this the plan
   *   of that run. Null if its text has been deleted.
   */
  async matching({ corpus, config }) {
    const { tokenizer, bpe_vocab, ...own } = config;
    const same = corpus === textId.value;
    const order = { ...this.order.peek(), corpus, config: { tokenizer, bpe_vocab } };
    const plan = api.post("plan", same ? order : { ...order, preset: null });
    const base = (await plan.catch(() => null))?.config;
    if (!base) return null;
    const differing = (values, defaults, group) =>
      Object.entries(values).map(([k, v]) => [`${group}.${k}`, v === defaults(k) ? null : v]);
    const changes = Object.fromEntries([
      ...differing(own, (name) => base[name], this.kind),
      ...differing(order.config, (name) => settings.tokens[name].setting.default, "tokens"),
    ]);
    return { ...(same ? {} : freshText(corpus, { keepViews: true })), ...changes };
  }

  /**
   * @param {Order} order
   * @param {() => boolean} outdated
   */
  async #ask(order, outdated) {
    if (this.draft.peek()?.corpus !== order.corpus) this.draft.value = this.#accepted = null;
    try {
      const draft = await api.post("plan", order);
      if (order.corpus !== textId.value) return;
      [this.draft.value, this.problem.value, this.#accepted] = [draft, null, order];
    } catch (error) {
      if (error.status !== 400) throw error;
      if (!outdated()) this.#refused(order, error);
    }
  }

  /**
   * Settings that cannot run never stay: a slider goes back, and a link loses the culprit.
   * @param {Order} order
   * @param {api.ApiError} error
   */
  #refused(order, { message, field }) {
    const overrides = Object.keys(order.config).filter((name) => name in settings[this.kind]);
    const good = this.#accepted;
    if (["corpus", "bpe_vocab"].includes(field) || !(overrides.length || order.preset)) {
      [this.draft.value, this.problem.value] = [null, message];
    } else if (good && JSON.stringify(good) !== JSON.stringify(order)) {
      const { tokenizer, bpe_vocab, ...own } = good.config;
      const back = { ...state.without(`${this.kind}.`), ...this.keys(own) };
      state.set(this.kind === "gpt" ? { ...back, preset: good.preset } : back, { replace: true });
      this.#accepted = null;
      notify(message);
    } else {
      const culprit = overrides.includes(field) ? field : overrides[0];
      state.ignore(culprit ? `${this.kind}.${culprit}` : "preset", message);
    }
  }
}
