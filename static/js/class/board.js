/** The teacher's board. Each module in panels/ exports `panel(board)`, which returns its card. */

import * as api from "../api.js";
import { fill, h } from "../dom.js";
import "../notice.js";
import { effect } from "../signal.js";
import { entrance, field, form, takeFromLink } from "./entrance.js";
import * as curves from "./panels/curves.js";
import * as invitation from "./panels/invitation.js";
import * as leaderboard from "./panels/leaderboard.js";
import * as lessons from "./panels/lessons.js";
import * as students from "./panels/students.js";
import { poll } from "./poll.js";
import { toolbar } from "./toolbar.js";

/** @typedef {ReturnType<typeof poll>} Board `GET /api/teacher/board`; null until it answers. */

const PANELS = [invitation, curves, leaderboard, students, lessons];
const place = document.body.appendChild(h("div"));

function showBoard() {
  const board = poll("teacher/board", 1);
  const cards = PANELS.map(({ panel }) => panel(board));
  fill(place, toolbar(board), h("main.board", cards));
  effect(() => [401, 403].includes(api.refusal.value) && location.reload());
}

/** @param {string | null} given A key that came in the link, and is wrong. */
function askForKey(given) {
  const key = h("input", { type: "password", name: "code", required: true, autofocus: true });
  const send = async () => {
    await api.post("join", { code: key.value.split("#key=").at(-1) });
    location.reload();
  };
  const hint = "The server prints the teacher's link when it starts. Paste it here, or its key.";
  const wrong = given && h("p.problem", "The key in that link is not this server's.");
  fill(
    place,
    entrance("Class board", wrong, form("Open", send, field("Teacher's key", key, hint))),
  );
}

/** @type {(request: Promise<unknown>) => Promise<boolean>} */
const allowed = (request) => request.then(Boolean, () => false);

addEventListener("hashchange", () => location.reload());
const key = takeFromLink("key");
if (key) await allowed(api.post("join", { code: key }));
if (await allowed(api.get("teacher/settings"))) {
  api.refusal.value = 0;
  showBoard();
} else askForKey(key);
