/** The dialog for taking a run home. */

/** @type {(run: import("../session.js").Run) => void} */
export function takeHome() {}
