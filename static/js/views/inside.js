/** The Inside tab. */

/** @type {(root: HTMLElement, when: import("../signal.js").When) => void} */
export function mount() {}
