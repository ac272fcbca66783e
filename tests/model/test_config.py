import math

import pytest
from pydantic import ValidationError

from model.config import BigramConfig, CountConfig, SampleConfig, TrainConfig
from model.errors import InputError


@pytest.mark.parametrize(
    ("settings", "field", "reason"),
    [
        ({"n_embd": 50, "n_head": 4}, "n_head", "width (50) must be divisible by the heads (4)"),
        ({"n_embd": 12, "n_head": 4, "positions": "rotary"}, "n_head", "must be even"),
        ({"learning_rate": math.nan}, "learning_rate", "finite"),
        ({"learning_rate": 0}, "learning_rate", "greater than 0"),
        ({"steps": 1.5}, "steps", "integer"),
        ({"steps": True}, "steps", "integer"),
        ({"layers": 2}, "layers", "no such setting"),
        ({"optimizer": "sgd"}, "optimizer", "'adamw' or 'muon'"),
    ],
)
def test_an_impossible_setting_is_refused_with_its_field_and_the_reason(settings, field, reason):
    with pytest.raises(ValidationError) as refusal:
        TrainConfig(**settings)
    error = InputError.from_validation(refusal.value)
    assert error.field == field
    assert reason in error.message


@pytest.mark.parametrize("group", [TrainConfig, BigramConfig, SampleConfig, CountConfig])
def test_every_setting_is_explained_and_every_slider_stop_is_valid(group):
    for name, declared in group.model_json_schema()["properties"].items():
        assert declared["title"] and declared["description"].endswith(".")
        assert declared["stops"] == sorted(set(declared["stops"]))
        for stop in declared["stops"]:
            fitting = {"n_embd": 48} if name == "n_head" else {}
            assert getattr(group(**{name: stop}, **fitting), name) == stop
