/** Values that remember who read them. A view is a few effects, each redone when its values change. */

/** @typedef {{work: () => unknown, rank: number, sources: Set<Set<Effect>>, undo?: unknown}} Effect */
/** @typedef {(work: () => unknown) => void} When An effect that runs only while its view shows. */

/** @type {Effect | null} */
let reader = null;
/** @type {Set<Effect>} */
const due = new Set();
let made = 0;

/** @template T */
export class Signal {
  #value;
  /** @type {Set<Effect>} */
  #readers = new Set();

  /** @param {T} value */
  constructor(value) {
    this.#value = value;
  }

  get value() {
    if (reader) reader.sources.add(this.#readers.add(reader));
    return this.#value;
  }

  set value(value) {
    if (value === this.#value) return;
    this.#value = value;
    for (const stale of this.#readers) {
      if (!due.has(stale)) queueMicrotask(runNext);
      due.add(stale);
    }
  }

  /** The value, without depending on it. */
  peek() {
    return this.#value;
  }
}

/**
 * Do `work` now, and again whenever a signal that it read (before any `await`) changes.
 * If it returns a function, that is called first, to undo it.
 * @param {() => unknown} work
 */
export function effect(work) {
  run({ work, rank: ++made, sources: new Set() });
}

/**
 * A signal that follows `work`, and changes only when the result differs as JSON.
 * @template T
 * @param {() => T} work
 * @returns {Signal<T>}
 */
export function computed(work) {
  const result = new Signal(/** @type {T} */ (undefined));
  const follow = () => {
    const value = work();
    if (JSON.stringify(value) !== JSON.stringify(result.peek())) result.value = value;
  };
  run({ work: follow, rank: -1 / ++made, sources: new Set() });
  return result;
}

/**
 * @template T
 * @param {() => T} work
 * @returns {T} Its result. The effect that is running does not depend on what it reads.
 */
export function untracked(work) {
  return readAs(null, work);
}

/** Computed values go first, so that no effect sees a stale one; then effects, oldest first. */
function runNext() {
  const next = [...due].reduce((a, b) => (b.rank < a.rank ? b : a));
  due.delete(next);
  run(next);
}

/** @param {Effect} job */
function run(job) {
  for (const readers of job.sources) readers.delete(job);
  job.sources.clear();
  if (typeof job.undo === "function") untracked(job.undo);
  job.undo = readAs(job, job.work);
}

/**
 * @template T
 * @param {Effect | null} job
 * @param {() => T} work
 */
function readAs(job, work) {
  const outer = reader;
  reader = job;
  try {
    return work();
  } finally {
    reader = outer;
  }
}
