/** The teacher's handout, as a student meets it. */

import { h } from "../dom.js";

/**
 * @param {{corpus: string, corpus_name: string, link: string, message: string}} handout
 * @param {() => void} opened
 * @param {import("../dom.js").Child} [more]
 */
export function handoutLine({ corpus, corpus_name, link, message }, opened, more) {
  const onclick = () => {
    const keys = new URLSearchParams(link);
    keys.set("text", corpus);
    location.hash = keys;
    opened();
  };
  const what = [h("bdi", corpus_name), message && [" · ", h("bdi", message)]];
  return h(
    "p.handout",
    h("span", h("b", "From your teacher: "), what),
    h("button.primary", { onclick }, "Open"),
    more,
  );
}
