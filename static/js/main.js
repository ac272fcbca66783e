/** Starts the page: the top bar, and each tab's view when it is first opened. */

import { online, slow } from "./api.js";
import { restrictable } from "./controls.js";
import { fill, h, icon } from "./dom.js";
import { notify } from "./notice.js";
import { schema } from "./schema.js";
import { bigram, gpt, openRun } from "./session.js";
import { computed, effect } from "./signal.js";
import * as state from "./state.js";
import { text } from "./text.js";
import { switchTheme } from "./theme.js";

/** @type {(id: string) => HTMLElement} */
const byId = (id) => document.getElementById(id);
const links = [...document.querySelectorAll("a[data-tab]")];
const tabs = links.map((link) => link.dataset.tab);
const tab = state.param("tab", tabs[0], tabs);

/**
 * Load a part of the page when it is first wanted and the server can be reached.
 * @param {() => boolean} wanted
 * @param {string} path A module that exports `mount`.
 * @param {...unknown} args For `mount`.
 */
function mountWhen(wanted, path, ...args) {
  let begun = false;
  const retry = (error) => {
    if (!(error instanceof TypeError)) throw error; // which is how a failed fetch is reported
    [begun, online.value] = [false, false];
  };
  effect(() => {
    if (!wanted() || !online.value || begun) return;
    begun = true;
    import(path).then(({ mount }) => mount(...args), retry);
  });
}

/** @param {HTMLElement} link Its view is `views/NAME.js`, which exports `mount(root, when)`. */
function addTab(link) {
  const name = link.dataset.tab;
  const root = byId(`view-${name}`);
  /** @type {import("./signal.js").When} */
  const when = (work) => effect(() => (tab.value === name && online.value ? work() : undefined));
  link.addEventListener("click", (event) => {
    event.preventDefault();
    tab.value = name;
  });
  effect(() => {
    root.hidden = tab.value !== name;
    link.ariaCurrent = root.hidden ? null : "page";
    if (!root.hidden) root.parentElement.scrollTop = 0;
  });
  mountWhen(() => tab.value === name, `./views/${name}.js`, root, when);
}

for (const link of links) addTab(link);
const lesson = state.param("lesson", null);
byId("lessons").onclick = () => state.set({ lesson: lesson.value === null ? "" : null });
effect(() => {
  byId("lesson").hidden = lesson.value === null;
  byId("lessons").ariaExpanded = lesson.value !== null;
});
mountWhen(() => lesson.value !== null, "./lessons/panel.js", byId("lesson"), lesson);
effect(() => {
  byId("slow").hidden = !slow.value || !online.value;
});

state.ignoreUnknown(["count.", "learn.", "inside.", "compare.", "lesson", "sample.c"]);

const textName = computed(() => {
  const session = { learn: bigram, gpt, inside: gpt }[tab.value];
  return session?.textless.value?.label ?? text.value?.name ?? "Loading…";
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
  if (state.isBarred("text")) return notify("The link that opened this page has fixed its text.");
  (await import("./views/texts/upload.js")).addText(file);
});

if (schema.class_mode) (await import("./class/student.js")).mount(byId("who"));
