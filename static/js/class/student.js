/** What a class adds to the page. */

/** @type {(place: HTMLElement) => void} `place` is in the top bar. */
export function mount() {}
