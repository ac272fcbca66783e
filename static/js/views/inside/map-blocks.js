/** A block on the map: two branches that leave the stream, and add to it again. */

import { h } from "../../dom.js";
import { compact, counted, number, percent } from "../../format.js";
import { chosen } from "../../parts/head.js";
import { sequential } from "../../plots/colors.js";
import { paintPixels } from "../../plots/packed.js";
import { choose, isSilenced, partName, toggleSilence, view } from "./look.js";
import { length, muteIcon, paintMap, range, reach, slices, vector } from "./pictures.js";
import { BRANCH, HEIGHT, STREAM } from "./stage.js";

/** @typedef {import("./stage.js").Stage} Stage */

export const FOLDED = 32;
const BOX = { top: 26, width: 116, height: 124 };
const PICTURE = { top: 50, height: 76, margin: 7 };

/** @type {(slack: number) => number} */
const branchWidth = (slack) => BOX.width + 94 + 3 * slack;
/** @type {(slack: number) => number} */
export const blockWidth = (slack) => 2 * branchWidth(slack) + 16;

/** @param {Stage} stage @param {number} layer */
export function drawBlock(stage, layer) {
  const [left, width] = [stage.x, blockWidth(stage.slack)];
  const frame = h("div.block", h("b", `Layer ${layer + 1}`), h("small", "one block"));
  stage.put(frame, [left + 3, 0, width - 6, HEIGHT]);
  stage.stream(left, left + 10);
  stage.x += 10;
  drawBranch(stage, layer, 1, "attention", drawHeads);
  drawBranch(stage, layer, 2, "feed_forward", drawNeurons);
  stage.stream(stage.x, left + width);
  stage.x = left + width;
}

/** @param {Stage} stage @param {number} layer */
export function drawFolded(stage, layer) {
  const name = `Unfold layer ${layer + 1}`;
  const attributes = { "aria-label": name, "data-tip": name, "data-layer": layer };
  const onclick = () => choose({ layer });
  const button = h("button.block.folded", { ...attributes, onclick }, h("b", layer + 1));
  stage.put(button, [stage.x + 2, 0, FOLDED - 4, HEIGHT]);
  const middle = stage.x + FOLDED / 2;
  stage.stream(stage.x, stage.x + FOLDED);
  stage.strip(`${layer}.attention`, middle, BRANCH - 28, { height: 52 });
  stage.strip(`${layer}.feed_forward`, middle, BRANCH + 32, { height: 52 });
  stage.strip(`${layer}.add_2`, middle, STREAM);
  stage.x += FOLDED;
}

/**
 * @param {Stage} stage
 * @param {number} layer
 * @param {1 | 2} n
 * @param {"attention" | "feed_forward"} part
 * @param {(stage: Stage, layer: number, left: number, width: number) => string} drawInside
 */
function drawBranch(stage, layer, n, part, drawInside) {
  const { x, slack, config, weights } = stage;
  const [fork, left, width] = [x + 17, x + 42 + slack / 2, BOX.width + 1.5 * slack];
  const [join, end] = [left + width + 16 + slack / 2, x + branchWidth(slack)];
  const after = end - 10;

  stage.stream(x, config.residual ? end : fork);
  if (!config.residual) stage.stream(join, end);
  stage.wire(`M${fork - 10} ${STREAM}q10 0 10 -10V${BRANCH}H${left}`);
  stage.arrow(left, BRANCH);
  const outlet = stage.wire(`M${left + width} ${BRANCH}H${join}V${STREAM - 14}`);
  stage.arrow(join, STREAM - 12, true);

  const look = config.layer_norm ? "box.slim" : "box.slim.absent";
  const norm = { part: `norm_${n}`, layer, label: n === 1 ? "first" : "second", look };
  stage.part(norm, [fork - 16, BRANCH - 52, 32, 94], h("span", "Norm"));
  stage.strip(`${layer}.norm_${n}`, fork, BRANCH + 2);

  const label = n === 1 ? "Attention" : "Feed-forward";
  const box = stage.part({ part, layer }, [left, BOX.top, width, BOX.height], h("b", label));
  box.append(
    h("small", drawInside(stage, layer, left + PICTURE.margin, width - 2 * PICTURE.margin)),
  );
  stage.caption(`${compact(weights[part])} weights`, left + width / 2, BOX.top + BOX.height + 4);
  stage.strip(`${layer}.${part}`, join, BRANCH + 2, {
    label: `What the ${label.toLowerCase()} adds`,
  });

  const name = `Silence ${partName(layer, part)}`;
  const onclick = () => toggleSilence(layer, part);
  const mute = h("button.mute", { onclick, "aria-label": name, "data-tip": name }, muteIcon());
  stage.put(mute, [left + width - 25, BOX.top + 1, 24, 24]);
  stage.onMark(() => {
    mute.ariaPressed = isSilenced(layer, part);
    for (const element of [box, outlet]) element.classList.toggle("off", isSilenced(layer, part));
  });

  const add = {
    part: `add_${n}`,
    layer,
    label: n === 1 ? "first add" : "second add",
    look: "plus",
  };
  const plus = stage.part(add, [join - 12, STREAM - 12, 24, 24], config.residual ? "+" : "=");
  if (config.residual)
    plus.dataset.tip =
      "The figure below is the length of what is added, as a share of the stream’s.";
  const change = (map) => {
    const [before, added] = [`norm_${n}.input`, part].map((tap) => vector(map, `${layer}.${tap}`));
    return config.residual ? `adds ${relative(added, before)}` : "replaces";
  };
  stage.caption(change, join - 18, STREAM + 15);
  stage.strip(`${layer}.add_${n}`, after, STREAM, {
    label: `The stream after the ${label.toLowerCase()}`,
  });
  if (n === 2) stage.shape(config.n_embd, after - 10);
  if (n === 1 && config.residual)
    stage.caption("residual stream", left + width / 2 - 22, STREAM - 7, "on-stream");
  stage.x = end;
}

