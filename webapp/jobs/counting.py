"""Jobs for the Count tab: the table, the words behind a cell, samples and surprise."""

import re
from collections import Counter
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from model.config import CountConfig, SampleConfig
from model.corpus import BOUNDARY
from model.dataset import Dataset
from model.errors import InputError
from model.sample import draw_samples
from model.score import counted

EXAMPLE_SCAN = 3000  # occurrences of a pair that are looked at
EXAMPLES = 40
REACH = 24  # tokens on either side of a pair in which its word is sought


def shown_tokens(data: Dataset, top: int, search: str = "") -> Tensor:
    """The ids that a table shows: all, or the most frequent, led by those that match a search."""
    bigram, labels = counted(data, "whole"), data.tokenizer.labels
    if len(labels) <= top:
        return bigram.everything
    by_frequency = bigram.totals.argsort(descending=True, stable=True).tolist()
    found = [i for i in by_frequency if search and search in labels[i]]
    found = sorted(found, key=lambda i: labels[i].strip() != search)[: top // 3]
    # With the matches come their most frequent neighbours, or their rows would look empty.
    follows = bigram.count(torch.tensor(found).long()[:, None], bigram.everything).sum(0)
    neighbours = [i for i in follows.topk(top // 3).indices.tolist() if follows[i]]
    return torch.tensor(list(dict.fromkeys(found + neighbours + by_frequency))[:top])


def table(
    data: Dataset, config: CountConfig, top: int, search: str = "", separate: bool = False
) -> dict[str, Any]:
    whole, train, val = (counted(data, part) for part in ("whole", "train", "val"))
    ids = shown_tokens(data, top, search)
    tokens = [data.tokenizer.labels[i] for i in ids]
    counts = whole.count(ids[:, None], ids)
    probs = whole.probability(ids[:, None], ids, config.smoothing)
    if separate and data.is_list and 0 in ids:
        # The boundary's row is the start's, and its column moves to a new token, the end.
        at = ids.tolist().index(0)
        counts, probs = (_with_end_column(cells, at) for cells in (counts, probs))
        tokens = [*tokens[:at], "<S>", *tokens[at + 1 :], "<E>"]
        ids = torch.cat([ids, torch.tensor([0])])
    return {
        "tokens": tokens,
        "ids": ids.tolist(),
        "counts": counts.tolist(),
        "probs": probs.tolist(),
        "boundary": data.tokenizer.boundary,
        "vocab_size": whole.vocab_size,
        "matches": sum(search in label for label in data.tokenizer.labels) if search else None,
        "pairs": int(whole.totals.sum()),
        "distinct_pairs": len(whole.pairs) - 1,
        "loss": whole.loss(whole, config.smoothing),
        "val_loss": train.loss(val, config.smoothing),
    }


def _with_end_column(cells: Tensor, boundary: int) -> Tensor:
    grown = torch.nn.functional.pad(cells, (0, 1, 0, 1))
    grown[:, [boundary, -1]] = grown[:, [-1, boundary]]
    return grown


def examples(data: Dataset, first: int, second: int) -> dict[str, Any]:
    """The items or words in which a pair occurs, most frequent first, each cut round the pair."""
    for field, id in {"first": first, "second": second}.items():
        if id >= len(data.tokenizer):
            raise InputError(f"This text has only {len(data.tokenizer):,} tokens.", field)
    ids, decode = data.whole, data.tokenizer.decode
    places = np.flatnonzero((ids[:-1] == first) & (ids[1:] == second))
    edge = BOUNDARY if data.is_list else r"\s"
    found: Counter[tuple[str, str, str]] = Counter()
    for at in places[:: 1 + len(places) // EXAMPLE_SCAN].tolist():
        before = re.split(edge, decode(ids[max(0, at - REACH) : at].tolist()))[-1]
        after = re.split(edge, decode(ids[at + 2 : at + 2 + REACH].tolist()))[0]
        pair = decode([first, second])
        if data.is_list:
            before, after = before * (first != 0), after * (second != 0)
            pair = "".join(data.tokenizer.labels[i] for i in (first, second))
        found[before, pair, after] += 1
    return {"count": len(places), "examples": [parts for parts, _ in found.most_common(EXAMPLES)]}


def sample(data: Dataset, config: CountConfig, sampling: SampleConfig) -> dict[str, Any]:
    """Samples, each with the draws that made it."""
    model = partial(counted(data, "whole").logits, smoothing=config.smoothing)
    samples = draw_samples(model, data, sampling, part="whole")
    last = data.tokenizer.encode_prompt(sampling.prompt)[-1]
    for drawn in samples:
        drawn["pairs"] = _pairs(data, [last, *drawn["ids"]], config)
    return {"samples": samples}


def surprise(data: Dataset, config: CountConfig, text: str) -> dict[str, Any]:
    if not text:
        raise InputError("Type some text to score.", "text")
    try:
        ids = data.tokenizer.encode_prompt(text) + [0] * data.is_list
    except InputError as error:
        raise InputError(error.message, "text") from None
    pairs = _pairs(data, ids, config)
    return {
        "tokens": [data.tokenizer.labels[i] for i in ids],
        "pairs": pairs,
        "loss": sum(pair["surprise"] for pair in pairs) / len(pairs) if pairs else 0,
    }


def _pairs(data: Dataset, ids: list[int], config: CountConfig) -> list[dict[str, Any]]:
    """Each neighbouring pair's count, probability and surprise. JSON has infinity as null."""
    bigram, labels, path = counted(data, "whole"), data.tokenizer.labels, torch.tensor(ids)
    counts = bigram.count(path[:-1], path[1:]).tolist()
    surprises = bigram.surprise(path, config.smoothing)
    return [
        {"ids": (a, b), "tokens": (labels[a], labels[b]), "count": n, "p": p, "surprise": s}
        for a, b, n, p, s in zip(
            ids, ids[1:], counts, (-surprises).exp().tolist(), surprises.tolist(), strict=False
        )
    ]
