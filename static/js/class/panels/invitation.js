/** How to join: the address, the code, and a QR code that holds both. */

import * as api from "../../api.js";
import { fill, h } from "../../dom.js";
import { computed, effect, Signal } from "../../signal.js";
import { card, confirmThen, dialog, menu } from "../../ui.js";
import { address, isLocal, ticket } from "../address.js";

/** @param {import("../board.js").Board} board */
export function panel(board) {
  const [body, actions] = [h("div.invitation"), h("span")];
  const invitation = new Signal(null);
  const code = computed(() => board.value?.code);
  const open = computed(() => board.value?.joining ?? true);
  const join = (joining) => api.patch("teacher/class", { joining }).then(board.refresh);

  const asking = api.latest();
  effect(() => {
    const query = code.value && { address: address.value };
    if (!query) return;
    asking(async () => {
      invitation.value = await api.get("teacher/invitation", query);
    });
  });
  effect(() => {
    if (!open.value) {
      const reopen = h("button", { onclick: () => join(true) }, "Let students join");
      return fill(body, h("div.empty.stack", h("p", "The class is closed to newcomers."), reopen));
    }
    const fix = h(
      "button.warning",
      { onclick: changeAddress },
      "Only this computer can open that address. Change it",
    );
    fill(body, invitation.value && [ticket(invitation.value), isLocal(address.value) && fix]);
  });
  effect(() => {
    const commands = {
      "Show large": () => dialog({ name: "invitation", title: "Join" }, ticket(invitation.peek())),
      "Change the address": changeAddress,
      "New code": () => api.post("teacher/code").then(board.refresh),
      [open.value ? "Close to newcomers" : "Let students join"]: () => join(!open.peek()),
    };
    fill(actions, menu("down", "Joining", commands));
  });
  return card({ name: "invitation", title: "Join", actions }, body);
}

function changeAddress() {
  const message =
    "This computer's name or address on the class's network, such as 192.168.1.20:8000. " +
    "The server must listen there, as it does in Docker or with --host 0.0.0.0.";
  const ask = { title: "Where do students go?", action: "Use it", value: address.peek(), message };
  confirmThen(ask, async (typed) => {
    const url = URL.parse(typed.includes("://") ? typed.trim() : `http://${typed.trim()}`);
    if (!url?.protocol.startsWith("http")) {
      throw new api.ApiError(400, { message: "That is not a web address." });
    }
    address.value = url.origin + url.pathname.replace(/teacher$/, "");
  });
}
