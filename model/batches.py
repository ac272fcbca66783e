"""Cutting a stream of tokens into rows of one context each, to train on and to score."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from model.dataset import Dataset, per_dataset
from model.hardware import SCORE_TOKENS
from model.tokenizer import Ids

IGNORE = -100  # a target that cross-entropy skips

Rows = NDArray[np.int64]


@per_dataset
def row_starts(data: Dataset, part: str, length: int) -> Rows:
    """Where each row of a part begins, and last where the part ends.

    A list's row begins with the first item that the row before could not hold whole. An item
    that is longer than a row goes on in the next one, as prose does.
    """
    ids = getattr(data, part)
    end = len(ids) - 1
    boundaries = np.flatnonzero(ids == 0).tolist() if data.is_list else [0]
    starts = [0]
    while (start := starts[-1]) < end:
        item = boundaries[bisect_right(boundaries, start + length) - 1]
        starts.append(min(end, item if item > start else start + length))
    return np.array(starts)


@lru_cache(maxsize=64)
def _shuffled(rows: int, seed: int, epoch: int) -> Rows:
    return np.random.default_rng([seed, epoch]).permutation(rows)


def training_batch(
    data: Dataset, length: int, size: int, seed: int, step: int
) -> tuple[Tensor, Tensor]:
    """Inputs and targets, both (size, length), decided by the seed and the step alone.

    Each pass over the text visits every row once, in a new order.
    """
    edges = row_starts(data, "train", length)
    starts = edges[:-1]
    epochs, places = np.divmod(np.arange(step * size, (step + 1) * size), len(starts))
    rows = [
        _shuffled(len(starts), seed, e)[p] for e, p in zip(epochs.tolist(), places, strict=True)
    ]
    if data.is_list:
        return _cut(data.train, starts[rows], edges[1:][rows], length)
    # Each pass cuts prose at other places.
    first = np.minimum(starts[rows] + epochs * 37 % length, max(0, len(data.train) - 1 - length))
    return _cut(data.train, first, first + length, length)


def held_out_batches(
    data: Dataset, length: int, rows: slice = slice(None)
) -> Iterator[tuple[Tensor, Tensor]]:
    """Inputs and targets in which every held-out token is a target exactly once."""
    edges = row_starts(data, "val", length)
    starts, ends = edges[:-1][rows], edges[1:][rows]
    size = max(1, SCORE_TOKENS // length)
    for i in range(0, len(starts), size):
        yield _cut(data.val, starts[i : i + size], ends[i : i + size], length)


def _cut(stream: Ids, starts: Rows, ends: Rows, length: int) -> tuple[Tensor, Tensor]:
    """Inputs and targets. What lies past a row's end belongs to the next row, so is not scored."""
    places = starts[:, None] + np.arange(length + 1)
    ids = torch.from_numpy(stream.take(places, mode="clip")).long()
    spare = torch.from_numpy(places[:, 1:] > ends[:, None])
    return ids[:, :-1], ids[:, 1:].masked_fill(spare, IGNORE)
