/** What stays in reach above every view: the model, the prompt, the step and the token. */

import { fill, h, icon } from "../../dom.js";
import { ending, number } from "../../format.js";
import { prompt, promptBox } from "../../parts/prompt.js";
import { gpt, isActive } from "../../session.js";
import { computed, effect } from "../../signal.js";
import { chip, glyph } from "../../tokens.js";
import { PARTS, partName, position, refusal, restoreAll, sheet, silenced, view } from "./look.js";
import { modelPicker } from "./models.js";
import { muteIcon } from "./pictures.js";
import { rewind } from "./rewind.js";

const NEIGHBOURS = 60; // tokens drawn on either side of the chosen one
const MOVES = { ArrowLeft: -1, ArrowRight: 1, PageUp: -20, PageDown: 20, Home: -1e6, End: 1e6 };

/**
 * @param {import("../../signal.js").When} when
 * @param {import("../../signal.js").Signal<any>} map
 * @param {[name: string, label: string][]} sheets
 * @param {import("../../signal.js").Signal<boolean>} following Whether this view is about a token.
 */
export function toolbar(when, map, sheets, following) {
  const problem = h("p.problem", { role: "alert" });
  const tokens = ribbon(when, map);
  when(() => fill(problem, refusal.value));
  when(() => tokens.classList.toggle("idle", !following.value));
  const box = promptBox();
  box.addEventListener("input", () => {
    position.value = null;
  });
  return h(
    "div.card.deck",
    h("div.deck-row", modelPicker(when), box, trainButton(when), rewind(when)),
    h("div.deck-row", sheetTabs(sheets), tokens, silenceBadge(when)),
    problem,
  );
}

/** @param {[name: string, label: string][]} sheets */
function sheetTabs(sheets) {
  let part = "attention"; // the map opens where it was left
  effect(() => {
    if (PARTS.includes(view.value)) part = view.value;
  });
  const tab = ([name, label]) => {
    const onclick = () => {
      view.value = name === "map" ? part : name;
    };
    const button = h("button", { onclick }, label);
    effect(() => {
      button.ariaCurrent = sheet.value === name ? "true" : null;
    });
    return button;
  };
  return h("nav.sheet-tabs", { "aria-label": "Views of the model" }, sheets.map(tab));
}

/** @param {import("../../signal.js").When} when */
function trainButton(when) {
  const onclick = () => (isActive(gpt.run.peek()) ? gpt.pause() : gpt.train());
  const button = h("button.primary", { onclick });
  const verb = computed(() => {
    const run = gpt.run.value;
    if (run?.origin === "draft") return "Train this model";
    return isActive(run) ? "Pause" : run?.state === "paused" && "Resume";
  });
  when(() => {
    button.hidden = !verb.value;
    fill(button, icon(verb.value === "Pause" ? "pause" : "play"), verb.value);
  });
  return button;
}

/** @param {import("../../signal.js").When} when */
function silenceBadge(when) {
  const button = h("button.silence-badge", { onclick: restoreAll });
  when(() => {
    const names = silenced.value.map((part) => partName(...part));
    button.hidden = !names.length;
    button.dataset.tip = `Silenced in every view: ${names.join("; ")}. Click to restore.`;
    fill(button, muteIcon(), `${names.length} silenced`, icon("close"));
  });
  return button;
}

/**
 * The prompt's tokens, to choose from. To the keyboard it is one slider, however long it is.
 * @param {import("../../signal.js").When} when
 * @param {import("../../signal.js").Signal<any>} map
 */
function ribbon(when, map) {
  const onkeydown = (event) => {
    if (!(event.key in MOVES) || !map.peek()) return;
    event.preventDefault();
    const { tokens, position: at } = map.peek();
    const from = Math.min(position.value ?? at, tokens.length - 1);
    position.value = Math.max(0, Math.min(tokens.length - 1, from + MOVES[event.key]));
  };
  const slider = { role: "slider", tabindex: 0, "aria-valuemin": 1, "aria-valuenow": 1, onkeydown };
  const row = h("div.ribbon", { ...slider, "aria-label": "The token to follow" });
  const cut = h("span.badge", { tabindex: 0, hidden: true }, "start cut off");
  const centre = () => {
    row.scrollLeft = (row.querySelector(".followed")?.offsetLeft ?? 0) - row.clientWidth / 2;
  };
  new ResizeObserver(centre).observe(row);
  const shown = computed(() => {
    const { tokens = [], position: at = 0, dropped = "" } = map.value ?? {};
    return { tokens, at, dropped };
  });
  when(() => {
    const { tokens, at, dropped } = shown.value;
    const first = Math.max(0, at - NEIGHBOURS);
    const token = (text, i) => {
      const onclick = () => {
        position.value = first + i;
      };
      return chip(text, { onclick, class: first + i === at && "followed" });
    };
    cut.hidden = !dropped;
    cut.dataset.tip = `The context holds ${number(tokens.length)} tokens, so the model never sees “${glyph(ending(dropped, 40))}”.`;
    fill(row, tokens.slice(first, at + NEIGHBOURS).map(token));
    row.ariaValueMax = Math.max(1, tokens.length);
    row.ariaValueNow = at + 1;
    row.ariaValueText = `“${glyph(tokens[at] ?? prompt.peek())}”, ${number(at + 1)} of ${number(tokens.length)}`;
    centre();
  });
  const tip = "Click a token, or use the arrow keys: the view follows it through the model.";
  return h("div.control.follow", h("span", { "data-tip": tip }, "Follow"), row, cut);
}
