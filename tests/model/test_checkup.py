import math

import pytest
import torch

from model import GPT, GPTConfig
from model.checkup import check_config
from model.presets import MODERN

STYLES = {
    "classic": {},
    "modern": {key: value for key, value in MODERN.items() if key in GPTConfig.model_fields},
    "gpt2": {"activation": "gelu_tanh", "qkv_bias": True, "tie_embeddings": True},
}


def checks(seconds=math.inf, **settings):
    config = GPTConfig(**{"vocab_size": 27, "n_embd": 32, "boundary": 0} | settings)
    return {check.name: check for check in check_config(config, seconds=seconds)}


def failed(**settings):
    return {name for name, check in checks(**settings).items() if check.passed is False}


@pytest.mark.parametrize("style", STYLES)
def test_a_sound_model_passes_every_check(style):
    assert [check.passed for check in checks(**STYLES[style]).values()] == [True] * 8


@pytest.mark.parametrize("style", ["classic", "modern"])
@pytest.mark.parametrize(
    ("switch", "check"),
    [
        ({"causal": False}, "causality"),
        ({"residual": False}, "identity"),
        ({"layer_norm": False}, "scale"),
        ({"positions": "none"}, "order"),
    ],
)
def test_each_broken_part_fails_its_own_check(style, switch, check):
    may_fail = {"overfit"} if check == "identity" else set()  # without residuals it learns slowly
    assert failed(**STYLES[style] | switch) - may_fail == {check}


def test_a_model_without_residuals_does_not_start_as_all_zeros():
    model = GPT(GPTConfig(vocab_size=27, **STYLES["modern"], residual=False))
    assert model(torch.tensor([[1, 2, 3]])).abs().max() > 0


def test_the_measured_values_are_those_of_the_textbook_block():
    found = checks(n_layer=1, n_head=2, block_size=16)
    C, V = 32, 27
    assert found["weights"].measured == 2 * V * C + 16 * C + 12 * C * C + 6 * C + 3 * 2 * C
    assert found["shape"].measured == [2, 12, V]
    assert found["start"].measured == pytest.approx(math.log(V), abs=0.1)


def test_checks_that_need_a_longer_context_or_more_time_do_not_fail():
    found = checks(block_size=1, seconds=0)
    assert [found[name].passed for name in ("causality", "order", "overfit")] == [None] * 3


def test_a_check_up_leaves_the_global_generator_alone():
    before = torch.get_rng_state()
    checks(seconds=0)
    assert torch.equal(torch.get_rng_state(), before)
