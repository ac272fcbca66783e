"""Reading a GPT's insides. Everything here comes from taps on the one forward pass."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import torch
import torch.nn.functional as F
from torch import Tensor

from model.gpt import GPT
from model.tap import Tap, untapped

Keep = Callable[[str, Tensor], Tensor | None]  # which part of a named value to keep, if any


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


@torch.inference_mode()
def trace(
    model: GPT,
    ids: list[int],
    tap: Tap = untapped,
    keep: Keep = untapped,
    read: slice = slice(None),
) -> Trace:
    """One pass over the end of `ids`, with logits for the positions in `read`.

    All values of a long prompt can take gigabytes, so `keep` may cut each down as it passes.
    """
    cut = max(0, len(ids) - model.config.block_size)
    values: dict[str, Tensor] = {}

    def record(name: str, value: Tensor) -> Tensor:
        value = tap(name, value)
        kept = keep(name, value[0] if value.dim() > 2 else value)
        if kept is not None:
            values[name] = kept.to("cpu", copy=True)  # a slice would keep the whole alive
        return value[:, read] if name == "final_norm" else value

    model(torch.tensor([ids[cut:]], device=model.device), tap=record)
    return Trace(ids[cut:], ids[:cut], values)


def shrunk(maps: Tensor, side: int) -> Tensor:
    """Attention maps with at most `side` cells a side. Merged cells keep the strongest."""
    return F.adaptive_max_pool2d(maps, side) if maps.shape[-1] > side else maps


def trace_attention(model: GPT, ids: list[int], side: int, tap: Tap = untapped) -> Trace:
    """Every head's map with at most `side` cells a side, and the last token's logits."""

    def keep(name: str, value: Tensor) -> Tensor | None:
        if name.endswith(".weights"):
            return shrunk(value, side)
        return value if name == "logits" else None

    return trace(model, ids, tap, keep, slice(-1, None))


def trace_token(model: GPT, ids: list[int], position: int, tap: Tap, side: int) -> Trace:
    """One token's vector under each name, its logits, and every head's map at a small size."""

    def keep(name: str, value: Tensor) -> Tensor | None:
        if name.endswith(".weights"):
            return shrunk(value, side)
        if value.dim() == 2:
            return value[0 if name == "logits" else position]
        return None

    return trace(model, ids, tap, keep, slice(position, position + 1))


def trace_head(model: GPT, ids: list[int], layer: int, head: int, tap: Tap = untapped) -> Trace:
    """One head's q, k, v and output, (T, D), and its scores and weights, (T, T)."""

    def keep(name: str, value: Tensor) -> Tensor | None:
        return value[head] if name.startswith(f"{layer}.") and value.dim() == 3 else None

    seen = trace(model, ids, tap, keep, slice(0))
    return Trace(seen.ids, seen.dropped, {n.split(".")[1]: v for n, v in seen.values.items()})


@torch.inference_mode()
def logit_lens(model: GPT, ids: list[int], positions: slice, tap: Tap = untapped) -> Tensor:
    """What the model would guess if it stopped after the embedding, or after each branch.

    The probabilities are (1 + 2 × layers, positions, V), and the last are its real ones.
    """

    def keep(name: str, value: Tensor) -> Tensor | None:
        return value[positions] if name == "embedding" or ".add_" in name else None

    stops = torch.stack(list(trace(model, ids, tap, keep, slice(0)).values.values()))
    return model.read_out(stops.to(model.device)).softmax(-1).cpu()


@torch.inference_mode()
def surprise(model: GPT, ids: list[int], tap: Tap = untapped) -> Tensor:
    """−ln p of each token after the first. A long text is read in half-overlapping windows."""
    context, path = model.config.block_size, torch.tensor(ids, device=model.device)
    parts, done = [torch.zeros(0)], 0
    while done < len(ids) - 1:
        start = max(0, done - context // 2)
        end = min(start + context, len(ids) - 1)
        logits = model(path[None, start:end], tap=tap)[0, done - start :]
        parts.append(F.cross_entropy(logits, path[done + 1 : end + 1], reduction="none").cpu())
        done = end
    return torch.cat(parts)


@torch.inference_mode()
def losses_under(model: GPT, ids: list[int], taps: list[Tap]) -> list[float]:
    """A short text's loss under each of several taps on the blocks, as the rows of one batch."""

    def by_row(name: str, value: Tensor) -> Tensor:
        if not name[0].isdigit():
            return value
        return torch.cat([tap(name, row) for tap, row in zip(taps, value.split(1), strict=True)])

    path = torch.tensor(ids, device=model.device)
    logits = model(path[:-1].expand(len(taps), -1), tap=by_row)
    return [float(F.cross_entropy(row, path[1:])) for row in logits]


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
