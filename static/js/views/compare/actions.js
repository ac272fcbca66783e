/** What can be done with a run: open, fork, take home, rename, delete. And bringing one in. */

import * as api from "../../api.js";
import { h, icon } from "../../dom.js";
import { counted } from "../../format.js";
import { isVisitor, openRun } from "../../session.js";
import * as state from "../../state.js";
import { confirmThen, iconButton } from "../../ui.js";
import { importModel, takeHome } from "../export.js";
import { forkDialog } from "./fork.js";
import { draw, drawnIds, forget, keep, runs } from "./runs.js";

/** @typedef {import("./runs.js").Run} Run */

/** @param {Run} run The buttons act on it as it is when they are pressed. */
export function runButtons(run) {
  const button = (name, label, act) => {
    const now = () => runs.peek().find(({ id }) => id === run.id);
    const element = iconButton(name, label, () => act(now()));
    element.ariaLabel = `${label}: ${run.name}`;
    return element;
  };
  const fork = button("fork", "Fork", forkDialog);
  fork.disabled = isVisitor(run);
  return [
    button("right", "Open", openRun),
    fork,
    button("save", "Take it home", takeHome),
    button("edit", "Rename", rename),
    button("trash", "Delete", (now) => deleteRuns([now])),
  ];
}

/** @param {Run[]} some */
export function deleteRuns(some) {
  const one = some.length === 1;
  const ask = {
    title: one ? `Delete “${some[0].name}”?` : `Delete ${counted(some.length, "run")}?`,
    message: `${one ? "Its" : "Their"} weights and curves will be gone for good. Forks are kept.`,
    action: "Delete",
    danger: true,
  };
  confirmThen(ask, async () => {
    for (const { id, kind } of some) {
      await api.remove(`runs/${id}`).catch((error) => {
        if (error.status !== 404) throw error;
      });
      if (state.raw(`run.${kind}`) === id) state.set({ [`run.${kind}`]: null }, { replace: true });
      forget([id]);
    }
  });
}

export function importButton() {
  const onchange = async () => {
    const [file] = input.files;
    input.value = "";
    if (!file) return;
    button.disabled = true;
    const run = await importModel(file).finally(() => {
      button.disabled = false;
    });
    draw([...drawnIds.peek(), run.id]);
    keep([run]);
  };
  const input = h("input", { type: "file", accept: ".safetensors", hidden: true, onchange });
  const button = h(
    "button.quiet",
    { onclick: () => input.click() },
    icon("plus"),
    "Import a model",
  );
  return [button, input];
}

/** @param {Run} run */
function rename({ id, name }) {
  confirmThen({ title: "Rename this run", action: "Rename", value: name }, async (value) =>
    keep([await api.patch(`runs/${id}`, { name: value })]),
  );
}
