/** Numbers, and text that is too long, as the page writes them. */

const grouped = new Intl.NumberFormat("en", { maximumSignificantDigits: 12 });
const compacted = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @type {(n: number) => string} 12,608 */
export const number = (n) => grouped.format(n);

/** @type {(n: number) => string} 12.6k */
export const compact = (n) => compacted.format(n).replace("K", "k");

/** @type {(n: number | null, digits?: number) => string} The server sends infinity as null. */
export const fixed = (n, digits = 2) =>
  n === null
    ? "∞"
    : n
        .toFixed(digits)
        .replace(/^-(?=[0.]*$)/, "")
        .replace("-", "−");

/** @type {(share: number) => string} */
export function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  return `${(100 * share).toFixed(share > 0 && share < 0.0995 ? 1 : 0)}%`;
}

/** @type {(seconds: number) => string} */
export function duration(seconds) {
  if (seconds < 9.95) return `${Math.max(0.1, seconds).toFixed(1)} s`;
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** @type {(n: number) => string} */
export function bytes(n) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, n)) / 3));
  return `${number(Number((n / 1000 ** power).toPrecision(3)))} ${["bytes", "kB", "MB", "GB"][power]}`;
}

/** @type {(n: number, thing: string) => string} "1 layer", "2 layers" */
export const counted = (n, thing) => `${number(n)} ${thing}${n === 1 ? "" : "s"}`;

/** @type {(text: string, most: number) => string} Cut between characters, never inside an emoji. */
export function beginning(text, most) {
  const characters = [...text];
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
}

/** @type {typeof beginning} */
export function ending(text, most) {
  const characters = [...text];
  return characters.length > most ? `…${characters.slice(1 - most).join("")}` : text;
}
