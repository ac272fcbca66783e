"""A text to learn from, and its split into a training part and a held-out part."""

import hashlib
import random
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from model.errors import InputError

Mode = Literal["lines", "prose"]

BOUNDARY = "\n"  # no item holds a line break, so it can never be mistaken for an item's character
ANSWER = "="  # in a task, what follows this is the answer


@dataclass(frozen=True)
class Corpus:
    """Clean text. A list (`lines`) has one item per line; a `task` list holds `problem=answer`."""

    text: str
    mode: Mode
    task: bool = False

    @classmethod
    def from_items(cls, items: Iterable[str], task: bool = False) -> "Corpus":
        """Items are trimmed and blank ones left out, so an open file will do."""
        if isinstance(items, str):
            raise InputError("Give a list of items, not one string. Use its splitlines().")
        kept = [trimmed for item in items if (trimmed := item.strip())]
        if broken := next((item for item in kept if BOUNDARY in item), None):
            raise InputError(f"An item cannot hold a line break, as {broken[:40]!r} does.")
        return cls(BOUNDARY.join(kept), "lines", task)

    @property
    def digest(self) -> str:
        """The same for the same text on any machine. Losses compare only where it is equal."""
        return hashlib.sha256(f"{self.mode} {self.task}\n{self.text}".encode()).hexdigest()

    def items(self) -> list[str]:
        return self.text.split(BOUNDARY)

    def split(self) -> tuple[str, str]:
        """The training part and the held-out tenth.

        Prose holds out its end. A list holds out a tenth of its distinct items with all their
        repeats, and comes back shuffled, with a boundary on both sides of every item.
        """
        if self.mode == "prose":
            cut = len(self.text) * 9 // 10
            return self.text[:cut], self.text[cut:]
        items = self.items()
        distinct = sorted(dict.fromkeys(items))  # unlike a set, keeps a sorted list quick to sort
        share = max(1, len(distinct) // 10) if len(distinct) > 1 else 0
        held_out = set(random.Random(1).sample(distinct, share))
        train = [item for item in items if item not in held_out]
        val = [item for item in items if item in held_out]
        return _shuffled_and_bounded(train), _shuffled_and_bounded(val)


def lower_case(text: str) -> str:
    """lower() alone gives the Turkish İ a second dot, as a character of its own."""
    return unicodedata.normalize("NFC", text.replace("İ", "i").lower())


def _shuffled_and_bounded(items: list[str]) -> str:
    shuffled = np.random.default_rng(0).permutation(np.array(items, dtype=object))
    return BOUNDARY.join(["", *shuffled.tolist(), ""])
