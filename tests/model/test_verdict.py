"""Each verdict, on real runs."""

import pytest

from model import Corpus, InputError, prepare, run_experiment
from model.run import Recipe, Score
from model.texts import TEXTS
from model.verdict import judge

SMALL = {"n_layer": 1, "n_head": 2, "n_embd": 32, "block_size": 16, "batch_size": 16, "steps": 60}


@pytest.fixture(scope="module")
def names():
    return TEXTS["names"].source()


@pytest.fixture(scope="module")
def few(names):
    return Corpus.from_items(names.items()[::150])


def verdict(corpus, **settings):
    settings = settings if settings.get("kind") == "bigram" else SMALL | settings
    return run_experiment(*prepare(corpus, **settings)).verdict


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize(
    ("settings", "kind", "advice"),
    [
        ({}, "improving", "longer"),
        ({"learning_rate": 0.0005}, "improving", "a rate of 0.02."),
        ({"learning_rate": 0.7}, "rate", "a rate of 0.02."),
        ({"kind": "bigram", "steps": 200}, "levelled", "a GPT"),
        ({"kind": "bigram", "steps": 200, "learning_rate": 10}, "rate", "a rate of 2."),
    ],
)
def test_the_rate_decides_the_verdict_on_a_long_list(names, seed, settings, kind, advice):
    found = verdict(names, seed=seed, **settings)
    assert found.kind == kind
    assert advice in found.advice


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_short_list_is_memorised(few, seed):
    assert verdict(few, seed=seed, steps=100).kind == "memorising"


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_overfitting_names_the_step_with_the_lowest_held_out_loss(names, seed):
    corpus = Corpus.from_items(names.items()[::20])
    result = run_experiment(*prepare(corpus, **SMALL | {"seed": seed, "steps": 100}))
    best = min(result.scores, key=lambda score: score.loss)
    assert result.verdict.text.startswith(f"Overfitting since step {best.step}:")


def test_noisy_batches_are_not_a_high_rate(names):
    assert verdict(names, batch_size=1).kind != "rate"


def test_a_model_that_cannot_learn_is_told_why(names):
    found = verdict(names, learning_rate=1e-6, steps=20)
    assert (found.kind, found.advice) == ("stuck", "Try a rate of 0.02.")
    assert verdict(names, residual=False, steps=20).advice == "Turn the residuals back on."


def test_a_model_that_sees_the_future_gets_no_praise(names):
    assert verdict(names, causal=False, steps=2).kind == "cheating"


def test_a_run_that_blows_up_says_what_to_try(names):
    with pytest.raises(InputError, match=r"blew up at step \d+\. Try a rate of 0.02"):
        verdict(names, learning_rate=1000)


def test_a_final_score_on_harder_text_than_the_estimates_is_not_overfitting(names):
    data, recipe = prepare(names, steps=100)
    losses = [3 - step / 60 for step in range(100)]
    scores = [Score(step=step, loss=3 - step / 100) for step in range(0, 100, 5)]
    scores.append(Score(step=100, loss=scores[-1].loss + 0.1))
    found = judge(
        Recipe(config=recipe.config), {"counted_train": 2.4}, losses, scores, 0, data.facts
    )
    assert found.kind == "improving"


@pytest.mark.parametrize(
    ("final", "kind"), [(1.96, "overfitting"), (1.93, "levelled"), (1.9, "improving")]
)
def test_a_run_that_was_trained_longer_is_judged_from_end_to_end(names, final, kind):
    data, recipe = prepare(names, steps=100)
    losses = [2.3 - step / 300 for step in range(200)]
    scores = [Score(step=step, loss=2.2 - step / 1000) for step in range(0, 200, 10)]
    scores[10].loss = 1.93
    scores.append(Score(step=200, loss=final))
    longer = recipe.changed(100, {"steps": 200})
    found = judge(longer, {"counted_train": 2.4}, losses, scores, 0, data.facts)
    assert found.kind == kind and "since step 100" in found.text


@pytest.mark.parametrize(
    ("change", "kind"),
    [({"steps": 64}, "improving"), ({"steps": 80, "learning_rate": 0.1, "cooldown": 0}, "rate")],
)
def test_a_short_extension_is_not_called_level(names, change, kind):
    data, recipe = prepare(names, **SMALL)
    assert run_experiment(data, recipe.changed(60, change)).verdict.kind == kind
