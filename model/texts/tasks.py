"""Problems with one right answer, written `problem=answer`."""

import random
from collections.abc import Callable
from itertools import product
from string import ascii_lowercase, digits

from model.corpus import ANSWER, Corpus

PROBLEMS = 10_000
LENGTH = 6


def copy() -> Corpus:
    return _task(ascii_lowercase, lambda word: word)


def reverse() -> Corpus:
    return _task(ascii_lowercase, lambda word: word[::-1])


def sort() -> Corpus:
    """Digits, because the order of 26 letters takes several times as long to learn."""
    return _task(digits, lambda word: "".join(sorted(word)))


def add() -> Corpus:
    """Every sum of two numbers with two digits."""
    sums = (f"{a}+{b}{ANSWER}{a + b}" for a, b in product(range(10, 100), repeat=2))
    return Corpus.from_items(sums, task=True)


def _task(alphabet: str, solve: Callable[[str], str]) -> Corpus:
    rng = random.Random(0)
    words = ("".join(rng.choices(alphabet, k=LENGTH)) for _ in range(PROBLEMS))
    return Corpus.from_items((word + ANSWER + solve(word) for word in words), task=True)
