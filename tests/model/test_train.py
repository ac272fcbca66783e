import json

import pytest
import torch

from model import hardware, prepare
from model.config import BigramConfig, TrainConfig
from model.corpus import Corpus
from model.dataset import Dataset
from model.errors import InputError
from model.presets import CLASSIC, MODERN
from model.run import Recipe
from model.score import baselines, held_out_loss
from model.train import SCORES, build_model, make_trainer
from webapp.jobs.lanes import side_by_side

DATA = Dataset.build(Corpus("abcd acbd " * 60, "prose"))  # a bigram cannot learn this
TINY = {"n_layer": 1, "n_head": 2, "n_embd": 16, "block_size": 8, "batch_size": 6, "steps": 12}
PRECISIONS = ["float32", "bfloat16"]


def recipe(precision="float32", **settings):
    return Recipe(config=TrainConfig(**MODERN | TINY | settings), precision=precision)


def trained(recipe):
    trainer = make_trainer(DATA, recipe)
    return trainer.train(), trainer


@pytest.mark.parametrize(
    "plan",
    [
        recipe(),
        recipe("bfloat16"),
        recipe(**CLASSIC, dropout=0.2, tie_embeddings=True),
        recipe("bfloat16", dropout=0.2).changed(5, {"batch_size": 3, "learning_rate": 0.1}),
        Recipe(config=BigramConfig(steps=12)),
    ],
)
def test_a_run_is_the_same_however_it_is_sliced(plan):
    whole, trainer = trained(plan)
    losses, scores, state = [], [], None
    for until in (0, 1, 2, 7, 12):
        torch.rand(until)  # other runs draw on the global generator meanwhile
        piece = make_trainer(DATA, plan, state)
        progress, state = piece.train(until), piece.state()
        losses += progress.losses
        scores += [(score.step, score.loss) for score in progress.scores]
    assert losses == whole.losses
    assert scores == [(score.step, score.loss) for score in whole.scores]
    assert state == trainer.state()


def test_another_seed_gives_another_curve():
    assert trained(recipe(seed=1))[0].losses != trained(recipe(seed=2))[0].losses


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize("style", [MODERN, CLASSIC | {"learning_rate": 0.02}])
def test_training_learns_what_counting_cannot(style, precision):
    _, trainer = trained(recipe(precision, **style, steps=80))
    assert held_out_loss(trainer.model, DATA) < baselines(DATA)["counted"] / 2


def test_the_two_precisions_take_nearly_the_same_path():
    wide, narrow = (trained(recipe(precision))[0].losses for precision in PRECISIONS)
    assert narrow != wide
    assert narrow == pytest.approx(wide, abs=0.05)


def test_a_batch_taken_in_pieces_teaches_the_same(monkeypatch):
    whole = trained(recipe(**CLASSIC))[0].losses
    monkeypatch.setattr(hardware, "PASS_TOKENS", 32)  # four rows, then two
    assert trained(recipe(**CLASSIC))[0].losses == pytest.approx(whole, abs=1e-5)


@pytest.mark.parametrize("precision", PRECISIONS)
def test_lanes_give_exactly_the_same_run_side_by_side_or_in_turn(precision):
    alone = recipe(precision, n_embd=32, batch_size=33, block_size=32, steps=4)
    plan, used = alone.model_copy(update={"threads": 2}), []

    def spread(work, *pieces):
        used.append([len(piece) for piece in pieces[0]])
        return side_by_side(2)(work, *pieces)

    together = make_trainer(DATA, plan, spread=spread)
    losses = together.train().losses
    assert used == [[17, 16]] * 4
    assert together.state() == trained(plan)[1].state()
    assert torch.get_num_threads() == 2
    assert set(side_by_side(2)(lambda _: torch.get_num_threads(), range(4))) == {1}
    assert losses == pytest.approx(trained(alone)[0].losses, abs=0.01)


def test_a_state_saved_in_one_precision_goes_on_in_the_other():
    first = make_trainer(DATA, recipe("bfloat16"))
    first.train(6)
    rest = make_trainer(DATA, recipe(), first.state()).train()
    assert rest.losses == pytest.approx(trained(recipe())[0].losses[6:], abs=0.05)


def test_a_slice_ends_when_its_time_is_up_but_takes_one_step():
    assert len(make_trainer(DATA, recipe()).train(seconds=0).losses) == 1


def test_a_run_is_scored_and_checkpointed_from_its_first_step_to_its_last():
    progress, trainer = trained(Recipe(config=BigramConfig(steps=160)))
    assert [score.step for score in progress.scores[:22]] == [*range(21), 24]
    assert len(trained(recipe(steps=160))[0].scores) == len(SCORES) == hardware.ESTIMATES
    assert [state.step for state in progress.checkpoints[:4]] == [0, 1, 2, 4]
    assert progress.checkpoints[-1] == trainer.state()


@pytest.mark.parametrize("precision", PRECISIONS)
def test_a_rate_that_is_far_too_high_stops_the_run_with_a_finite_curve(precision):
    progress, trainer = trained(recipe(precision, learning_rate=1000.0))
    assert progress.diverged
    assert len(progress.losses) == trainer.step < 12
    assert all(loss < 20 for loss in [*progress.losses, *(s.loss for s in progress.scores)])


def test_a_saved_state_names_its_format_and_rebuilds_the_model():
    _, trainer = trained(recipe())
    state = trainer.state()
    for saved in (state.weights, state.optimizer):
        header = json.loads(saved[8 : 8 + int.from_bytes(saved[:8], "little")])
        assert header["__metadata__"] == {"format": "1"}
    rebuilt = build_model(DATA, recipe(), state.weights)
    assert held_out_loss(rebuilt, DATA) == held_out_loss(trainer.model, DATA)


def test_building_a_model_leaves_the_global_generator_alone():
    before = torch.get_rng_state()
    build_model(DATA, recipe())
    assert torch.equal(torch.get_rng_state(), before)


def test_training_past_the_recipes_end_is_refused():
    with pytest.raises(InputError, match="ends at step 3"):
        make_trainer(*prepare(Corpus.from_items(["ann", "bob"]), steps=3)).train(until=4)
