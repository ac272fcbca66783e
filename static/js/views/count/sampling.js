/** Writing with the table: finished samples, or one draw at a time. */

import * as api from "../../api.js";
import { fill, h, icon } from "../../dom.js";
import { number, percent } from "../../format.js";
import { drawAgain, sampleList } from "../../parts/samples.js";
import { settings, valuesOf } from "../../schema.js";
import { Signal } from "../../signal.js";
import { text, unit } from "../../text.js";
import { chip } from "../../tokens.js";
import { card } from "../../ui.js";

/**
 * @param {Signal<[number, number] | null>} drawing Is told the pair that was just drawn.
 * @param {import("../../signal.js").When} when
 */
export function samplingCard(drawing, when) {
  /** @type {Signal<any[]>} */
  const samples = new Signal([]);
  /** @type {Signal<{sample: number, draws: number} | null>} */
  const place = new Signal(null);
  const list = h("div.samples.scrolls", { tabindex: 0, role: "group", "aria-label": "Samples" });
  const asking = api.latest();

  when(() => {
    if (!text.value) return;
    const { id, mode, facts } = text.value;
    const size =
      mode === "lines" && facts.longest_item <= 24
        ? { count: 12, max_tokens: 40 }
        : { count: mode === "lines" ? 3 : 1, max_tokens: 160 };
    const body = {
      ...valuesOf("tokens"),
      ...valuesOf("count"),
      ...size,
      seed: settings.sample.seed.value,
    };
    asking(async () => {
      samples.value = (await api.post(`corpora/${id}/sample`, body)).samples;
      place.value = null;
    });
  });

  const next = () => {
    const { sample = 0, draws = 0 } = place.peek() ?? {};
    const ended = draws >= (samples.peek()[sample]?.pairs.length ?? 0);
    place.value = ended
      ? { sample: (sample + 1) % samples.peek().length, draws: 1 }
      : { sample, draws: draws + 1 };
  };
  const stop = () => {
    place.value = null;
    draw.focus();
  };
  const draw = h("button.primary", { onclick: next });
  const all = h("button", { onclick: stop }, "Show all");

  when(() => {
    const pairs =
      place.value && samples.value[place.value.sample].pairs.slice(0, place.value.draws);
    fill(
      draw,
      icon("step"),
      pairs ? `Draw the next ${unit.value}` : `Draw one ${unit.value} at a time`,
    );
    [draw.disabled, all.hidden] = [!samples.value.length, !pairs];
    drawing.value = pairs?.at(-1).ids ?? null;
    list.ariaLive = pairs ? "polite" : null;
    fill(list, pairs ? soFar(pairs) : text.peek() && sampleList(samples.value, text.peek().mode));
  });

  const hint = "Each token is drawn from the last one’s row.";
  return card(
    { name: "samples", title: "Samples", hint, actions: drawAgain() },
    list,
    h("div.buttons", draw, all),
  );
}

/** @param {{tokens: string[], count: number, p: number}[]} pairs */
function soFar(pairs) {
  const { tokens, count, p } = pairs.at(-1);
  return [
    h(
      "p.spelled",
      chip(pairs[0].tokens[0]),
      pairs.map((pair) => chip(pair.tokens[1])),
    ),
    h(
      "p",
      "The lit row, ",
      chip(tokens[0]),
      ", counted ",
      chip(tokens[1]),
      ` ${number(count)}×: a ${percent(p)} chance, and it came up.`,
    ),
  ];
}
