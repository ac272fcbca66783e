/** Checks that any GPT should pass, and switches that break them. */

import { toggle } from "../../controls.js";
import { fill, h, icon, svg } from "../../dom.js";
import { counted, fixed, number } from "../../format.js";
import { settings } from "../../schema.js";
import { gpt, isVisitor } from "../../session.js";
import { param } from "../../state.js";
import { card } from "../../ui.js";
import { ask, model } from "./look.js";
import { figure } from "./pictures.js";

/** @type {(check: {measured: number}) => string} */
const gap = ({ measured }) => (measured ? figure(measured) : "0");

const SWITCHES = {
  causal: ["No causal mask", "Every token may look at later ones, the answer included."],
  residual: ["No residuals", "Each branch replaces the stream instead of adding to it."],
  layer_norm: ["No LayerNorm", "Nothing keeps the numbers at a steady size."],
  positions: ["No positions", "Nothing says where a token stands."],
};

/** @type {Record<string, {title: string, how: string, got: (check: any) => string, want: (check: any) => string, why?: string}>} */
const CHECKS = {
  shape: {
    title: "The output has the right shape",
    how: "Rows × tokens go in; a logit for every token of the vocabulary comes out at each.",
    got: ({ measured }) => measured.join(" × "),
    want: ({ expected }) => expected.join(" × "),
  },
  weights: {
    title: "The weights match the formula",
    how: "Counted in the model, against 12 × width² for each block, plus embeddings, norms and biases.",
    got: ({ measured }) => number(measured),
    want: ({ expected }) => number(expected),
  },
  start: {
    title: "It starts by guessing evenly",
    how: "Before any training, the loss should be near ln V, for a vocabulary of V tokens.",
    got: ({ measured }) => fixed(measured, 3),
    want: ({ expected }) => `about ${fixed(expected, 3)}`,
    why: "It starts out confidently wrong, and must spend its first steps unlearning that.",
  },
  overfit: {
    title: "It can learn one batch by heart",
    how: "Trained on the same few random tokens again and again, its loss should fall to nearly 0.",
    got: ({ measured, curve }) => `${fixed(measured, 3)} in ${counted(curve.length - 1, "step")}`,
    want: ({ expected }) => `below ${expected}`,
    why: "Too little gets through this model, forwards or backwards, for it to learn even that.",
  },
  causality: {
    title: "It cannot see the future",
    how: "Change the last token, and measure how far any earlier token’s logits move.",
    got: gap,
    want: () => "exactly 0",
    why: "Earlier predictions depend on a later token. In training it will copy the answer: a fine loss, and nonsense samples.",
  },
  identity: {
    title: "A silenced block changes nothing",
    how: "Silence both branches of the first block, and measure how far the stream moves across it.",
    got: gap,
    want: () => "exactly 0",
    why: "The stream is lost. Without residuals, every block must rebuild all that the next one needs.",
  },
  scale: {
    title: "A loud stream does not deafen a branch",
    how: "Make the stream 10× larger, and measure how much larger attention’s input gets.",
    got: ({ measured }) => `${fixed(measured)}×`,
    want: () => "1×",
    why: "Without LayerNorm, growth in one block is passed on to the next, and can blow up.",
  },
  order: {
    title: "It knows the order of tokens",
    how: "Swap two earlier tokens, and measure how much the first block’s heads change their output.",
    got: gap,
    want: () => "more than rounding",
    why: "Attention is a weighted mean, and a mean has no order: without positions, “ab” is “ba” to it.",
  },
};

/** The switches that stand the other way than in the run. */
const flipped = param("inside.break", "", (raw) =>
  raw.split(",").every((name) => !name || Object.hasOwn(SWITCHES, name)) ? raw : undefined,
);

const flips = () =>
  model.value?.origin === "pretrained" ? [] : flipped.value.split(",").filter(Boolean);
/** @type {(name: string) => boolean} */
const hasPart = (name) => ![false, "none"].includes(model.value?.config[name]);

