/** Taking a run home as files, and bringing a model file back. */

import * as api from "../api.js";
import { h, icon } from "../dom.js";
import { bytes } from "../format.js";
import { notify } from "../notice.js";
import { schema } from "../schema.js";
import { isVisitor } from "../session.js";
import { dialog, download } from "../ui.js";

/** @typedef {import("../session.js").Run} Run */

/** @param {Run} run */
export async function takeHome(run) {
  const { obstacles } = await api.get(`runs/${run.id}/files`);
  const file = (name) => api.url(`runs/${run.id}/${name}`);
  const offers = [
    {
      title: "The model",
      about: `One safetensors file of about ${bytes(4 * run.weights)}. Import it under Compare, here or on another server, or draw text from it:`,
      code: "lm-playground sample FILE",
      address: file("model.safetensors"),
      obstacle: obstacles.model,
    },
    {
      title: "The whole project",
      about:
        "A zip with the playground’s own model and training code, the text and the settings. It repeats this run without the playground:",
      code: "pip install -r requirements.txt\npython train.py",
      address: file("project.zip"),
      obstacle: obstacles.project,
    },
    {
      title: "For Hugging Face transformers",
      about: "A zip of the model as a GPT-2, with its tokenizer. Unpack it into a folder, then:",
      code: 'AutoModelForCausalLM.from_pretrained("FOLDER")',
      address: file("transformers.zip"),
      obstacle: obstacles.transformers,
    },
    {
      title: "The curve",
      about: "The loss at every step, as a CSV file for a spreadsheet.",
      address: api.url("curves.csv", { runs: run.id }),
      obstacle: isVisitor(run) && "This model was trained elsewhere, so it has no curve here.",
    },
  ];
  const title = ["Take ", h("bdi", run.name), " home"];
  dialog({ name: "export", title }, h("ul.offers", offers.map(offer)));
}

/** @param {File} file @returns {Promise<Run>} */
export async function importModel(file) {
  const limit = schema.limits.model_bytes;
  if (file.size > limit) {
    const message = `That file has ${bytes(file.size)}. A model here may have ${bytes(limit)}.`;
    throw new api.ApiError(413, { message });
  }
  const run = await api.upload("runs/import", {}, file);
  notify(`“${run.name}” is now among your runs.`);
  return run;
}

/** @param {{title: string, about: string, code?: string, address: string, obstacle?: string}} _ */
function offer({ title, about, code, address, obstacle }) {
  const attributes = {
    onclick: () => download(address),
    disabled: Boolean(obstacle),
    "aria-label": `Download: ${title}`,
  };
  return h(
    "li",
    h("div", h("h3", title), h("p.hint", obstacle || about), !obstacle && code && h("pre", code)),
    h("button", attributes, icon("save"), "Download"),
  );
}
