/** A choice among the texts that the teacher can give to the class. */

import * as api from "../../api.js";
import { h } from "../../dom.js";

/**
 * @param {{id: string, name: string}} current It is offered even if it is a student's.
 * @returns {Promise<HTMLSelectElement>}
 */
export async function textChoice(current) {
  const ready = (await api.get("corpora")).corpora.filter((text) => text.ready);
  if (!ready.some(({ id }) => id === current.id)) ready.push({ ...current, group: "This page" });
  const option = ({ id, name }) => h("option", { value: id, selected: id === current.id }, name);
  const group = ([label, texts]) =>
    h("optgroup", { label: label.replace("From your teacher", "Handed out") }, texts.map(option));
  return h("select", { name: "corpus" }, [...Map.groupBy(ready, (text) => text.group)].map(group));
}
