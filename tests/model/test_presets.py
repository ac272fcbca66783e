import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.calibrate import best_precision
from model.corpus import Corpus
from model.dataset import Dataset, Facts
from model.errors import InputError
from model.hardware import precision_for
from model.presets import CLASSIC, MODERN, PRESETS, resolve
from model.run import Recipe
from model.score import baselines, held_out_loss
from model.texts import TEXTS
from model.train import make_trainer


def facts(tokens, mode="prose", longest=0):
    return Facts(
        mode=mode,
        task=False,
        vocab_size=30,
        train_tokens=tokens,
        val_tokens=1 + tokens // 9,
        chars_per_token=1.0,
        longest_item=longest,
    )


def test_overrides_beat_the_preset_which_beats_the_texts_own_settings():
    tuned = {"n_layer": 3, "learning_rate": 0.5, "activation": "gelu"}
    config = resolve("gpt", facts(50_000), "classic", {"activation": "relu2"}, tuned)
    assert (config.n_layer, config.learning_rate, config.activation) == (3, 0.003, "relu2")


def test_the_classic_preset_undoes_every_modern_setting():
    assert CLASSIC.keys() == MODERN.keys()


@given(st.integers(2, 10**9), st.integers(0, 5000), st.sampled_from([None, *PRESETS]))
def test_every_preset_fits_every_text(tokens, longest, preset):
    config = resolve("gpt", facts(tokens, "lines" if longest else "prose", longest), preset, {})
    assert config.block_size <= tokens


@pytest.mark.parametrize("tokens", [1000, 50_000, 5_000_000])
@pytest.mark.parametrize("longest", [5, 17, 100])
def test_the_default_context_holds_the_longest_item(tokens, longest):
    assert resolve("gpt", facts(tokens, "lines", longest), None, {}).block_size >= longest


@given(st.integers(1000, 10**7), st.sampled_from([0, 10, 40]))
def test_the_default_run_is_too_short_to_learn_a_text_by_heart(tokens, longest):
    config = resolve("gpt", facts(tokens, "lines" if longest else "prose", longest), None, {})
    assert config.steps * config.batch_size * config.block_size < 8 * tokens


@pytest.mark.parametrize(
    ("kind", "tokens", "preset", "field"),
    [
        ("gpt", 99, "nope", "preset"),
        ("bigram", 99, "classic", "preset"),
        ("gpt", 1, None, "corpus"),
    ],
)
def test_an_unknown_preset_or_too_short_a_text_is_refused(kind, tokens, preset, field):
    with pytest.raises(InputError) as refusal:
        resolve(kind, facts(tokens), preset, {})
    assert refusal.value.field == field


def final_loss(data, preset=None, **settings):
    config = resolve("gpt", data.facts, preset, settings)
    precision = precision_for(config, best_precision("cpu"))
    trainer = make_trainer(data, Recipe(config=config, precision=precision))
    assert not trainer.train().diverged
    return held_out_loss(trainer.model, data)


def test_the_default_run_on_names_beats_counting_by_a_quarter_nat():
    data = Dataset.build(TEXTS["names"].source())
    assert final_loss(data) < baselines(data)["counted"] - 0.25


def test_the_default_run_beats_counting_on_a_page_of_prose():
    data = Dataset.build(Corpus(TEXTS["python-docs"].source().text[:4000], "prose"))
    assert final_loss(data) < baselines(data)["counted"]


def test_prose_quick_reaches_nanogpts_loss(reference_texts):
    text = (reference_texts / "tinyshakespeare.txt").read_text()
    assert final_loss(Dataset.build(Corpus(text, "prose")), "prose-quick") <= 1.89