/** @type {(part: Float32Array, whole: Float32Array) => string} One's length, in the other's. */
export function relative(part, whole) {
  const ratio = length(part) / (length(whole) || 1);
  return ratio < 2 ? percent(ratio) : `${number(Number(ratio.toPrecision(2)))}×`;
}

/** @param {Stage} stage @param {number} layer @param {number} left @param {number} width */
function drawHeads(stage, layer, left, width) {
  const heads = stage.config.n_head;
  const pitchAt = (across) => Math.min(width / across, PICTURE.height / Math.ceil(heads / across));
  const across = range(heads).reduce(
    (best, i) => (pitchAt(i + 1) > pitchAt(best) ? i + 1 : best),
    1,
  );
  const pitch = pitchAt(across);
  const x = left + (width - across * pitch) / 2;
  const y = PICTURE.top + (PICTURE.height - Math.ceil(heads / across) * pitch) / 2;
  const buttons = range(heads).map((head) => {
    const onclick = () => choose({ view: "attention", layer, head });
    const [column, row] = [head % across, Math.floor(head / across)];
    const box = [x + column * pitch + 1.5, y + row * pitch + 1.5, pitch - 3, pitch - 3];
    return stage.put(h("button.thumb", { onclick }, h("canvas")), box);
  });
  stage.onPaint((map) => {
    const maps = slices(map.attention, 2).slice(layer * heads);
    for (const [head, button] of buttons.entries()) {
      paintMap(button.firstChild, maps[head], map.tokens.length);
      button.ariaLabel =
        button.dataset.tip = `Head ${head + 1} of layer ${layer + 1}: ${map.habits[layer][head].label}`;
    }
  });
  stage.onMark(() => {
    const now = chosen(stage.config);
    for (const [head, button] of buttons.entries()) {
      button.ariaPressed = view.value === "attention" && now.layer === layer && now.head === head;
      button.classList.toggle("off", isSilenced(layer, head) || isSilenced(layer, "attention"));
    }
  });
  return `${counted(heads, "head")}, ${stage.config.n_embd / heads} wide`;
}

/** @param {Stage} stage @param {number} layer @param {number} left @param {number} width */
function drawNeurons(stage, layer, left, width) {
  const C = stage.config.n_embd;
  const wanted = Math.sqrt((4 * C * width) / PICTURE.height);
  const divisors = range(4 * C + 1).filter((n) => (4 * C) % n === 0);
  const across = divisors.reduce((a, b) => (Math.abs(b - wanted) < Math.abs(a - wanted) ? b : a));
  const canvas = stage.put(h("canvas.upright"), [
    left + 2,
    PICTURE.top + 2,
    width - 4,
    PICTURE.height - 4,
  ]);
  stage.onPaint((map) => {
    const neurons = vector(map, `${layer}.neurons`);
    const most = reach(neurons) || 1;
    paintPixels(canvas, neurons, across, (x) => sequential(Math.sqrt(Math.max(0, x) / most)));
  });
  stage.onMark(() => canvas.classList.toggle("off", isSilenced(layer, "feed_forward")));
  return `${C} → ${4 * C} → ${C}`;
}
