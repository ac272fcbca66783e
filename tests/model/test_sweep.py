from itertools import pairwise

from model.config import Architecture
from model.presets import CLASSIC, MODERN
from model.sweep import TRICKS, trick_by_trick


def test_each_run_adds_its_own_trick_and_no_other():
    steps = trick_by_trick(CLASSIC | MODERN)
    assert list(steps) == ["classic", *TRICKS]
    for (_, before), (name, after) in pairwise(steps.items()):
        assert {key for key in after if after[key] != before[key]} <= set(TRICKS[name])


def test_the_optimizer_gets_no_credit_for_a_change_to_the_model():
    *_, before, after = trick_by_trick(CLASSIC | MODERN).values()
    assert not [key for key in Architecture.model_fields if after.get(key) != before.get(key)]


def test_a_trick_that_the_default_lacks_is_left_out():
    assert "+ rotary positions" not in trick_by_trick(CLASSIC | MODERN | {"positions": "learned"})
