/** One student: their runs, and what the teacher can do for them. */

import * as api from "../../api.js";
import { h } from "../../dom.js";
import { bytes, counted, fixed } from "../../format.js";
import { confirmThen, dialog } from "../../ui.js";
import { address, ticket } from "../address.js";
import { opening } from "../runs.js";

/**
 * @param {string} id
 * @param {import("../board.js").Board} board
 */
export async function showStudent(id, board) {
  const path = `teacher/students/${id}`;
  const { name, runs, disk_bytes } = await api.get(path);
  const done = () => {
    box.close();
    return board.refresh();
  };
  const rename = () =>
    confirmThen({ title: "Rename the student", action: "Rename", value: name }, (typed) =>
      api.patch(path, { name: typed }).then(done),
    );
  const remove = () => {
    const message =
      "They are signed out, and their texts, runs and lesson answers are erased for good.";
    confirmThen({ title: `Remove ${name}?`, action: "Remove", message, danger: true }, () =>
      api.remove(path).then(done),
    );
  };
  const letReturn = async () => {
    const invitation = await api.post(`${path}/return`, { address: address.peek() });
    const how = `Whoever uses this first gets the workspace, so show it to them alone. It works once, for ${invitation.minutes} minutes.`;
    dialog({ name: "return", title: `Return code for ${name}` }, h("p", how), ticket(invitation));
  };

  const box = dialog(
    { name: "student", title: h("bdi", name) },
    h("p.hint", `${counted(runs.length, "run")}, ${bytes(disk_bytes)} of disk.`),
    runs.length > 0 && h("div.scrolls", table(runs.toReversed())),
    h(
      "div.buttons",
      h("button", { onclick: letReturn }, "Return code"),
      h("button", { onclick: rename }, "Rename"),
      h("button", { onclick: remove }, "Remove"),
    ),
  );
}

/** @param {any[]} runs */
function table(runs) {
  const row = (run) =>
    h(
      "tr",
      h("th", { scope: "row" }, h("a", opening(run), h("bdi", run.name))),
      h("td", h("bdi", run.corpus_name)),
      h("td", run.state, run.sees_future && ", no mask"),
      h("td.n", run.val_loss !== null && fixed(run.val_loss_per_char, 3)),
    );
  const head = [h("th", "Run"), h("th", "Text"), h("th", "State"), h("th.n", "Held-out loss")];
  return h("table", h("thead", h("tr", head)), h("tbody", runs.map(row)));
}
