/** What a class adds to the playground: who you are, the teacher's news, and the leaderboard. */

import * as api from "../api.js";
import { fill, h } from "../dom.js";
import { schema } from "../schema.js";
import { computed, effect, Signal } from "../signal.js";
import * as state from "../state.js";
import { text } from "../text.js";
import { dialog, iconButton } from "../ui.js";
import { handoutLine } from "./handout.js";
import { poll } from "./poll.js";

const SEEN = `handout seen by ${schema.me.id}`;

/** @param {HTMLElement} place In the top bar. */
export function mount(place) {
  const news = poll("class", 4);
  const name = computed(() => news.value?.me.name ?? schema.me.name);
  const label = h("bdi");
  effect(() => fill(label, name.value));

  const hand = async () => {
    const { handOut } = await import("./dialogs/handout.js");
    await handOut({ current: news.peek()?.handout, text: text.peek(), link: state.link() });
  };
  const about = async () => (await import("./dialogs/you.js")).showYou(news.peek());
  fill(
    place,
    schema.me.teacher
      ? [
          h("button.quiet", { onclick: hand }, "Hand out"),
          h("a.button", { href: "teacher" }, "Board"),
        ]
      : h(
          "button.who",
          { onclick: about, "data-tip": "You, the handout and the leaderboard" },
          label,
        ),
  );
  document.querySelector(".top").after(banner(news));

  const signedOut = computed(() => api.refusal.value === 401);
  effect(() => {
    if (!signedOut.value) return;
    const why = "The class has ended, or you were removed from it, or signed out in another tab.";
    const again = h("button.primary", { onclick: () => box.close() }, "Join again");
    const box = dialog(
      { name: "signed-out", title: "You are signed out" },
      h("p", why),
      h("div.buttons", again),
    );
    box.addEventListener("close", () => location.replace("./"));
  });
}

/** @param {ReturnType<typeof poll>} news */
function banner(news) {
  const element = h("div.class-news", { role: "status" });
  const seen = new Signal(localStorage.getItem(SEEN));
  const held = computed(() => news.value?.held);
  const handout = computed(() => (schema.me.teacher ? null : news.value?.handout));
  const dismiss = () => {
    seen.value = handout.peek().id;
    localStorage.setItem(SEEN, seen.peek());
  };
  const opened = () => handout.peek().message || dismiss(); // instructions stay in sight
  effect(() => {
    const unseen = handout.value && handout.value.id !== seen.value && handout.value;
    fill(
      element,
      held.value &&
        h(
          "p",
          h("b", "The teacher has paused all training."),
          " Your run will go on when they resume it.",
        ),
      unseen && handoutLine(unseen, opened, iconButton("close", "Hide this", dismiss)),
    );
  });
  return element;
}
