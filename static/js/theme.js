/** Light or dark: the system's choice, until the user makes one. */

import { effect, Signal } from "./signal.js";

const system = matchMedia("(prefers-color-scheme: dark)");
const wanted = () => localStorage.getItem("theme") ?? (system.matches ? "dark" : "light");

export const theme = new Signal(wanted());

export function switchTheme() {
  theme.value = theme.peek() === "dark" ? "light" : "dark";
  localStorage.setItem("theme", theme.peek());
}

system.addEventListener("change", () => {
  theme.value = wanted();
});
effect(() => {
  document.documentElement.style.colorScheme = theme.value;
});
