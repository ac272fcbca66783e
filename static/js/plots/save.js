/** Saving a chart as a picture. */

import { download, menu } from "../ui.js";

/**
 * @param {{image: (format: "png" | "svg") => Promise<Blob | string>}} plot
 * @param {string} name The file's, without its ending.
 * @param {Record<string, () => unknown>} [more] Other things to save, by their labels.
 */
export function saveMenu(plot, name, more = {}) {
  const save = async (format) => download(await plot.image(format), `${name}.${format}`);
  return menu("save", `Save the ${name.replaceAll("-", " ")} chart`, {
    "Picture (PNG)": () => save("png"),
    "Drawing (SVG)": () => save("svg"),
    ...more,
  });
}
