"""Naming heads by where they look, measured over several texts."""

from collections import defaultdict
from dataclasses import dataclass

import torch
from torch import Tensor

from model.corpus import ANSWER
from model.dataset import Dataset
from model.gpt import GPT
from model.probe import Trace, trace

CLEAR = 0.4  # the least share of a head's attention that makes a habit
EVEN = 0.8  # the least overlap with equal weights that counts as evenly spread
SETTLED = 3  # earlier queries have so few keys that they would fit any habit
EVIDENCE = 5  # a habit that fewer queries could show counts for less
LENGTH = 48  # tokens in a text that is measured


@dataclass
class Habit:
    label: str
    share: float  # of the head's attention that fits the label; for "mixed", its best fit


def patterns(ids: Tensor, pivot: int | None) -> dict[str, Tensor]:
    """For each habit, the (T, T) cells that it attends to.

    `pivot` is the position of a task's "=", about which an answer may mirror or copy its problem.
    """
    key = torch.arange(len(ids))
    query = key[:, None]
    same = (ids[:, None] == ids) & (key < query)
    anywhere = {
        "previous token": key == query - 1,
        "two back": key == query - 2,
        "itself": key == query,
        "first token": key == 0,
        "same token earlier": same,
        "what came next last time": same.roll(1, dims=1) & (key < query),
    }
    found = {name: cells & (query >= SETTLED) for name, cells in anywhere.items()}
    if pivot is not None:
        answering = (query >= pivot) & (key > 0) & (key < pivot)
        found["mirror"] = answering & (key == 2 * pivot - 1 - query)
        found["copy"] = answering & (key == query - pivot + 1)
    return found


def label_heads(traces: list[Trace], answer: int | None = None) -> list[list[Habit]]:
    """Each head's strongest habit, by layer. `answer` is the id of a task's "="."""
    paid: defaultdict[str, list[Tensor]] = defaultdict(list)  # each (layers, H, queries that fit)
    overlaps = []
    for seen in traces:
        pivot = seen.ids.index(answer) if answer is not None and answer in seen.ids else None
        for name, cells in patterns(torch.tensor(seen.ids), pivot).items():
            paid[name].append((seen.attention * cells).sum(-1)[..., cells.any(-1)])
        visible = torch.ones_like(seen.attention)
        visible = visible if seen.attention.triu(1).any() else visible.tril()
        equal = visible / visible.sum(-1, keepdim=True)
        overlaps.append(seen.attention.minimum(equal).sum(-1)[..., min(1, len(seen.ids) - 1) :])
    fits = [torch.cat(shares, -1) for shares in paid.values()]
    means = torch.stack([shares.sum(-1) / max(EVIDENCE, shares.shape[-1]) for shares in fits])
    evenness, names = torch.cat(overlaps, -1).mean(-1), list(paid)

    def habit(share: float, index: int, even: float) -> Habit:
        if even >= EVEN and share < 1.5 * CLEAR:  # among few keys, an even share is large too
            return Habit("evenly spread", even)
        return Habit(names[index] if share >= CLEAR else "mixed", share)

    columns = (values.tolist() for values in (*means.max(0), evenness))
    return [list(map(habit, *layer)) for layer in zip(*columns, strict=True)]


def measure_habits(model: GPT, data: Dataset) -> list[list[Habit]]:
    """The heads' habits on held-out text. A model without one reads random tokens, twice over."""
    tokenizer, length = data.tokenizer, min(LENGTH, model.config.block_size)
    if len(data.val) < 2:
        generator = torch.Generator().manual_seed(0)
        drawn = torch.randint(1, min(len(tokenizer), 5000), (LENGTH // 2,), generator=generator)
        texts = [[tokenizer.start, *drawn[: length // 2].tolist() * 2]]
    elif data.is_list:
        texts = [tokenizer.encode_prompt(item) for item in data.val_items[:16]]
    else:
        starts = range(0, len(data.val), max(length, len(data.val) // 4))
        texts = [data.val[start : start + length].tolist() for start in starts]

    def keep(name: str, value: Tensor) -> Tensor | None:
        return value if name.endswith(".weights") else None

    traces = [trace(model, ids[:length], keep=keep, read=slice(0)) for ids in texts]
    return label_heads(traces, tokenizer.tokens.index(ANSWER) if data.task else None)
