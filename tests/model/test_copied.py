import random

import numpy as np
import pytest

from model import Corpus, Dataset, copied
from model.copied import PASSAGE, copied_spans


def test_only_a_whole_item_of_the_training_part_counts_as_copied():
    data = Dataset.build(Corpus.from_items(["emma", "olivia"]))
    (held_out,), trained_on = data.val_items, data.train_text.strip()
    assert copied_spans(trained_on, data) == [(0, len(trained_on))]
    assert copied_spans(held_out, data) == copied_spans(trained_on[:-1], data) == []


def test_a_long_passage_of_prose_is_marked_as_copied():
    text = " ".join(str(number) for number in range(300))
    data = Dataset.build(Corpus(text, "prose"))
    assert copied_spans(f"#####{text[100:150]}###{text[:10]}", data) == [(5, 55)]


@pytest.mark.parametrize("colliding", [False, True])
def test_exactly_the_passages_that_a_plain_search_finds_are_marked(colliding, monkeypatch):
    if colliding:
        real = copied.fingerprints
        monkeypatch.setattr(copied, "fingerprints", lambda text: np.zeros_like(real(text)))
    dice = random.Random(1)
    text = "".join(dice.choices("ab é\n語😀", k=2000))
    data = Dataset.build(Corpus(text, "prose"))
    marked = 0
    for pieces in [0, 1, 2, 6] * 25:
        starts = dice.sample(range(len(text)), pieces)
        sample = "".join(text[start : start + dice.randint(1, 40)] for start in starts)
        expected = {
            start + offset
            for start in range(len(sample) - PASSAGE + 1)
            if sample[start : start + PASSAGE] in data.train_text
            for offset in range(PASSAGE)
        }
        spans = copied_spans(sample, data)
        assert [at for span in spans for at in range(*span)] == sorted(expected)
        marked += len(spans)
    assert marked > 50


def test_prose_shorter_than_a_passage_has_nothing_to_copy():
    assert copied_spans("to be " * 9, Dataset.build(Corpus("to be or not", "prose"))) == []
