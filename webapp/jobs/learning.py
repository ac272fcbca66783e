"""The job for the Learn tab: a neural bigram's table, and one example followed through it."""

from typing import Any

import torch
from torch import Tensor

from model.bigram import NeuralBigram
from model.config import BigramConfig
from model.dataset import Dataset
from model.errors import InputError
from model.score import counted
from model.tap import recording
from webapp.jobs.counting import shown_tokens

SHOWN = 32  # tokens; the strip has a readable number for each


def explain(
    model: NeuralBigram, data: Dataset, config: BigramConfig, first: int | None, second: int | None
) -> dict[str, Any]:
    bigram, ids = counted(data, "train"), shown_tokens(data, SHOWN)
    counts = bigram.counts.float()
    if first is None:  # start from a common letter
        first = int(bigram.totals[1:].argmax()) + 1
    if first not in ids or (second is not None and second not in ids):
        raise InputError("That token is not in the table.", "first")
    if second is None:
        second = int(ids[(counts[first, ids] * (ids != 0)).argmax()])

    _, nudge = model.nudge(counts, config.learning_rate, config.weight_decay)
    seen: dict[str, Tensor] = {}
    with torch.no_grad():
        probs = model.probabilities(torch.tensor(first), recording(seen))
        learned = model.probabilities(ids)[:, ids]
        after = (model.W[first] + nudge[first]).softmax(-1)
    by_counting = bigram.probability(ids[:, None], ids)
    rows = seen | {
        "probs": probs,
        "counted": bigram.probability(torch.tensor(first), bigram.everything),
        "nudge": nudge[first],
    }
    return {
        "tokens": [data.tokenizer.labels[i] for i in ids],
        "ids": ids.tolist(),
        "vocab_size": bigram.vocab_size,
        "learned": learned.tolist(),
        "counted": by_counting.tolist(),
        "difference": (learned - by_counting).tolist(),
        "first": first,
        "second": second,
        "rows": {name: row[ids].tolist() for name, row in rows.items()},
        "exp_sum": float(seen["exp"].sum()),
        "examples": int(bigram.totals[first]),
        "loss": float(-probs[second].log()),
        "p_after": float(after[second]),
        "rate": config.learning_rate,
        "weight_decay": config.weight_decay,
    }
