import csv
import io
from statistics import fmean

import pytest

TINY = {"n_layer": 1, "n_head": 2, "n_embd": 16, "block_size": 16, "batch_size": 4, "steps": 20}


@pytest.fixture(scope="module")
def run(server):
    """20 steps of 4 rows, then 5 of 8."""
    api = server.client
    first = api.train(TINY, name="=HYPERLINK(1)")
    api.ok("PATCH", f"/api/runs/{first['id']}", {"config": {"steps": 25, "batch_size": 8}})
    api.ended(first["id"])
    return api.ok("GET", f"/api/runs/{first['id']}/curve")


def test_a_long_curve_is_averaged_down_and_placed_by_step_tokens_and_time(api, run):
    answer = api.ok("GET", f"/api/curves?runs={run['run']['id']},gone&points=3")
    [curves] = answer["curves"]
    training, losses = curves["training"], run["losses"]
    assert training["step"] == [9, 18, 25]
    assert training["tokens"] == [9 * 64, 18 * 64, 20 * 64 + 5 * 128]
    means = [fmean(losses[:9]), fmean(losses[9:18]), fmean(losses[18:])]
    assert training["loss"] == pytest.approx(means, abs=1e-4)
    assert training["seconds"] == sorted(training["seconds"])
    assert training["seconds"][-1] == pytest.approx(run["run"]["seconds"], abs=1e-3)
    assert curves["held_out"]["loss"][-1] == run["run"]["val_loss"]
    assert answer["missing"] == ["gone"]


def test_a_run_that_has_not_begun_has_empty_curves(api):
    [curves] = api.ok("GET", f"/api/curves?runs={api.start(TINY, paused=True)}")["curves"]
    assert curves["training"]["loss"] == curves["held_out"]["loss"] == []


def test_the_table_has_every_step_and_keeps_a_name_as_text(api, run):
    table = api.get(f"/api/curves.csv?runs={run['run']['id']}").content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(table)))
    assert [int(row["step"]) for row in rows] == list(range(26))
    assert [float(row["training loss"]) for row in rows[1:]] == run["losses"]
    assert float(rows[-1]["held-out loss"]) == run["run"]["val_loss"]
    assert {row["run"] for row in rows} == {"'=HYPERLINK(1)"}


def test_too_many_runs_are_refused(api):
    ids = ",".join(map(str, range(51)))
    assert api.refused("GET", f"/api/curves?runs={ids}")["field"] == "runs"


def test_a_run_says_how_it_differs_from_its_texts_default(api):
    def differs(**order):
        return api.ok("POST", "/api/plan", order)["differs"]

    assert differs() == differs(kind="bigram") == {"preset": None, "settings": []}
    assert differs(preset="classic", config={"seed": 9}) == {
        "preset": "classic",
        "settings": ["seed"],
    }
