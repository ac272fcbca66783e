/** The join page. It also stands in for the playground while nobody is signed in. */

import * as api from "../api.js";
import { fill, h } from "../dom.js";
import "../notice.js";
import "../theme.js";
import { entrance, field, form, takeFromLink } from "./entrance.js";

const PLAIN = { type: "text", required: true, autocomplete: "off", spellcheck: "false" };

/** @param {{code: string, name?: string}} body */
async function enter(body) {
  await api.post("join", body);
  history.replaceState(null, "", `./${location.hash}`); // a shared link's settings come along
  location.reload();
}

/** @type {(value: string | null) => HTMLInputElement} */
const codeInput = (value) =>
  h("input.code", { ...PLAIN, name: "code", value, maxlength: 100, autocapitalize: "characters" });

/** @param {string | null} given A code that came in the link. */
function joining(given) {
  const code = codeInput(given);
  const name = h("input", { ...PLAIN, name: "name", maxlength: 40 });
  show(
    "Join the class",
    form(
      "Join",
      () => enter({ code: code.value, name: name.value }),
      field("Code", code, "It is on your teacher's screen."),
      field("Nickname", name, "The class will see it. You need no account."),
    ),
    h("button.quiet", { onclick: () => returning(null) }, "I joined on another device"),
  );
  (given ? name : code).focus();
}

/** @param {string | null} given */
function returning(given) {
  const code = codeInput(given);
  show(
    "Back to your workspace",
    form(
      "Open my workspace",
      () => enter({ code: code.value }),
      field("Return code", code, "Your teacher gets one by clicking your name on the board."),
    ),
    h("button.quiet", { onclick: () => joining(null) }, "I am new here"),
  );
  code.focus();
}

/** @type {(title: string, ...body: HTMLElement[]) => void} */
function show(title, ...body) {
  const { name } = document.body.dataset;
  const already =
    name &&
    h(
      "p.already",
      h("a", { href: "./" }, "Go on as ", h("bdi", name)),
      ". Joining here signs you out; to be two people, use a private window.",
    );
  fill(place, entrance(title, already, body));
}

function start() {
  const returnCode = takeFromLink("return");
  if (returnCode) returning(returnCode);
  else joining(takeFromLink("code"));
}

const place = document.body.appendChild(h("div"));
addEventListener("hashchange", start);
start();
