/** Making elements. Strings always become text nodes, so a user's text stays text. */

const SVG = "http://www.w3.org/2000/svg";
const ICONS = {
  play: "M7 4.5v15l12.5-7.5z",
  pause: "M8 5v14M16 5v14",
  step: "M6 5.5v13l9-6.5zM19 5.5v13",
  reset: "M4.5 10a8 8 0 1 1 .6 5.5M4 4.5V10h5.5",
  down: "M6 9.5l6 6 6-6",
  left: "M14.5 6l-6 6 6 6",
  right: "M9.5 6l6 6-6 6",
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 12.5l4.5 4.5L19 7.5",
  plus: "M12 5v14M5 12h14",
  save: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 19.5h14",
  shuffle: "M4 7h3l9 10h4M4 17h3l9-10h4M17.5 4l3 3-3 3M17.5 14l3 3-3 3",
  edit: "M4.5 19.5l1-4L16 5l3 3L8.5 18.5z",
  fork: "M7 4v16M7 15c0-5 11-2 11-8V4",
  trash: "M5 7h14M10 4h4M7 7l1 13h8l1-13",
  theme: "M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16v16M15 6v12M17.5 8v8",
};

/** @typedef {Node | string | number | null | undefined | false | Child[]} Child */

/**
 * `h("p.hint", {id: "x", onclick}, "text")`. Attributes are optional. `true` sets one, and false,
 * null and undefined leave it out, except that `aria-*` keeps its "true" or "false".
 * @param {string} tag With classes after dots.
 * @param {...(Child | Record<string, any>)} content
 * @returns {HTMLElement}
 */
export function h(tag, ...content) {
  return build((name) => document.createElement(name), tag, content);
}

/** @type {(tag: string, ...content: (Child | Record<string, any>)[]) => SVGElement} */
export function svg(tag, ...content) {
  return build((name) => document.createElementNS(SVG, name), tag, content);
}

/**
 * Replace an element's children.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/**
 * Like `fill`, for children that are mostly there already: it moves as few as it can, and the
 * focus stays.
 * @param {Element} element
 * @param {Element[]} children
 */
export function arrange(element, children) {
  const [focused, wanted] = [document.activeElement, new Set(children)];
  for (const old of [...element.children]) if (!wanted.has(old)) old.remove();
  let next = element.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else element.insertBefore(child, next);
  }
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
}

/** @returns {number} How much larger than usual the page's lettering is, as on a projector. */
export function pageScale() {
  return Number.parseFloat(getComputedStyle(document.documentElement).fontSize) / 14;
}

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const attributes = { viewBox: "0 0 24 24", "aria-hidden": true, "data-icon": name };
  return svg("svg.icon", attributes, svg("path", { d: ICONS[name] }));
}

/**
 * @param {(name: string) => Element} create
 * @param {string} tag
 * @param {any[]} content
 */
function build(create, tag, content) {
  const [name, ...classes] = tag.split(".");
  const element = create(name);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key.startsWith("aria-") && value != null) element.setAttribute(key, value);
    else if (value != null && value !== false)
      element.setAttribute(key, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  return fill(element, content);
}
