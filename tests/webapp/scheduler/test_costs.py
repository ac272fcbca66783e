import pytest

from model import InputError, SampleConfig, TrainConfig
from model.dataset import Facts
from model.presets import PRESETS
from webapp.scheduler.costs import check_reading, check_sampling
from webapp.settings import CLASS_LIMITS

THIN = {"n_layer": 1, "n_embd": 32}  # its weights cost next to nothing


def prose(tokens=1_000_000):
    sizes = {"vocab_size": 65, "val_tokens": tokens // 9, "longest_item": 0}
    return Facts(mode="prose", task=False, train_tokens=tokens, chars_per_token=1, **sizes)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_class_may_sample_every_preset_on_its_largest_text(preset):
    config = TrainConfig(**PRESETS[preset].values)
    assert check_sampling(CLASS_LIMITS, config, prose(4_500_000), SampleConfig()) is None


@pytest.mark.parametrize(
    ("config", "facts", "asked", "cost"),
    [
        (
            {"n_head": 16, "block_size": 1024},
            prose(),
            {"prompt": "a" * 999, "max_tokens": 1},
            "MB",
        ),
        ({"block_size": 256, "causal": False}, prose(), {"max_tokens": 1000}, "s"),
        ({}, prose(4_500_000), {"count": 50, "max_tokens": 1000}, "s"),
    ],
    ids=["attention", "no cache", "seeking copies"],
)
def test_sampling_is_charged_for_more_than_its_weights(config, facts, asked, cost):
    with pytest.raises(InputError, match=f" {cost} with this model"):
        check_sampling(CLASS_LIMITS, TrainConfig(**THIN | config), facts, SampleConfig(**asked))


def test_reading_is_charged_for_its_attention():
    config = TrainConfig(n_layer=24, n_head=16, n_embd=48, block_size=1024)  # as a file may have
    check_reading(CLASS_LIMITS, config, prose(), 1, 100, "prompt")
    with pytest.raises(InputError):
        check_reading(CLASS_LIMITS, config, prose(), 1, 1024, "prompt")
