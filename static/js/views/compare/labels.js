/** Naming runs by what sets them apart: "rate 0.03", "4 layers". */

import { shown } from "../../controls.js";
import { beginning, counted, number } from "../../format.js";
import { schema } from "../../schema.js";

/** @typedef {import("../../session.js").Run} Run */

const MOST = 3; // settings in one label
const NOUNS = { n_layer: "layer", n_head: "head", steps: "step" };
const DECLARED = schema.settings.gpt; // a neural bigram's settings are among them
const NAMES = Object.keys(DECLARED).sort(
  (a, b) => (DECLARED[b].group === "main") - (DECLARED[a].group === "main"),
);

/** @type {(name: string) => string} A setting's title, for the middle of a sentence. */
export const lowered = (name) =>
  DECLARED[name].title.replace(/^.(?!ayerNorm)/, (c) => c.toLowerCase());

/** @type {(name: string, value: unknown) => string} */
export function phrase(name, value) {
  if (name === "tricks") return value;
  return name in NOUNS ? counted(value, NOUNS[name]) : `${lowered(name)} ${shown(value)}`;
}

/** @type {(run: Run) => string} What sets it apart in its sweep. */
export const sweptPhrase = (run) =>
  run.swept.setting === "bpe_vocab"
    ? setting(run, "bpe_vocab")
    : phrase(run.swept.setting, run.swept.value);

/**
 * For a legend: as few words as tell these runs apart.
 * @param {Run[]} runs
 * @returns {Record<string, string>} By id.
 */
export function labels(runs) {
  const varies = (read) => new Set(runs.map(read)).size > 1;
  const oneSweep = runs.every(
    (run) => run.sweep && run.sweep === runs[0].sweep && !run.changes.length,
  );
  const [texts, kinds] = [varies((run) => run.text_digest), varies((run) => run.kind)];
  const byKind = Object.entries(Object.groupBy(runs, ({ kind }) => kind));
  const telling = Object.fromEntries(byKind.map(([kind, group]) => [kind, apart(group)]));
  const words = runs.map((run) => {
    const own = oneSweep ? [sweptPhrase(run)] : telling[run.kind](run);
    return [
      texts && run.corpus_name,
      kinds && (run.kind === "gpt" ? "GPT" : "neural bigram"),
      ...own,
      run.parent && `from step ${run.parent.step}`,
    ]
      .filter(Boolean)
      .join(", ");
  });
  const label = (run, i) => {
    const renamed = !/^(GPT|Bigram) #\d+$/.test(run.name);
    const needed = renamed || words.filter((other) => other === words[i]).length > 1;
    const named = [(needed || !words[i]) && beginning(run.name, 24), words[i]].filter(Boolean);
    return named.join(": ") + (run.sees_future ? " (sees the future)" : "");
  };
  return Object.fromEntries(runs.map((run, i) => [run.id, label(run, i)]));
}

/** @param {Run} run @returns {string} For a table: how it departs from its text's default. */
export function departure(run) {
  const { differs, swept, parent } = run;
  if (!differs) return "";
  const tricks = swept?.setting === "tricks" && !run.changes.length;
  const first = swept && swept.setting !== "tricks" ? [swept.setting] : [];
  const names = [
    ...new Set([...first, ...NAMES.filter((name) => differs.settings.includes(name))]),
  ];
  const room = names.length > MOST + 2 ? MOST + 1 : MOST + 2;
  const words = [
    differs.preset && schema.presets[differs.preset].label,
    ...names.slice(0, room).map((name) => setting(run, name)),
    names.length > room && `and ${names.length - room} more`,
  ].filter(Boolean);
  const own = tricks ? `tricks: ${swept.value}` : words.join(", ") || "default";
  return parent ? `${own}; from step ${number(parent.step)} of ${parent.name}` : own;
}

/**
 * The settings that differ. Of many, those that tell the runs apart, and a count of the others in
 * which a run is unlike most.
 * @param {Run[]} runs Of one kind.
 * @returns {(run: Run) => string[]}
 */
function apart(runs) {
  const groups = (names) =>
    new Set(runs.map((run) => names.map((name) => setting(run, name)).join())).size;
  const differing = NAMES.filter((name) => name in runs[0].config && groups([name]) > 1);
  const picked = differing.filter((name) => differing.length <= MOST || name === "tokenizer");
  while (picked.length < Math.min(MOST, differing.length)) {
    const gain = (name) => groups([...picked, name]);
    const best = differing.reduce((a, b) => (gain(b) > gain(a) ? b : a));
    if (gain(best) === groups(picked)) break;
    picked.push(best);
  }
  const usual = (name) => {
    const alike = Object.entries(Object.groupBy(runs, (run) => setting(run, name)));
    return [name, alike.reduce((a, b) => (b[1].length > a[1].length ? b : a))[0]];
  };
  const unsaid = differing.filter((name) => !picked.includes(name)).map(usual);
  return (run) => {
    const more = unsaid.filter(([name, words]) => setting(run, name) !== words).length;
    return [...picked.map((name) => setting(run, name)), more > 0 && `and ${more} more`];
  };
}

/** @type {(run: Run, name: string) => string} With its first value, if it changed mid-run. */
function setting({ config, first_config: first, facts }, name) {
  if (name === "bpe_vocab" && config.tokenizer === "bpe" && facts.vocab_size !== config[name])
    return `${phrase(name, facts.vocab_size)} (${shown(config[name])} asked)`;
  const changed = first && first[name] !== config[name] && !(name in NOUNS);
  return changed
    ? `${phrase(name, first[name])} → ${shown(config[name])}`
    : phrase(name, config[name]);
}
