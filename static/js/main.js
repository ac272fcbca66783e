/** Starts the page: the top bar, and each tab's view when it is first opened. */

import { online } from "./api.js";
import { restrictable } from "./controls.js";
import { fill, h, icon } from "./dom.js";
import { schema } from "./schema.js";
import { gpt, isVisitor, openRun } from "./session.js";
import { computed, effect } from "./signal.js";
import * as state from "./state.js";
import { text } from "./text.js";
import { switchTheme } from "./theme.js";

/** @type {(id: string) => HTMLElement} */
const byId = (id) => document.getElementById(id);
const links = [...document.querySelectorAll("a[data-tab]")];
const tabs = links.map((link) => link.dataset.tab);
const tab = state.param("tab", tabs[0], tabs);

/** @param {HTMLElement} link Its view is `views/NAME.js`, which exports `mount(root, when)`. */
function addTab(link) {
  const name = link.dataset.tab;
  const root = byId(`view-${name}`);
  /** @type {import("./signal.js").When} */
  const when = (work) => effect(() => (tab.value === name && online.value ? work() : undefined));
  let opened = false;
  link.addEventListener("click", (event) => {
    event.preventDefault();
    tab.value = name;
  });
  effect(() => {
    root.hidden = tab.value !== name;
    link.ariaCurrent = root.hidden ? null : "page";
    if (root.hidden || !online.value || opened) return;
    opened = true;
    import(`./views/${name}.js`).then(({ mount }) => mount(root, when));
  });
}

for (const link of links) addTab(link);
const lesson = state.param("lesson", null);
let lessonsMounted = false;
byId("lessons").onclick = () => state.set({ lesson: lesson.value === null ? "" : null });
effect(() => {
  byId("lesson").hidden = lesson.value === null;
  byId("lessons").ariaExpanded = lesson.value !== null;
  if (lesson.value === null || lessonsMounted) return;
  lessonsMounted = true;
  import("./lessons/panel.js").then(({ mount }) => mount(byId("lesson"), lesson));
});

state.ignoreUnknown([
  "count.",
  "learn.",
  "attention.",
  "inside.",
  "compare.",
  "lesson",
  "sample.c",
]);

const textName = computed(() => {
  const run = ["gpt", "inside"].includes(tab.value) ? gpt.run.value : null;
  return isVisitor(run) ? "No text" : (text.value?.name ?? "Loading…");
});
effect(() => fill(byId("text"), h("span", textName.value), icon("down")));
restrictable("text", byId("text").parentElement, byId("text"));
byId("text").onclick = async () => (await import("./views/texts/picker.js")).pickText();
byId("share").onclick = async () => (await import("./views/share.js")).share();
fill(byId("theme"), icon("theme")).onclick = switchTheme;

addEventListener(
  "dragover",
  (event) => event.dataTransfer.types.includes("Files") && event.preventDefault(),
);
addEventListener("drop", async (event) => {
  const [file] = event.dataTransfer.files;
  if (!file) return;
  event.preventDefault();
  if (file.name.endsWith(".safetensors"))
    return openRun(await (await import("./views/export.js")).importModel(file));
  if (!byId("text").disabled) (await import("./views/texts/upload.js")).addText(file);
});

if (schema.class_mode) (await import("./class/student.js")).mount(byId("who"));
