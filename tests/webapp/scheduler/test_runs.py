"""What may happen between two lines of a request, played in order with a pool that never works."""

import sqlite3
from types import SimpleNamespace

import pytest

from model import Corpus, Dataset, Recipe, TrainConfig
from model.run import State
from tests.harness import wait_for
from webapp.errors import NotFound
from webapp.scheduler.coach import Coach
from webapp.scheduler.library import Library
from webapp.scheduler.planner import Planner
from webapp.scheduler.pool import Pool
from webapp.scheduler.runs import Runs
from webapp.scheduler.viewer import Viewer
from webapp.settings import Limits
from webapp.store import Store, folder
from webapp.store.records import Curve, DatasetRecord, Person, RunRecord, TextRecord

ME = Person(id="me")
FACTS = Dataset.build(Corpus("some text to learn from", "prose")).facts


@pytest.fixture
def site(tmp_path):
    store, pool = Store(tmp_path), Pool(cores=1)
    library = Library(store, pool)
    planner = Planner(library, pool, Limits(), "cpu", shared=False)
    coach = Coach(pool, planner, Viewer(pool, library, planner))
    sizes = {"size": 2, "characters": 2, "items": None}
    text = TextRecord(owner=ME.id, name="mine", digest="digest", mode="prose", **sizes)
    store.save_text(text, b"ab")
    yield SimpleNamespace(store=store, text=text, runs=Runs(store, planner, coach))
    coach.close()
    store.close()


def dataset(site, key="key"):
    record = DatasetRecord(key=key, digest="digest", size=100, facts=FACTS, baselines={})
    site.store.save_dataset(record, b"ids")
    return record


def paused_run(site, data):
    """Its id. It stands at step 7, which is no checkpoint."""
    named = {"owner": ME.id, "name": "run", "corpus": site.text.id, "corpus_name": "mine"}
    recipe = Recipe(config=TrainConfig())
    record = RunRecord(**named, dataset=data, recipe=recipe, state="paused", step=7)
    return site.runs.add(ME, record, Curve(), State(7, b"seven", b"")).record.id


def test_a_question_gets_its_weights_although_the_run_has_stepped_on(site):
    run = site.runs.get(ME, paused_run(site, dataset(site)))
    step, weights = run.weights(None)
    run.keep(State(8, b"eight", b""))
    run.save()
    assert (step, weights()) == (7, b"seven")


def test_a_deleted_run_cannot_be_resumed_by_a_request_that_had_found_it(site):
    run = site.runs.get(ME, paused_run(site, dataset(site)))
    site.runs.delete(run)
    with pytest.raises(NotFound):
        site.runs.resume(run)
    assert not site.runs.coach.active


def test_no_run_is_kept_whose_text_went_after_its_plan(site):
    planned = dataset(site)
    site.store.delete_text(site.text)
    with pytest.raises(NotFound):
        paused_run(site, planned)
    assert site.runs.records(ME.id) == []


def test_a_deleted_text_is_not_found_and_renaming_does_not_bring_it_back(site):
    site.store.delete_text(site.text)
    site.store.rename_text(site.text, "back")
    assert site.store.texts(ME.id) == []
    with pytest.raises(NotFound):
        site.store.text_content(site.text)


def test_a_run_whose_weights_are_lost_fails_alone_at_the_next_start(site):
    record, curve = site.store.run(paused_run(site, dataset(site)))
    site.store.save_run(record.model_copy(update={"state": "training"}), curve, [])
    (site.store.folder / "runs" / record.id / "7.weights.safetensors").unlink()
    [found] = Runs(site.store, site.runs.planner, site.runs.coach).records(ME.id)
    assert found.state == "failed" and "step 7 are gone" in found.message


def test_datasets_that_no_run_uses_are_bounded_in_all(site, monkeypatch):
    monkeypatch.setattr(folder, "SPARE_BYTES", 200)
    paused_run(site, dataset(site, "used"))
    for key in "abcde":
        dataset(site, key)
    kept = {path.stem for path in (site.store.folder / "datasets").iterdir()}
    assert kept == {"used", "c", "d", "e"}


def test_a_foreign_file_in_a_runs_folder_is_left_alone(site):
    run = site.runs.get(ME, paused_run(site, dataset(site)))
    (foreign := site.store.folder / "runs" / run.record.id / "._7.weights.safetensors").touch()
    run.save()
    assert foreign.exists()


def test_saving_goes_on_after_any_error(site, monkeypatch):
    run, coach = site.runs.get(ME, paused_run(site, dataset(site))), site.runs.coach
    errors, save = [sqlite3.OperationalError("database is locked")], site.store.save_run

    def flaky(*args):
        if errors:
            raise errors.pop()
        save(*args)

    monkeypatch.setattr(site.store, "save_run", flaky)
    run.record.name = "saved"
    coach._dirty.add(run)
    assert wait_for(lambda: coach._wake.set() or site.store.runs(ME.id)[0].name == "saved", 10)
