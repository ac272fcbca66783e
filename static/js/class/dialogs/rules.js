/** The limits and the leaderboard's budget, as forms made from the server's declarations. */

import * as api from "../../api.js";
import { h } from "../../dom.js";
import { dialog } from "../../ui.js";
import { field, form } from "../entrance.js";
import { textChoice } from "./texts.js";

/** @param {import("../board.js").Board} board */
export async function setLimits(board) {
  const { limits } = await api.get("teacher/settings");
  const { fields, read } = numbers(limits, board.peek().limits);
  const send = async () => {
    await api.patch("teacher/limits", read()).then(board.refresh);
    box.close();
  };
  const box = dialog(
    { name: "limits", title: "Limits for each person" },
    form("Save", send, h("p", "Each is checked before work starts."), h("div.fields", fields)),
  );
}

/** @param {ReturnType<typeof import("../poll.js").poll>} leaderboard */
export async function setBudget(leaderboard) {
  const { budget: now, corpus_name } = leaderboard.peek();
  const { budget } = await api.get("teacher/settings");
  const choice = await textChoice({ id: now.corpus, name: corpus_name });
  const { fields, read } = numbers(budget, now);
  const send = async () => {
    await api.put("teacher/budget", { ...read(), corpus: choice.value }).then(leaderboard.refresh);
    box.close();
  };
  const rule =
    "Finished GPTs count, unless they were imported, forked or trained without the mask.";
  const box = dialog(
    { name: "budget", title: "The leaderboard's budget" },
    form("Save", send, h("p", rule), field("Text", choice, budget.corpus.description), fields),
  );
}

/**
 * @param {Record<string, any>} declared JSON Schema properties. Those that are numbers get a field.
 * @param {Record<string, number>} values
 */
function numbers(declared, values) {
  const inputs = Object.entries(declared)
    .filter(([, { type }]) => type !== "string")
    .map(([name, { type, minimum, maximum }]) => {
      const range = { min: minimum ?? 0, max: maximum, step: type === "integer" ? 1 : "any" };
      return h("input", { type: "number", name, value: values[name], required: true, ...range });
    });
  return {
    fields: inputs.map((input) =>
      field(declared[input.name].title, input, declared[input.name].description),
    ),
    read: () => Object.fromEntries(inputs.map((input) => [input.name, input.valueAsNumber])),
  };
}
