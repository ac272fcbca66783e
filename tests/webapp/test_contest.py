import pytest

from model.config import BigramConfig, TrainConfig
from model.dataset import Facts
from model.run import Recipe
from tests.class_harness import TINY
from tests.harness import wait_for
from webapp.contest import Budget, characters_read, standings, why_not
from webapp.store.records import DatasetRecord, RunRecord, TextRecord

CONFIG = TrainConfig(steps=100, batch_size=10, block_size=10)
BUDGET = Budget(weights=200_000, characters=10_000)
TEXT = TextRecord(
    owner="", name="Names", digest="text", mode="lines", size=1, characters=1, items=1
)


def run(config=CONFIG, digest="text", chars_per_token=1.0, recipe=None, **fields):
    sizes = {"vocab_size": 27, "train_tokens": 900, "val_tokens": 100, "longest_item": 9}
    facts = Facts(mode="lines", task=False, chars_per_token=chars_per_token, **sizes)
    return RunRecord(
        **{"owner": "a", "name": "", "state": "finished", "val_loss": 2.0} | fields,
        corpus="names",
        corpus_name="Names",
        dataset=DatasetRecord(key="k", digest=digest, size=1, facts=facts, baselines={}),
        recipe=recipe or Recipe(config=config),
    )


def test_a_run_that_spends_exactly_the_budget_counts():
    assert why_not(run(), BUDGET, TEXT) is None


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (run(origin="imported"), "imported"),
        (run(origin="forked"), "forked"),
        (run(digest="other"), "another text than “Names”"),
        (run(BigramConfig()), "Only GPTs"),
        (run(CONFIG.model_copy(update={"causal": False})), "mask"),
        (run(CONFIG.model_copy(update={"n_embd": 128})), "weights"),
        (run(CONFIG.model_copy(update={"steps": 101})), "10,100 characters"),
        (run(chars_per_token=2.0), "20,000 characters"),
        (run(state="paused"), "not finished"),
        (run(state="diverged"), "blew up"),
    ],
)
def test_a_run_outside_the_rules_is_told_why(record, reason):
    assert reason in why_not(record, BUDGET, TEXT)


def test_a_large_batch_counts_even_if_it_was_lowered_before_the_end():
    recipe = Recipe(config=CONFIG).changed(10, {"batch_size": 100}).changed(99, {"batch_size": 1})
    assert characters_read(run(recipe=recipe)) == 10 * (10 * 10 + 89 * 100 + 1 * 1)


def test_each_person_is_ranked_once_by_loss_per_character():
    short = CONFIG.model_copy(update={"steps": 10})
    pieces = run(short, owner="b", val_loss=3.0, chars_per_token=2.0)
    worse, better, cheat = run(), run(val_loss=1.8), run(owner="c", val_loss=0.1, origin="imported")
    assert standings([worse, better, pieces, cheat], BUDGET, TEXT) == [pieces, better]


def test_without_a_class_the_leaderboard_ranks_the_one_workspace(api):
    loss = api.train(TINY)["val_loss"]

    def leaders():
        return [e for e in api.ok("GET", "/api/leaderboard")["entries"] if e["loss"] <= loss]

    assert [entry["you"] for entry in wait_for(leaders, 10)] == [True]
