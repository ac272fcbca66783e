/** Everyone's best run within the budget. */

import { fill, h } from "../../dom.js";
import { effect } from "../../signal.js";
import { card, iconButton } from "../../ui.js";
import { setBudget } from "../dialogs/rules.js";
import { poll } from "../poll.js";
import { budgetRule, standings } from "../standings.js";

export function panel() {
  const leaderboard = poll("leaderboard", 2);
  const hint = h("span");
  const body = h("div.scrolls", { tabindex: 0, role: "group", "aria-label": "Standings" });
  effect(() => {
    if (!leaderboard.value) return;
    fill(hint, budgetRule(leaderboard.value));
    fill(body, standings(leaderboard.value));
  });
  const actions = iconButton("edit", "Set the text and budget", () => setBudget(leaderboard));
  return card({ name: "leaderboard", title: "Leaderboard", hint, actions }, body);
}
