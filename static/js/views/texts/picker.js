/** The dialog for choosing a text, downloading one, and looking after your own. */

import * as api from "../../api.js";
import { fill, h, icon } from "../../dom.js";
import { bytes, counted } from "../../format.js";
import { gpt, isVisitor } from "../../session.js";
import * as state from "../../state.js";
import { freshText, text, textId } from "../../text.js";
import { confirmThen, dialog, iconButton } from "../../ui.js";
import { addText } from "./upload.js";

const POLL = 200; // ms between looks at a download

export async function pickText() {
  const list = h("div.stack");
  const onclick = () => [box.close(), addText()];
  const add = h("button.primary", { onclick }, icon("plus"), "Add your own text");
  const box = dialog(
    { name: "texts", title: "Choose a text" },
    h("div.buttons", add, h("p.hint", "Type it, paste it, or drop a file anywhere on the page.")),
    list,
  );

  const refresh = async () => {
    const { corpora } = await api.get("corpora");
    const groups = Object.entries(Object.groupBy(corpora, ({ group }) => group));
    groups.sort(([, [a]], [, [b]]) => Boolean(b.digest) - Boolean(a.digest)); // uploads first
    fill(
      list,
      groups.map(([name, texts]) => h("section", h("h3", name), h("ul.texts", texts.map(entry)))),
    );
  };

  const choose = async (record, status) => {
    if (!record.ready && !(await fetchText(record, status))) return;
    const changed = record.id !== textId.value || isVisitor(gpt.run.peek());
    if (box.open && changed) state.set(freshText(record.id));
    box.close();
  };

  const entry = (record) => {
    const { id, name, description, credit, ready, own, download_size } = record;
    const status = h(
      "span.status",
      { role: "status" },
      !ready && h("span.badge", `Download, ${bytes(download_size)}`),
    );
    const size = record.items
      ? counted(record.items, "item")
      : counted(record.characters ?? 0, "character");
    const attributes = {
      onclick: () => choose(record, status),
      "aria-current": id === textId.value,
      "data-text": id,
    };
    const button = h(
      "button.choice",
      attributes,
      h("b", name),
      h("span", description ?? size),
      credit && h("small", credit),
      status,
    );
    return h("li", button, own && h("span.actions", ownersButtons(record, refresh)));
  };
  await refresh();
}

/** @type {(message: string) => unknown[]} What stands in backticks is a command. */
const coded = (message) => message.split("`").map((part, i) => (i % 2 ? h("code", part) : part));

/**
 * @param {{id: string}} record
 * @param {HTMLElement} status
 * @returns {Promise<boolean>} Whether it arrived.
 */
async function fetchText({ id }, status) {
  for (;;) {
    const started = status.querySelector("progress");
    const record = started
      ? (await api.get("corpora")).corpora.find((other) => other.id === id)
      : await api.post(`corpora/${id}/download`);
    const { done, total, running, error } = record.transfer ?? {};
    if (!running) {
      fill(status, error && h("span.badge.bad", "Not downloaded"));
      if (error) dialog({ name: "download", title: "The download failed" }, h("p", coded(error)));
      return record.ready;
    }
    fill(status, h("progress", { value: done, max: total, "aria-label": "Downloaded" }));
    await new Promise((resolve) => setTimeout(resolve, POLL));
  }
}

/**
 * @param {{id: string, name: string}} record
 * @param {() => Promise<void>} refresh
 */
function ownersButtons({ id, name }, refresh) {
  const rename = () =>
    confirmThen({ title: "Rename this text", action: "Rename", value: name }, async (value) => {
      const renamed = await api.patch(`corpora/${id}`, { name: value });
      if (text.peek()?.id === id) text.value = { ...text.peek(), ...renamed };
      await refresh();
    });
  const message = `“${name}” will be gone. Runs that were trained on it are kept.`;
  const remove = () =>
    confirmThen(
      { title: "Delete this text?", action: "Delete", message, danger: true },
      async () => {
        await api.remove(`corpora/${id}`);
        if (textId.value === id) state.set(freshText(null), { replace: true });
        await refresh();
      },
    );
  return [
    iconButton("edit", `Rename ${name}`, rename),
    iconButton("trash", `Delete ${name}`, remove),
  ];
}
