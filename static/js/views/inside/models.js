/** Choosing which model to look inside: one of your runs, or a real GPT-2. */

import * as api from "../../api.js";
import { restrictable } from "../../controls.js";
import { fill, h } from "../../dom.js";
import { bytes } from "../../format.js";
import { gpt, isVisitor } from "../../session.js";
import { Signal } from "../../signal.js";
import * as state from "../../state.js";
import { dialog, showingRefusal } from "../../ui.js";
import { model } from "./look.js";

const POLL = 300; // ms
const LOAD = "load";

/** @param {import("../../signal.js").When} when */
export function modelPicker(when) {
  /** @type {Signal<import("../../session.js").Run[]>} */
  const runs = new Signal([]);
  const onchange = () => {
    const choice = select.value;
    select.value = gpt.id.value ?? "";
    if (choice === LOAD) return offerGpt2();
    show(runs.peek().find(({ id }) => id === choice));
  };
  const select = h("select", { id: "inside-model", onchange });
  const listing = api.latest();
  when(() => {
    if (!model.value) return;
    listing(async () => {
      runs.value = (await api.get("runs")).runs.filter(({ kind }) => kind === "gpt").reverse();
    });
  });
  when(() => {
    const option = ({ id, name, corpus_name, origin }) =>
      h("option", { value: id }, origin === "pretrained" ? name : `${name} · ${corpus_name}`);
    const [id, listed] = [gpt.id.value, runs.value];
    const unlisted = id && !listed.some((run) => run.id === id) && model.value;
    fill(
      select,
      h("option", { value: "" }, "Untrained"),
      unlisted && h("option", { value: id }, unlisted.name),
      listed.map(option),
      h("option", { value: LOAD }, "A real GPT-2…"),
    );
    select.value = id ?? "";
  });
  const label = h("label", { for: select.id }, "Model");
  return restrictable("inside.model", h("div.control.model", label, select), select);
}

/** @param {import("../../session.js").Run} [run] By default, the untrained model. */
function show(run) {
  const before = gpt.run.peek();
  const alike = run ? run.corpus === before?.corpus : !isVisitor(before);
  state.set({
    [gpt.id.key]: run?.id ?? null,
    ...state.without("inside.step", "inside.silence", "inside.break"),
    ...(!alike && state.without("inside.position", "inside.text", "inside.token", "sample.prompt")),
  });
}

async function offerGpt2() {
  const { installed, allowed, models } = await api.get("pretrained");
  const [problem, status] = [h("p.problem", { role: "alert" }), h("p.hint", { role: "status" })];
  const bar = h("progress", { "aria-label": "Download", hidden: true });

  const load = async ({ repo, name }) => {
    for (;;) {
      fill(status, `Loading ${name}…`);
      bar.removeAttribute("value");
      const answer = await api.post("pretrained", { repo });
      if (answer.id) return answer;
      let { transfer } = answer;
      while (transfer.running) {
        Object.assign(bar, { max: transfer.total, value: transfer.done });
        fill(status, `Downloading ${name}: ${bytes(transfer.done)} of ${bytes(transfer.total)}`);
        await new Promise((resolve) => setTimeout(resolve, POLL));
        if (!box.open) return null; // the download goes on, and is there next time
        ({ transfer } = (await api.get("pretrained")).models.find((m) => m.repo === repo));
      }
      if (transfer.error) throw new api.ApiError(503, { message: transfer.error });
    }
  };
  const choice = (about) => {
    const onclick = async () => {
      [choices.disabled, bar.hidden] = [true, false];
      await showingRefusal(problem, async () => {
        const run = await load(about);
        if (run && box.open) show(run);
        box.close();
      });
      [choices.disabled, bar.hidden] = [false, true];
      fill(status);
    };
    const where = about.ready ? "already downloaded" : `${bytes(about.size)} to download`;
    return h("button", { onclick }, h("b", about.name), h("small", `${about.repo}, ${where}`));
  };
  const choices = h(
    "fieldset.gpt2-choices",
    { disabled: !installed || !allowed },
    models.map(choice),
  );
  if (!allowed) fill(problem, "In a class, only the teacher can load one.");
  else if (!installed) fill(problem, 'In the checkout, first run: .venv/bin/pip install ".[gpt2]"');
  const box = dialog(
    { name: "gpt2", title: "Look inside a real GPT-2" },
    h(
      "p",
      "GPT-2 is the model that you have been training, only wider, deeper and fed on web pages. ",
      "Its weights come from Hugging Face and run in the same code. You can inspect it and sample ",
      "from it, but not train it.",
    ),
    choices,
    bar,
    status,
    problem,
  );
}
