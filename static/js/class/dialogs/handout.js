/** Handing a text and settings to everyone. */

import * as api from "../../api.js";
import { h } from "../../dom.js";
import { notify } from "../../notice.js";
import { dialog } from "../../ui.js";
import { field, form } from "../entrance.js";
import { textChoice } from "./texts.js";

const PRIVATE = /^(text$|run\.|compare\.(runs|sweep))/; // these name what only the teacher can open

/** @type {(link: string) => URLSearchParams} */
const keysOf = (link) => new URLSearchParams(link.trim().replace(/^(https?:[^#]*)?#?/, ""));

/**
 * @param {object} start
 * @param {any} [start.current] The handout that is out now.
 * @param {{id: string, name: string}} [start.text] The text of the page that is handed out.
 * @param {string} [start.link] That page's address.
 */
export async function handOut({ current, text, link = current?.link }) {
  const before = current && { id: current.corpus, name: current.corpus_name };
  const choice = await textChoice(text ?? before ?? { id: "names" });
  const oninput = () => {
    const id = keysOf(settings.value).get("text");
    if ([...choice.options].some(({ value }) => value === id)) choice.value = id;
  };
  const settings = h("input", { type: "text", name: "link", value: link, oninput });
  const note = h("input", {
    type: "text",
    name: "message",
    maxlength: 300,
    value: current?.message,
  });

  const send = async () => {
    const kept = [...keysOf(settings.value)].filter(([key]) => !PRIVATE.test(key));
    const body = {
      corpus: choice.value,
      link: `${new URLSearchParams(kept)}`,
      message: note.value,
    };
    await api.put("teacher/handout", body);
    box.close();
    notify("Handed out. Students see it within a few seconds.");
  };
  const body = form(
    "Hand out",
    send,
    field("Text", choice, "To hand out your own, add it in the playground first."),
    field(
      "Settings",
      settings,
      "A link from the playground's Share, which can also lock controls. Empty means the defaults.",
    ),
    field("Message", note),
  );
  const withdraw = () => api.remove("teacher/handout").then(() => box.close());
  if (current) {
    body.lastChild.prepend(h("button", { type: "button", onclick: withdraw }, "Withdraw the last"));
  }
  const box = dialog({ name: "handout", title: "Hand out to the class" }, body);
}
