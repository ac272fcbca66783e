/** The Compare tab: race a sweep, overlay runs, and read their samples side by side. */

import { ladderCard } from "./compare/ladder.js";
import { outcomeCard } from "./compare/outcome.js";
import { overlayCard } from "./compare/overlay.js";
import { follow } from "./compare/runs.js";
import { sideBySideCard } from "./compare/samples.js";
import { sweepPanel } from "./compare/sweep.js";
import { tableCard } from "./compare/table.js";

/** @type {(root: HTMLElement, when: import("../signal.js").When) => void} */
export function mount(root, when) {
  follow(when);
  root.append(
    sweepPanel(when),
    overlayCard(when),
    ladderCard(when),
    outcomeCard(when),
    tableCard(when),
    sideBySideCard(when),
  );
}
