from collections import OrderedDict

import pytest
import torch

from model import Corpus, Dataset, Recipe, TrainConfig
from webapp import jobs

DATA = Dataset.build(Corpus("the cat sat on the mat " * 1000, "prose"))


@pytest.fixture
def kept(monkeypatch):
    monkeypatch.setattr(jobs, "_kept", OrderedDict())
    monkeypatch.setattr(jobs, "KEPT_BYTES", 1_200_000)
    return jobs._kept


def look_at(name, **settings):
    """An untrained model travels as a recipe alone, so its arguments say nothing of its size."""
    data = jobs.Kept("text", "texts:open_dataset", (DATA.to_bytes(),))
    recipe = Recipe(config=TrainConfig(**settings))
    model = jobs.Kept(name, "training:open_model", (data, recipe, None))
    jobs.execute("exporting:gpt2_obstacle", (model, data), torch.get_num_threads())


def test_a_worker_keeps_only_the_newest_values_that_fit_its_room(kept):
    for name in "abcd":
        look_at(name)  # 400 kB each
    assert set(kept) == {"c", "d", "text"}


def test_a_value_larger_than_the_room_stays_until_another_is_needed(kept):
    look_at("large", n_embd=256)
    assert set(kept) == {"large", "text"}
    look_at("small")
    assert set(kept) == {"small", "text"}
