/** The two ends of the map: from tokens to the stream, and from the stream to the next token. */

import { fill, h } from "../../dom.js";
import { compact, number } from "../../format.js";
import { bars } from "../../parts/bars.js";
import { settings } from "../../schema.js";
import { chip } from "../../tokens.js";
import { BRANCH, HEIGHT, STREAM } from "./stage.js";

/** @typedef {import("./stage.js").Stage} Stage */

export const ENTRY = 176;
export const EXIT = 322;
const EARLIER = 6; // tokens shown above the one that is followed
const BARS = 9;

/** @param {Stage} stage */
export function drawEntry(stage) {
  const { config, weights, slack } = stage;
  const column = h("span.token-column");
  const tokens = { part: "tokens", label: "Tokens", look: "end" };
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
  const embedding = { part: "embedding", label: "Embedding", look: "end" };
  stage.part(embedding, [left, 0, 102, HEIGHT], h("b", "Embedding"));
  const count = weights.token_embedding + weights.position_embedding;
  stage.caption(`${compact(count)} weights`, left + 51, 20);
  const start = learned ? token : join;
  stage.wire(`M54 ${STREAM}H${start - 10}`);
  stage.arrow(start - 8, STREAM);
  stage.strip("token_embedding", start, STREAM);
  if (learned) {
    stage.caption("token", token + 2, STREAM - 51);
    stage.caption((map) => `position ${map.position}`, join, BRANCH - 42);
    stage.strip("position_embedding", join, BRANCH + 9);
    stage.wire(`M${join} ${BRANCH}V${STREAM - 12}`);
    stage.arrow(join, STREAM - 9, true);
    stage.put(h("span.plus", { "aria-hidden": true }, "+"), [join - 9, STREAM - 9, 18, 18]);
    stage.strip("embedding", after, STREAM);
  } else {
    const rotary = "Position comes in later: attention turns q and k by it.";
    const text =
      config.positions === "rotary" ? rotary : "No positions: nothing tells it the order.";
    stage.put(h("span.aside", text), [left + 8, 62, 86, 80]);
  }
  stage.shape(config.n_embd, learned ? after - 10 : join);
  stage.x = ENTRY + slack;
  stage.stream(start, stage.x);
}

/** @param {Stage} stage */
export function drawExit(stage) {
  const { x, config, weights, slack } = stage;
  const [norm, logits] = [x + 4 + slack, x + 54 + 2 * slack];
  const [sampling, next] = [x + 122 + 3 * slack, x + 188 + 3 * slack];
  stage.stream(x, norm + 21);
  stage.wire(`M${norm + 21} ${STREAM}H${sampling}`);

  const look = config.layer_norm ? "end" : "end.absent";
  stage.part(
    { part: "final_norm", label: "Final norm", look },
    [norm, 0, 44, HEIGHT],
    h("b", "Final norm"),
  );
  stage.strip("final_norm", norm + 22, STREAM);

  stage.part(
    { part: "logits", label: "Logits", look: "end" },
    [logits, 0, 60, HEIGHT],
    h("b", "Logits"),
  );
  stage.caption(weights.head ? compact(weights.head) : "tied", logits + 30, 20);
  stage.caption("weights", logits + 30, 32);
  stage.arrow(logits + 21, STREAM);
  stage.strip("logits", logits + 30, STREAM - 56, { height: 180, width: 16 });
  stage.shape(compact(config.vocab_size), logits + 30);

  const [dials, list] = [h("span.dials"), h("div.next-bars")];
  const width = EXIT - 122 + slack;
  const about = { part: "sampling", label: "Next token", look: "end" };
  stage.part(about, [sampling, 0, width, HEIGHT], h("b", "Next token"));
  stage.arrow(sampling + 6, STREAM);
  stage.put(dials, [sampling + 6, 96, 54, 138]);
  stage.put(list, [next, 28, sampling + width - next - 6, 212]);
  stage.onPaint((map) => fill(list, bars(map.next.slice(0, BARS))));
  stage.onMark(() => {
    const { temperature, top_k, top_p } = settings.sample;
    const dial = (name, { value }, off) =>
      h("span", h("small", name), h("b", value === off ? "all" : number(value)));
    fill(dials, dial("temp.", temperature), dial("top-k", top_k, 0), dial("top-p", top_p, 1));
  });
  stage.x = sampling + width;
}
