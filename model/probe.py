"""Reading a GPT's insides. Everything here comes from taps on the one forward pass."""

from dataclasses import dataclass
from functools import cached_property

import torch
import torch.nn.functional as F
from torch import Tensor

from model.gpt import GPT
from model.tap import Tap, recording, untapped

CLEAR_HABIT = 0.4  # the least share of a head's attention that earns it a label


@dataclass
class Trace:
    """Every named value of one forward pass, without the batch dimension."""

    ids: list[int]
    dropped: list[int]  # the start of a prompt that is longer than the context
    values: dict[str, Tensor]

    @property
    def logits(self) -> Tensor:
        return self.values["logits"]

    @cached_property
    def attention(self) -> Tensor:
        """(layers, H, T, T): how much each query (row) takes from each key (column)."""
        return torch.stack([v for name, v in self.values.items() if name.endswith(".weights")])


def _on_device(model: GPT, ids: Tensor) -> Tensor:
    return ids.to(model.token_embedding.weight.device)


@torch.inference_mode()
def trace(model: GPT, ids: list[int], tap: Tap = untapped) -> Trace:
    cut = max(0, len(ids) - model.config.block_size)
    seen: dict[str, Tensor] = {}
    model(_on_device(model, torch.tensor([ids[cut:]])), tap=recording(seen, tap))
    values = {name: (v[0] if v.dim() > 2 else v).cpu() for name, v in seen.items()}
    return Trace(ids[cut:], ids[:cut], values)


@torch.inference_mode()
def logit_lens(model: GPT, seen: Trace, positions: slice) -> Tensor:
    """What the model would guess if it stopped after the embedding, or after each branch.

    The probabilities are (1 + 2 × layers, positions, V), and the last are its real ones.
    """
    stops = [v for name, v in seen.values.items() if name == "embedding" or ".add_" in name]
    return model.read_out(_on_device(model, torch.stack(stops)[:, positions])).softmax(-1).cpu()


@torch.inference_mode()
def surprise(model: GPT, ids: list[int], tap: Tap = untapped) -> Tensor:
    """−ln p of each token after the first. A long text is read in half-overlapping windows."""
    context, path = model.config.block_size, _on_device(model, torch.tensor(ids))
    parts, done = [torch.zeros(0)], 0
    while done < len(ids) - 1:
        start = max(0, done - context // 2)
        end = min(start + context, len(ids) - 1)
        logits = model(path[None, start:end], tap=tap)[0, done - start :]
        parts.append(F.cross_entropy(logits, path[done + 1 : end + 1], reduction="none").cpu())
        done = end
    return torch.cat(parts)


def habits(seen: Trace, pivot: int | None = None) -> dict[str, Tensor]:
    """For each habit, the mean attention that each head pays that way, (layers, H).

    `pivot` is the position of a task's "=", about which an answer may mirror or copy its problem.
    """
    ids = torch.tensor(seen.ids)
    key = torch.arange(len(ids))
    query = key[:, None]
    same = (ids[:, None] == ids) & (key < query)
    patterns = {
        "previous token": key == query - 1,
        "two back": key == query - 2,
        "itself": key == query,
        "first token": (key == 0).expand(len(ids), -1),
        "same token earlier": same,
        "what followed last time": same.roll(1, dims=1),
    }
    # The first queries have so few keys that they would fit any habit.
    patterns = {name: cells & (query >= 3) for name, cells in patterns.items()}
    if pivot is not None:
        answering = (query >= pivot) & (key > 0) & (key < pivot)
        patterns["mirror"] = answering & (key == 2 * pivot - 1 - query)
        patterns["copy"] = answering & (key == query - pivot + 1)
    return {
        name: (seen.attention * cells).sum((-1, -2)) / cells.any(-1).sum()
        for name, cells in patterns.items()
        if cells.any(-1).sum() >= 2
    }


def label_heads(traces: list[dict[str, Tensor]]) -> list[list[tuple[str, float]]]:
    """Each head's strongest habit over several texts, with its share; "mixed" if none is clear."""
    names = sorted({name for measured in traces for name in measured})
    means = [torch.stack([m[name] for m in traces if name in m]).mean(0) for name in names]
    shares, best = torch.stack(means).max(0)
    return [
        [
            (names[i] if share >= CLEAR_HABIT else "mixed", share)
            for i, share in zip(*row, strict=True)
        ]
        for row in zip(best.tolist(), shares.tolist(), strict=True)
    ]


def embedding_map(vectors: Tensor, reference: Tensor) -> tuple[Tensor, float]:
    """The (n, C) vectors on their two main directions (PCA), and the share of variance kept.

    PCA is free to turn or flip its picture, so it is turned to lie closest to the picture of
    `reference`: the same tokens at another checkpoint.
    """
    points, kept = _principal_plane(vectors)
    u, _, vh = torch.linalg.svd(points.T @ _principal_plane(reference)[0])
    return points @ u @ vh, kept


def _principal_plane(vectors: Tensor) -> tuple[Tensor, float]:
    u, strengths, _ = torch.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    points = u[:, :2] * strengths[:2]
    farthest = points.gather(0, points.abs().argmax(0, keepdim=True))  # fixes the signs
    return points * farthest.sign(), float(strengths[:2].square().sum() / strengths.square().sum())
