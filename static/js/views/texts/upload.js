/** The dialog for adding a text, which shows how it was read before anything is kept. */

import * as api from "../../api.js";
import { segmented, toggle } from "../../controls.js";
import { fill, h } from "../../dom.js";
import { bytes, counted } from "../../format.js";
import { term } from "../../glossary.js";
import { countTable } from "../../parts/table.js";
import { Heatmap } from "../../plots/heatmap.js";
import { schema } from "../../schema.js";
import { effect, Signal } from "../../signal.js";
import * as state from "../../state.js";
import { freshText } from "../../text.js";
import { chip } from "../../tokens.js";
import { dialog, showingRefusal } from "../../ui.js";

const EXAMPLE = "anna\nhannah\nnoah\nnora\naaron";
const LONG = 100_000; // characters: more would make a text box slow, so they are handled as a file
const WHOLE_LINES = "*";

/**
 * @param {File} [file]
 * @param {string} [typed] What the text box starts with.
 */
export function addText(file, typed = EXAMPLE) {
  for (const open of document.querySelectorAll("dialog")) open.close();
  /** @type {Signal<Blob>} A File, or what was typed. */
  const source = new Signal(file ?? new Blob([typed]));
  const options = new Signal({ mode: null, column: null, header: null, lowercase: false });
  /** @type {Signal<any>} */
  const preview = new Signal(null);
  /** @type {Signal<string[]>} A table's columns, which a refusal can name too. */
  const columns = new Signal([]);
  const change = (key) => (value) => {
    options.value = { ...options.peek(), [key]: value };
  };
  const use = (blob) => {
    options.value = { ...options.peek(), mode: null, column: null, header: null };
    [source.value, preview.value, columns.value] = [blob, null, []]; // the last preview was of another text
  };

  const area = h(
    "textarea",
    { "aria-label": "Your text", spellcheck: "false", dir: "auto", autofocus: true },
    typed,
  );
  area.oninput = () => {
    source.value = new Blob([area.value]);
  };
  area.onpaste = (event) => {
    const pasted = event.clipboardData.getData("text");
    if (pasted.length < LONG) return;
    event.preventDefault();
    const { value, selectionStart, selectionEnd } = area;
    use(
      new File([value.slice(0, selectionStart), pasted, value.slice(selectionEnd)], "Pasted text"),
    );
  };
  const picker = h("input", {
    type: "file",
    hidden: true,
    onchange: () => picker.files[0] && use(picker.files[0]),
  });
  const fileName = h("p");
  const backToTyping = h("button", { onclick: () => use(new Blob([area.value])) }, "Type instead");
  const chosenFile = h("div.chosen-file", fileName, backToTyping);
  const column = h("select", { id: "column", onchange: () => change("column")(column.value) });
  const columnControl = h("div.control.select", h("label", { for: "column" }, "Column"), column);
  const question = h("div.stack.question", { role: "status" });
  const header = () => options.value.header ?? preview.value?.header;
  const headerControl = toggle({
    title: "First row is a header",
    description: "Switch this off if the first row is part of the text.",
    get: header,
    set: (value) => {
      options.value = { ...options.peek(), header: value, column: null };
    },
  });
  const [problem, bar] = [
    h("p.problem", { role: "alert" }),
    h("progress", { "aria-label": "Reading", hidden: true }),
  ];

  /** Send the text, with progress. Once it is all sent, the bar shows that it is being read. */
  const send = async (path) => {
    const [blob, limit] = [source.peek(), schema.limits.text_bytes];
    if (blob.size > limit) {
      const message = `That is ${bytes(blob.size)}, over the limit of ${bytes(limit)}. Use a part of the text: a megabyte is plenty.`;
      throw new api.ApiError(413, { message });
    }
    const progress = (share) =>
      share < 1 ? Object.assign(bar, { value: share }) : bar.removeAttribute("value");
    bar.hidden = blob.size < LONG;
    return api.upload(path, { name: blob.name, ...options.peek() }, blob, progress).finally(() => {
      bar.hidden = true;
    });
  };
  const keep = async () => {
    submit.disabled = true;
    await showingRefusal(problem, async () => {
      state.set(freshText((await send("corpora")).id));
      box.close();
    }).finally(() => {
      submit.disabled = false;
    });
  };
  const submit = h("button.primary", { onclick: keep }, "Use this text");

  const reading = api.latest();
  effect(() => {
    const [blob] = [source.value, options.value];
    [area.hidden, chosenFile.hidden] = [blob instanceof File, !(blob instanceof File)];
    fill(fileName, h("b", blob.name), h("br"), bytes(blob.size));
    const read = async () => {
      try {
        preview.value = await send("corpora/preview");
        columns.value = preview.peek().columns;
      } catch (error) {
        [preview.value, columns.value] = [null, error.columns ?? []];
        if (!error.columns || options.peek().column !== null) throw error;
      }
    };
    reading(() => showingRefusal(problem, read));
  });
  effect(() => {
    const choices = [...columns.value.map((name) => [name, name]), [WHOLE_LINES, "(whole lines)"]];
    fill(
      column,
      choices.map(([value, label]) => h("option", { value }, label)),
    );
    column.value = preview.value?.column ?? "";
    columnControl.hidden = !columns.value.length;
    headerControl.hidden = !columns.value.length || header() === undefined;
    submit.disabled = !preview.value;
    const asking = !preview.value && options.value.column === null && columns.value.length > 0;
    const choice = ([value, label]) =>
      h("button", { onclick: () => change("column")(value) }, label);
    fill(
      question,
      asking && [
        h("h3", "This looks like a table. Which column holds your text?"),
        h("div.buttons", choices.map(choice)),
      ],
    );
  });

  const inputs = h(
    "div.stack",
    area,
    chosenFile,
    h(
      "div.buttons",
      h("button", { onclick: () => picker.click() }, "Choose a file…"),
      picker,
      h("p.hint", `Text, CSV or TSV, up to ${bytes(schema.limits.text_bytes)}.`),
    ),
    segmented({
      title: "Read as",
      description: "A list has one separate item on each line. Prose is one running text.",
      options: [
        ["lines", "List"],
        ["prose", "Prose"],
      ],
      get: () => options.value.mode ?? preview.value?.mode,
      set: change("mode"),
    }),
    columnControl,
    headerControl,
    toggle({
      title: "Lower case",
      description: "Fewer different characters are quicker to learn.",
      get: () => options.value.lowercase,
      set: change("lowercase"),
    }),
  );
  const box = dialog(
    { name: "upload", title: "Your own text" },
    h("div.halves", inputs, h("div.stack.preview", bar, problem, question, previewOf(preview))),
    h("div.buttons", submit),
  );
}

/** @param {Signal<any>} preview */
function previewOf(preview) {
  const [facts, map] = [h("div.stack"), new Heatmap({ square: true })];
  effect(() => {
    const read = preview.value;
    map.element.hidden = !read?.table;
    map.table.value = read?.table ? countTable(read.table) : null;
    if (!read) return fill(facts);
    const list = read.mode === "lines";
    const glimpse = (parts) =>
      h(
        "dd.glimpse",
        { dir: "auto" },
        parts.join(list ? ", " : "") || "nothing: the text is too short to train on",
      );
    const size = [
      list ? `A list of ${counted(read.items, "item")}` : "Prose",
      counted(read.characters, "character"),
      `${read.facts.vocab_size} different tokens`,
    ];
    return fill(
      facts,
      h("p", h("b", size.join(" · "))),
      read.notes.map((note) => h("p.hint", note)),
      h(
        "dl.read",
        h("dt", "Tokens"),
        h(
          "dd.glimpse",
          read.vocabulary.map((token) => chip(token)),
        ),
        h("dt", "Begins"),
        glimpse(read.first),
        h("dt", term("held-out", "Held out")),
        glimpse(read.held_out),
      ),
    );
  });
  return [facts, map.element];
}
