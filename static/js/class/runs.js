/** What the board's panels say alike about a student's run. */

import { Signal } from "../signal.js";

/** @type {Signal<string | null>} The student under the pointer, whose curve is lit. */
export const pointedAt = new Signal(null);

/** @type {(run: {state: string} | null) => boolean} */
export const isTraining = (run) => ["queued", "training"].includes(run?.state);

/**
 * A link that opens a run in the playground, beside the board.
 * @param {{id: string, kind: string, corpus?: string}} run
 */
export function opening({ id, kind, corpus }) {
  const keys = new URLSearchParams({ tab: kind === "gpt" ? "gpt" : "learn", [`run.${kind}`]: id });
  if (corpus) keys.set("text", corpus);
  return { href: `./#${keys}`, target: "_blank" };
}
