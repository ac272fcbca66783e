"""A tap is shown every named value of a forward pass, and hands back that value or another."""

from collections.abc import Callable, Collection

import torch
from torch import Tensor

Tap = Callable[[str, Tensor], Tensor]
Part = tuple[int, int | str]  # a layer, and a head's number, "attention" or "feed_forward"


def untapped(name: str, value: Tensor) -> Tensor:
    return value


def within(layer: int, tap: Tap) -> Tap:
    """The tap for one block: "q" reaches `tap` as "0.q"."""
    return tap if tap is untapped else lambda name, value: tap(f"{layer}.{name}", value)


def recording(into: dict[str, Tensor], tap: Tap = untapped) -> Tap:
    """Keeps every value, as it is after `tap`."""

    def record(name: str, value: Tensor) -> Tensor:
        into[name] = tap(name, value)
        return into[name]

    return record


def silencing(parts: Collection[Part]) -> Tap:
    """Replaces the output of some heads or whole branches with zeros."""
    branches = {f"{layer}.{part}" for layer, part in parts if isinstance(part, str)}
    heads: dict[str, list[int]] = {}
    for layer, part in parts:
        if isinstance(part, int):
            heads.setdefault(f"{layer}.heads", []).append(part)

    def silence(name: str, value: Tensor) -> Tensor:
        if name in heads:
            return value.index_fill(1, torch.tensor(heads[name], device=value.device), 0)
        return torch.zeros_like(value) if name in branches else value

    return silence if parts else untapped
