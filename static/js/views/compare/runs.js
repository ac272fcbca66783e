/** Your runs, which of them are drawn, and their curves. One request keeps all live ones fresh. */

import * as api from "../../api.js";
import { notify } from "../../notice.js";
import { isActive } from "../../session.js";
import { computed, Signal } from "../../signal.js";
import * as state from "../../state.js";
import { text } from "../../text.js";

/** @typedef {import("../../session.js").Run} Run */
/** @typedef {Record<"step" | "tokens" | "seconds" | "loss", number[]>} Points */
/** @typedef {{run: Run, training: Points, held_out: Points}} Curves */

export const MAX_DRAWN = 24;
const LATEST = 6; // runs that are drawn until the user chooses
const AT_ONCE = 50; // curves in one request
const POLL = 250; // ms between one answer and the next request
const RETRY = 3000; // ms after a refusal

/** @type {(raw: string) => string | undefined} */
const asIds = (raw) => (/^[\w,-]*$/.test(raw) ? raw : undefined);
const chosen = state.param("compare.runs", null, asIds);
export const sweepId = state.param("compare.sweep", null, asIds);

/** @type {Signal<Run[] | null>} Oldest first; null until they have loaded. */
export const runs = new Signal(null);
/** @type {Signal<Map<string, Curves>>} */
export const curves = new Signal(new Map());

/** @type {() => Run[]} The runs of the sweep that is shown. */
export const sweepRuns = () =>
  runs.value?.filter((r) => r.sweep && r.sweep === sweepId.value) ?? [];

/** @type {Signal<string[]>} Those that were ticked, or else the sweep's, or else the latest. */
export const drawnIds = computed(() => {
  const all = runs.value ?? [];
  const here = (run) => run.text_digest === text.value?.digest;
  const wanted = chosen.value?.split(",");
  if (wanted) return ids(all.filter(({ id }) => wanted.includes(id))).slice(-MAX_DRAWN);
  return ids(sweepRuns().length ? sweepRuns() : all.filter(here).slice(-LATEST));
});

/** @type {() => Run[]} */
export const drawn = () => runs.value?.filter(({ id }) => drawnIds.value.includes(id)) ?? [];

/** @type {Signal<Record<string, number>>} Each drawn run's colour, which it keeps while drawn. */
export const slots = (() => {
  let given = {};
  return computed(() => {
    given = Object.fromEntries(drawnIds.value.map((id) => [id, given[id]]));
    for (const id of drawnIds.value) {
      for (let slot = 0; given[id] === undefined; slot++) {
        if (!Object.values(given).includes(slot)) given[id] = slot;
      }
    }
    return given;
  });
})();

/** @param {string[]} wanted The ids to draw. @param {Record<string, unknown>} [more] Other state. */
export function draw(wanted, more = {}) {
  state.set({ ...more, [chosen.key]: [...new Set(wanted)].slice(-MAX_DRAWN).join(",") });
}

/** @param {Run[]} fresh New runs, or newer states of known ones. */
export function keep(fresh) {
  runs.value = [...new Map([...(runs.peek() ?? []), ...fresh].map((r) => [r.id, r])).values()];
}

/** @param {string[]} gone */
export function forget(gone) {
  runs.value = runs.peek().filter(({ id }) => !gone.includes(id));
  const left = chosen.value?.split(",").filter((id) => !gone.includes(id));
  state.set(
    { [chosen.key]: left?.join(","), [sweepId.key]: sweepRuns().length ? sweepId.value : null },
    { replace: true },
  );
}

/**
 * It polls: a stream for each racing run would use up the browser's six connections.
 * @param {import("../../signal.js").When} when
 */
export function follow(when) {
  const [listing, fetching] = [api.latest(), api.latest()];
  const rounds = new Signal(0);
  const linked = computed(() => [chosen.value, sweepId.value]);
  const unknown = () => {
    const [named, all] = [chosen.value?.split(",").filter(Boolean) ?? [], runs.peek() ?? []];
    const sweep = sweepId.value && !all.some((run) => run.sweep === sweepId.value);
    return { sweep, runs: named.filter((id) => !all.some((run) => run.id === id)) };
  };
  const list = async (outdated) => {
    const answer = await api.get("runs");
    if (outdated()) return;
    runs.value = answer.runs;
    const lost = unknown();
    if (!lost.sweep && !lost.runs.length) return;
    notify("Some runs in this link are not here. Press Race to make its sweep again.");
    forget(lost.runs);
  };
  when(() => listing(list));
  when(() => {
    const lost = linked.value && runs.peek() && unknown();
    if (lost?.sweep || lost?.runs.length) listing(list);
  });

  const stale = computed(() => {
    const behind = (run) => {
      const known = curves.value.get(run.id)?.run;
      return known?.step !== run.step || known.state !== run.state;
    };
    const live = runs.value?.filter(isActive) ?? [];
    return [...new Set(ids([...drawn().filter(behind), ...live]))].slice(0, AT_ONCE);
  });
  let timer = 0;
  const round = async () => {
    let wait = RETRY;
    try {
      if (stale.peek().length && !document.hidden) await refresh(stale.peek());
      wait = POLL;
    } finally {
      clearTimeout(timer);
      timer = setTimeout(() => rounds.value++, wait);
    }
  };
  when(() => stale.value.length && rounds.value >= 0 && fetching(round));
}

/** @param {string[]} wanted */
async function refresh(wanted) {
  const before = runs.peek();
  const answer = await api.get("curves", { runs: wanted.join(",") });
  // What was renamed, paused or deleted meanwhile is newer than this answer.
  const same = ({ run }) => runs.peek().includes(before.find(({ id }) => id === run.id));
  const fresh = answer.curves.filter(same);
  const kept = [...curves.peek()].filter(([id]) => drawnIds.peek().includes(id));
  curves.value = new Map([...kept, ...fresh.map((one) => [one.run.id, one])]);
  keep(fresh.map(({ run }) => run));
  if (answer.missing.length) forget(answer.missing);
}

/** @param {Run[]} some */
function ids(some) {
  return some.map(({ id }) => id);
}
