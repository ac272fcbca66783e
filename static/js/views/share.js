/** The dialog with a link to the page as it stands, in which controls can be locked or hidden. */

import { segmented } from "../controls.js";
import { fill, h } from "../dom.js";
import { settings } from "../schema.js";
import { effect, Signal } from "../signal.js";
import * as state from "../state.js";
import { text } from "../text.js";
import { dialog } from "../ui.js";

/** @type {(keys: object) => [key: string, title: string][]} */
const titled = (keys) => Object.values(keys).map(({ key, setting }) => [key, setting.title]);

export function share() {
  const { prompt, temperature, top_k, top_p } = settings.sample;
  const groups = {
    Everywhere: [["text", "Text"], ["pace", "Pace"], ...titled(settings.tokens)],
    Count: titled(settings.count),
    Learn: titled(settings.bigram).filter(([key]) => key !== "bigram.seed"),
    GPT: [
      ["preset", "Preset"],
      ...titled(settings.gpt),
      ...titled({ prompt, temperature, top_k, top_p }),
    ],
    Compare: [
      ["compare.setting", "Sweep’s setting"],
      ["compare.values", "Sweep’s values"],
    ],
  };
  const marked = (list, mark) => list.value.split(",").map((key) => [key, mark]);
  const marks = new Signal(
    Object.fromEntries([...marked(state.locked, "lock"), ...marked(state.hidden, "hide")]),
  );
  const keysWith = (mark) =>
    Object.keys(marks.value)
      .filter((key) => key && marks.value[key] === mark)
      .join(",") || null;

  const address = h("input", {
    type: "text",
    readonly: true,
    "aria-label": "Link",
    onfocus: () => address.select(),
  });
  const copy = () => {
    address.select();
    // navigator.clipboard does not exist over plain HTTP, which a class often uses.
    fill(button, document.execCommand("copy") ? "Copied" : "Press Ctrl+C");
  };
  const button = h("button.primary", { onclick: copy });
  effect(() => {
    const own = state.without("run.", "compare.runs", "compare.sweep"); // runs are private
    address.value = state.link({ ...own, hide: keysWith("hide"), lock: keysWith("lock") });
    fill(button, "Copy");
  });

  const row = ([key, title]) =>
    segmented({
      title,
      options: [
        ["", "Free"],
        ["lock", "Locked"],
        ["hide", "Hidden"],
      ],
      get: () => marks.value[key] ?? "",
      set: (mark) => {
        marks.value = { ...marks.peek(), [key]: mark };
      },
    });
  dialog(
    { name: "share", title: "Share this page" },
    h(
      "p",
      "The link holds the tab, the text, every setting, the seed and the prompt. Whoever opens it and presses Train gets your run.",
    ),
    text.peek()?.own &&
      h("p.hint", "This text is your own, so the link finds it only in your workspace."),
    h("div.buttons", address, button),
    h(
      "details.more",
      h("summary", "For a class: lock or hide controls"),
      Object.entries(groups).map(([name, keys]) => [h("h3", name), h("div.marks", keys.map(row))]),
    ),
  );
}
