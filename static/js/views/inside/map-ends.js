/** The two ends of the map: from tokens to the stream, and from the stream to the next token. */

import { fill, h } from "../../dom.js";
import { compact, number } from "../../format.js";
import { bars } from "../../parts/bars.js";
import { settings } from "../../schema.js";
import { chip } from "../../tokens.js";
import { paintStrip, range, slices } from "./pictures.js";
import { BRANCH, HEIGHT, STREAM } from "./stage.js";

/** @typedef {import("./stage.js").Stage} Stage */

export const ENTRY = 176;
export const EXIT = 322;
const EARLIER = 5; // tokens shown above the one that is followed
const LINE = 26; // from one of those to the next
const BARS = 9;

/** @param {Stage} stage */
export function drawEntry(stage) {
  const { config, weights, slack } = stage;
  const column = h("span.token-column");
  const tokens = { part: "tokens", look: "end" };
  stage.part(tokens, [0, 0, 62, HEIGHT], h("b", "Tokens"), column);
  stage.onPaint(({ tokens, position }) => {
    const shown = tokens.slice(Math.max(0, position - EARLIER), position + 1);
    fill(
      column,
      shown.map((token) => chip(token)),
    );
    column.lastChild.classList.add("followed");
  });
  stage.caption((map) => `id ${map.ids[map.position]}`, 31, STREAM + 15);

  const left = 70 + slack;
  const [token, join, after] = [left + 19, left + 50, left + 82];
  const learned = config.positions === "learned";
  const embedding = { part: "embedding", look: "end" };
  stage.part(embedding, [left, 0, 102, HEIGHT], h("b", "Embedding"));
  const count = weights.token_embedding + weights.position_embedding;
  stage.caption(`${compact(count)} weights`, left + 51, 20);
  const edge = learned ? token - 8 : left + 8;
  stage.wire(`M54 ${STREAM}H${edge - 2}`);
  stage.arrow(edge, STREAM);
  if (learned) {
    stage.strip("token_embedding", token, STREAM);
    stage.caption("token", token + 2, STREAM - 51);
    stage.caption((map) => `position ${map.position}`, join, BRANCH - 42);
    stage.strip("position_embedding", join, BRANCH + 9);
    stage.wire(`M${join} ${BRANCH}V${STREAM - 12}`);
    stage.arrow(join, STREAM - 9, true);
    stage.put(h("span.plus", { "aria-hidden": true }, "+"), [join - 9, STREAM - 9, 18, 18]);
    stage.strip("embedding", after, STREAM);
  } else {
    stage.caption(config.positions === "rotary" ? "rotary positions" : "no positions", join, 33);
    drawRows(stage, left + 9);
  }
  stage.shape(config.n_embd, learned ? after - 10 : join);
  stage.x = ENTRY + slack;
  stage.stream(token, stage.x);
}

/**
 * With no position to add, there is room for each token's row of the table, beside the token.
 * @param {Stage} stage
 * @param {number} left
 */
function drawRows(stage, left) {
  const canvases = range(EARLIER + 1).map((back) => {
    const [look, height] = back ? [".earlier", 12] : ["", 22];
    return stage.put(h(`canvas.upright${look}`), [
      left,
      STREAM - back * LINE - height / 2,
      84,
      height,
    ]);
  });
  stage.onPaint((map) => {
    const rows = slices(map.recent_rows).reverse();
    for (const [back, canvas] of canvases.entries()) {
      canvas.hidden = !rows[back];
      if (rows[back]) paintStrip(canvas, rows[back], Math.min(rows[back].length, 64));
    }
  });
}

/** @param {Stage} stage */
export function drawExit(stage) {
  const { x, config, weights, slack } = stage;
  const [norm, logits] = [x + 4 + slack, x + 54 + 2 * slack];
  const [sampling, next] = [x + 122 + 3 * slack, x + 188 + 3 * slack];
  stage.stream(x, norm + 21);
  stage.wire(`M${norm + 21} ${STREAM}H${sampling}`);

  const look = config.layer_norm ? "end" : "end.absent";
  stage.part({ part: "final_norm", look }, [norm, 0, 44, HEIGHT], h("b", "Final norm"));
  stage.strip("final_norm", norm + 22, STREAM);

  stage.part({ part: "logits", look: "end" }, [logits, 0, 60, HEIGHT], h("b", "Logits"));
  stage.caption(weights.head ? compact(weights.head) : "tied", logits + 30, 20);
  stage.caption("weights", logits + 30, 32);
  stage.arrow(logits + 21, STREAM);
  stage.strip("logits", logits + 30, STREAM - 56, { height: 180, width: 16 });
  stage.shape(compact(config.vocab_size), logits + 30);

  const [dials, list] = [h("span.dials"), h("div.next-bars")];
  const width = EXIT - 122 + slack;
  const about = { part: "sampling", look: "end" };
  stage.part(about, [sampling, 0, width, HEIGHT], h("b", "Next token"));
  stage.arrow(sampling + 6, STREAM);
  stage.put(dials, [sampling + 6, 96, 54, 138]);
  stage.put(list, [next, 28, sampling + width - next - 6, 212]);
  stage.onPaint(({ next }) => {
    list.style.setProperty("--zoom", 1 / Math.max(0.25, next[0].p, next[0].raw));
    fill(list, bars(next.slice(0, BARS)));
  });
  stage.onMark(() => {
    const { temperature, top_k, top_p } = settings.sample;
    const dial = (name, { value }, off) =>
      h("span", h("small", name), h("b", value === off ? "all" : number(value)));
    fill(dials, dial("temp.", temperature), dial("top-k", top_k, 0), dial("top-p", top_p, 1));
  });
  stage.x = sampling + width;
}
