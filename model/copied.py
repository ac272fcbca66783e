"""Finding what a sample has copied from the text that its model learned from."""

import numpy as np
from numpy.typing import NDArray

from model.corpus import BOUNDARY
from model.dataset import Dataset, per_dataset

PASSAGE = 24  # characters in a row that count as copied from prose
MIXER = 2654435761  # a large prime, which spreads fingerprints over all 32 bits


def copied_spans(text: str, data: Dataset, part: str = "train") -> list[tuple[int, int]]:
    """The stretches of `text` that stand in a part of the data: a whole item, or long passages."""
    source: str = getattr(data, f"{part}_text")
    if data.is_list:
        return [(0, len(text))] if f"{BOUNDARY}{text}{BOUNDARY}" in source else []

    # A search reads the whole source, so only passages with a known fingerprint get one.
    known, asked = _index(data, part), fingerprints(text)
    suspects = np.flatnonzero(known.searchsorted(asked, "right") > known.searchsorted(asked))
    spans: list[tuple[int, int]] = []
    at = -1
    for start in suspects.tolist():
        passage = text[start : start + PASSAGE]
        at = at + 1 if source.startswith(passage, at + 1) else source.find(passage)
        if at >= 0:
            first = spans.pop()[0] if spans and start <= spans[-1][1] else start
            spans.append((first, start + PASSAGE))
    return spans


def fingerprints(text: str) -> NDArray[np.uint32]:
    """A number for the passage that starts at each character. Equal passages get equal numbers."""
    prints, covered = np.frombuffer(text.encode("utf-32-le"), "<u4"), 1
    while covered < PASSAGE:  # join each stretch to a later one: 2, 4, 8 … characters
        shift = min(covered, PASSAGE - covered)
        prints = prints[:-shift] * np.uint32(pow(MIXER, covered, 2**32)) + prints[shift:]
        covered += shift
    return prints


@per_dataset
def _index(data: Dataset, part: str) -> NDArray[np.uint32]:
    prints = fingerprints(getattr(data, f"{part}_text"))
    prints.sort()
    return prints
