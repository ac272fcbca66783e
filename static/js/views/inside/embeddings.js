/** The token embeddings, flattened to a plane. */

import { fill, h } from "../../dom.js";
import { fixed, number, percent } from "../../format.js";
import { term } from "../../glossary.js";
import { computed } from "../../signal.js";
import { param } from "../../state.js";
import { chip, glyph } from "../../tokens.js";
import { card } from "../../ui.js";
import { ask, checkpoints, look, model } from "./look.js";

/** The first that fits a token gives its colour. The model is told none of this. */
const KINDS = [
  ["vowel", /^[aeiouαεηιουωаеиоуъыэюя]\p{M}*$/u],
  ["other letter", /^\p{Ll}\p{M}*$/u],
  ["capital", /^\s?\p{Lu}/u],
  ["digit", /^\s?\p{N}+$/u],
  ["word or piece", /\p{L}/u],
  ["sign or space", /./s],
];
const NUDGES = 40; // rounds of moving labels off each other
const picked = param("inside.token", null);

/** @type {(token: string) => number} */
const kindOf = (token) =>
  Math.max(
    0,
    KINDS.findIndex(([, pattern]) => pattern.test(token.normalize("NFD"))),
  );

/** @param {import("../../signal.js").When} when */
export function embeddingsView(when) {
  const map = ask(when, "inside/embeddings", () => ({ ...look.value, silence: [] }));
  const [plane, legend, hint] = [h("div.plane", { role: "img" }), h("p.kinds"), h("span")];
  const onchange = () => {
    picked.value = select.value;
  };
  const select = h("select", { onchange, "aria-label": "Token" });
  const near = h("ol.bars");
  const tokens = computed(() => map.value?.tokens ?? []);
  const index = computed(() => {
    const at = tokens.value.indexOf(picked.value);
    return at < 0 ? (map.value?.ids.indexOf(map.value.typed.at(-1)) ?? 0) : at;
  });

  let built;
  when(() => {
    if (built !== tokens.value) {
      built = tokens.value; // otherwise the points stay, so that they glide between checkpoints
      const point = (token) => {
        const onclick = () => {
          picked.value = token;
        };
        return chip(token, { onclick, style: `--kind:var(--series-${kindOf(token)})` });
      };
      const kinds = [...new Set(built.map(kindOf))].sort();
      fill(plane, built.map(point));
      fill(
        legend,
        kinds.map((n) => h("span", { style: `--kind:var(--series-${n})` }, KINDS[n][0])),
      );
      fill(
        select,
        built.map((token) => h("option", { value: token }, glyph(token))),
      );
      plane.classList.toggle("crowded", built.length > 50);
    }
    if (map.value?.tokens.length !== built.length) return fill(near);
    const { points, kept, nearest, cosines } = map.value;
    const places = placed(points, plane);
    const at = Math.max(0, Math.min(index.value, built.length - 1));
    for (const [i, point] of [...plane.children].entries()) {
      Object.assign(point.style, {
        left: `${100 * places[i][0]}%`,
        top: `${100 * (1 - places[i][1])}%`,
      });
      point.classList.toggle("followed", i === at);
      point.classList.toggle("near", nearest[at].includes(i));
    }
    select.selectedIndex = at;
    const { config, facts } = model.value;
    const some =
      built.length < facts.vocab_size
        ? `, for ${built.length} common tokens of ${number(facts.vocab_size)}`
        : "";
    fill(
      hint,
      "Each token’s ",
      term("embedding"),
      ` has ${config.n_embd} numbers. These are the two directions in which they differ most (PCA)${some}, and they hold ${percent(kept)} of the variation.`,
      checkpoints.value.length > 1 && " Replay the training to see groups form.",
    );
    plane.ariaLabel = `${built.length} tokens on a plane. Nearest to “${glyph(built[at])}”: ${nearest[at].map((i) => glyph(built[i])).join(", ")}.`;
    const line = (i, n) =>
      h(
        "li",
        chip(built[i]),
        h("span.track", h("i", { style: `width:${100 * Math.max(0, cosines[at][n])}%` })),
        h("span.value", fixed(cosines[at][n])),
      );
    fill(near, nearest[at].map(line));
  });

  const axes = h(
    "div.axes",
    h("small.up", "second direction"),
    plane,
    h("small.across", "first direction (labels that would overlap are nudged apart)"),
  );
  const alike =
    "Measured on all the numbers, by the cosine: 1 is the same direction, 0 unrelated. The flat map leaves most of them out.";
  return [
    card(
      {
        name: "embeddings",
        title: "Tokens that the model treats alike lie close",
        hint,
        actions: legend,
      },
      axes,
    ),
    card({ name: "nearest", title: "Nearest to", actions: select }, near, h("p.hint", alike)),
  ];
}

/**
 * @param {number[][]} points
 * @param {HTMLElement} plane Its children are their labels.
 * @returns {number[][]} Where each goes, as shares of the plane's width and height.
 */
function placed(points, plane) {
  const ranges = [0, 1].map((axis) => {
    const values = points.map((point) => point[axis] ?? 0);
    return [Math.min(...values), Math.max(...values)];
  });
  const places = points.map((point) =>
    ranges.map(
      ([low, high], axis) => 0.05 + (0.9 * ((point[axis] ?? 0) - low)) / (high - low || 1),
    ),
  );
  const room = [plane.clientWidth, plane.clientHeight];
  const sizes = [...plane.children].map((label) => [label.offsetWidth, label.offsetHeight]);
  const nudge = (a, b) => {
    const gaps = room.map((pixels, axis) => (places[b][axis] - places[a][axis]) * pixels);
    const overlaps = gaps.map((gap, axis) => (sizes[a][axis] + sizes[b][axis]) / 2 - Math.abs(gap));
    if (Math.min(...overlaps) <= 0) return;
    const axis = overlaps[0] < overlaps[1] ? 0 : 1;
    const step = ((gaps[axis] < 0 ? -1 : 1) * overlaps[axis]) / 2 / room[axis];
    places[a][axis] = Math.max(0.02, Math.min(0.98, places[a][axis] - step));
    places[b][axis] = Math.max(0.02, Math.min(0.98, places[b][axis] + step));
  };
  for (let round = 0; round < NUDGES; round++) {
    for (let a = 0; a < places.length; a++) for (let b = 0; b < a; b++) nudge(a, b);
  }
  return places;
}