/** @param {import("../../signal.js").When} when */
export function checkupView(when) {
  const body = () => Object.fromEntries(flips().map((name) => [name, !hasPart(name)]));
  const answer = ask(when, "inside/checkup", body);
  const [list, tally] = [h("ul.checks"), h("span", { role: "status" })];
  when(() => {
    const checks = answer.value?.checks ?? [];
    const found = Object.keys(CHECKS).map(
      (name) => checks.find((check) => check.name === name) ?? { name },
    );
    const failed = checks.filter(({ passed }) => passed === false).length;
    const passed = checks.filter(({ passed }) => passed).length;
    fill(
      list,
      found.map((check) => result(check, checks.length > 0)),
    );
    fill(
      tally,
      checks.length > 0 &&
        h(
          "span.badge",
          { class: failed ? "bad" : "good" },
          failed ? `${failed} failed` : `${passed} passed`,
        ),
    );
  });

  const control = ([name, [title, words]]) => {
    const set = (broken) => {
      const others = flips().filter((other) => other !== name);
      flipped.value = (broken === hasPart(name) ? [...others, name] : others).join(",");
    };
    const get = () => hasPart(name) === flips().includes(name);
    return h("div", toggle({ title, get, set }), h("p.hint", words));
  };
  const switches = h("fieldset.stack", Object.entries(SWITCHES).map(control));
  const onclick = async () => {
    const value = (name, on) => (name === "positions" ? (on ? "learned" : "none") : on);
    const changes = Object.entries(body()).map(([name, on]) => [
      settings.gpt[name].key,
      value(name, on),
    ]);
    await gpt.reset({ ...Object.fromEntries(changes), [flipped.key]: null, tab: "gpt" });
  };
  const train = h("button", { onclick }, "Set up a run this way", icon("right"));
  const hint = h("span");
  when(() => {
    switches.disabled = model.value.origin === "pretrained";
    train.disabled = !flips().length || isVisitor(model.value);
    fill(
      hint,
      switches.disabled
        ? "A GPT-2 is checked as it is, so the checks that need a new model are left out."
        : "Measured just now, on a new model with these settings. They are the tests to write first for a GPT of your own.",
    );
  });
  return [
    card(
      { name: "break", title: "Break it", hint: "Take a part out: which check notices?" },
      switches,
      train,
    ),
    card({ name: "checkup", title: "Check-up", hint, actions: tally }, list),
  ];
}

/** @param {any} check @param {boolean} answered */
function result(check, answered) {
  const { title, how, got, want, why } = CHECKS[check.name];
  const outcome = { true: "passed", false: "failed" }[check.passed] ?? "skipped";
  const measured = check.expected != null;
  const mark = { passed: icon("check"), failed: icon("close"), skipped: "–" }[outcome];
  return h(
    "li",
    { "data-check": check.name, "data-outcome": answered ? outcome : "waiting" },
    h("span.mark", { role: "img", "aria-label": answered ? outcome : "waiting" }, mark),
    h("div", h("h3", title), h("p.hint", how), outcome === "failed" && why && h("p.problem", why)),
    check.curve?.length > 1 ? sparkline(check.curve) : h("span"),
    h(
      "div.found",
      measured
        ? [
            h("b", got(check)),
            h("small", outcome === "skipped" ? "ran out of time" : `expected ${want(check)}`),
          ]
        : answered && h("small", "does not apply"),
    ),
  );
}

/** @param {(number | null)[]} curve */
function sparkline(curve) {
  const top = Math.max(...curve);
  const points = curve.map((loss, i) => `${i / (curve.length - 1)},${1 - (loss ?? top) / top}`);
  const label = `The loss goes from ${fixed(curve[0])} to ${fixed(curve.at(-1))}.`;
  const attributes = {
    viewBox: "0 0 1 1",
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": label,
  };
  return svg("svg.sparkline", attributes, svg("polyline", { points: points.join(" ") }));
}
