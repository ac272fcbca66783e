/** Where students reach the playground: where this browser did, unless the teacher says otherwise. */

import { h } from "../dom.js";
import { effect, Signal } from "../signal.js";

export const address = new Signal(sessionStorage.getItem("address") ?? new URL(".", location).href);
effect(() => sessionStorage.setItem("address", address.value));

/** @type {(url: string) => boolean} */
export const isLocal = (url) =>
  /^(localhost|127\..*|0\.0\.0\.0|\[::1\])$/.test(new URL(url).hostname);

/** @param {{address: string, code: string, link: string, qr: string}} invitation */
export function ticket({ address: url, code, link, qr }) {
  return h(
    "div.ticket",
    h("img", { src: qr, alt: "A QR code of the link" }),
    h("a", { href: link, target: "_blank" }, url.replace(/^http:\/\/|\/$/g, "")),
    h("p.code", code),
  );
}
