/** Terms that the page explains wherever it uses them. */

import { h } from "./dom.js";

const TERMS = {
  token: "The unit that a model reads and predicts: a character, or a frequent piece of a word.",
  bigram:
    "A pair of neighbouring tokens. A bigram model guesses the next from the current one alone.",
  boundary: "The token that stands before and after every item of a list: it means start, and end.",
  surprise: "−ln p, where p is the probability that the model gave to what really came next.",
  loss: "The model's mean surprise at each next token. Lower is better; 0 would be certainty.",
  nats: "The unit of surprise: −ln p. A loss of 2 nats is like guessing among e² ≈ 7 tokens.",
  "held-out": "A tenth of the text that the model never trains on. It shows what carries over.",
  training: "Measured on the text that the model is learning from.",
  step: "One round of learning: measure the loss on some text, and nudge every weight to lower it.",
  weights: "The numbers inside a model, which training adjusts. Also called parameters.",
  "one-hot": "A token written as a row of zeros with a single 1 in that token's place.",
  logits: "One raw score for each possible next token. Any number will do; higher is likelier.",
  softmax: "exp of each score, divided by the sum: it turns any scores into probabilities.",
  gradient: "For each weight, how much the loss would rise if that weight rose a little.",
  embedding: "A short learned list of numbers that stands for a token.",
  attention: "How much each token takes from each token before it, as it predicts the next.",
  head: "One of a layer's separate attention patterns.",
  checkpoint: "A copy of the weights, kept at some step of training.",
  BPE: "Byte-pair encoding: join the most frequent pair of tokens into a new token, many times over.",
};

/**
 * A word that explains itself on hover, focus or touch.
 * @param {keyof typeof TERMS} name
 * @param {string} [shown]
 */
export function term(name, shown = name) {
  const tip = TERMS[name];
  return h("span.term", { tabindex: 0, "data-tip": tip, "aria-description": tip }, shown);
}
