/** Short messages at the foot of the page, and the tooltip. Both float above dialogs. */

import { ApiError, online } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { effect } from "./signal.js";

const notices = h("div.notices", { popover: "manual", role: "status" });
const tooltip = h("div.tooltip", { popover: "manual", role: "tooltip", "aria-hidden": true });
document.body.append(notices, tooltip);

/**
 * @param {string} message
 * @param {number} [seconds] How long it stays; Infinity until it is closed.
 * @returns {() => void} Takes it away.
 */
export function notify(message, seconds = 4 + message.length / 15) {
  const close = () => notice.remove();
  const button = h("button.quiet", { onclick: close, "aria-label": "Dismiss" }, icon("close"));
  const notice = h("div.notice", h("span", message), button);
  fill(
    notices,
    [...notices.children].filter((old) => old.textContent !== message).slice(-3),
    notice,
  );
  raise(notices);
  if (seconds < Infinity) setTimeout(close, 1000 * seconds);
  return close;
}

/**
 * Show the tooltip beside a box of the viewport. Any element with `data-tip` gets one by itself.
 * @param {import("./dom.js").Child} content
 * @param {{left: number, top: number, bottom: number}} box
 */
export function showTip(content, { left, top, bottom }) {
  raise(fill(tooltip, content));
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  tooltip.style.left = `${Math.max(8, Math.min(left, innerWidth - width - 8))}px`;
  tooltip.style.top = `${top > height + 14 ? top - height - 6 : bottom + 6}px`;
}

export function hideTip() {
  tooltip.togglePopover(false);
}

/** @param {HTMLElement} popover */
function raise(popover) {
  popover.togglePopover(false);
  popover.togglePopover(true);
}

/** @param {Event} event */
function explain({ type, target }) {
  if (type === "focusin" && !target.matches(":focus-visible, .term")) return;
  const owner = target.closest?.(type === "focusin" ? "[data-tip], .control" : "[data-tip]");
  const tip = owner?.dataset.tip ?? owner?.querySelector("[data-tip]")?.dataset.tip;
  if (tip) showTip(tip, owner.getBoundingClientRect());
  else hideTip();
}

document.addEventListener("pointerover", explain);
document.addEventListener("focusin", explain);
for (const type of ["focusout", "scroll", "input"]) document.addEventListener(type, hideTip, true);
document.addEventListener("keydown", ({ key }) => key === "Escape" && hideTip());

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof ApiError)) return;
  event.preventDefault();
  if (event.reason.status) notify(event.reason.message);
});

effect(() => {
  if (online.value) return;
  return notify("The server cannot be reached. Your runs are safe; trying again…", Infinity);
});
