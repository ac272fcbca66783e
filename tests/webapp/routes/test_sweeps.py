import pytest

from model.presets import CLASSIC

TINY = {"n_layer": 1, "n_head": 2, "n_embd": 16, "batch_size": 4, "steps": 20}


def sweep(api, setting, values=(), **more):
    body = {"setting": setting, "values": values, "config": TINY} | more
    started = api.ok("POST", "/api/sweeps", body)
    return started | {"runs": [api.ended(run["id"]) for run in started["runs"]]}


def run_count(api):
    return len(api.ok("GET", "/api/runs")["runs"])


def test_a_sweep_varies_one_setting_and_each_run_is_as_it_would_be_alone(api):
    started = sweep(api, "learning_rate", [0.001, 0.01, 1])
    runs = started["runs"]
    assert [run["config"]["learning_rate"] for run in runs] == [0.001, 0.01, 1]
    assert len({str(run["config"] | {"learning_rate": 0}) for run in runs}) == 1
    alone = api.train(TINY | {"learning_rate": 0.01})
    assert runs[1]["val_loss"] == pytest.approx(alone["val_loss"], abs=1e-6)
    found = api.ok("GET", f"/api/sweeps/{started['id']}")
    assert (found["setting"], found["values"]) == ("learning_rate", [0.001, 0.01, 1])


def test_seeds_give_different_losses(api):
    runs = sweep(api, "seed", [1, 2], kind="bigram", config={"steps": 5})["runs"]
    assert len({run["val_loss"] for run in runs}) == 2


def test_a_sweep_of_vocabularies_turns_pieces_on(api):
    runs = sweep(api, "bpe_vocab", [40, 60], config=TINY | {"steps": 1})["runs"]
    assert [run["facts"]["vocab_size"] for run in runs] == [40, 60]


def test_a_sweep_of_tokens_changes_no_other_setting(api):
    text = api.ok("POST", "/api/corpora", content="the cat sat on the mat, " * 100)["id"]
    order = {"corpus": text, "setting": "tokenizer", "values": ["char", "bpe"]}
    plain, pieces = (run["config"] for run in api.ok("POST", "/api/sweeps", order)["runs"])
    assert pieces == plain | {"tokenizer": "bpe"}


def test_the_tricks_lead_from_classic_to_the_default(api):
    configs = [run["config"] for run in sweep(api, "tricks", config={"steps": 1})["runs"]]
    order = {"config": {"steps": 1}}
    assert configs[0] == api.ok("POST", "/api/plan", order | {"preset": "classic"})["config"]
    assert configs[-1] == api.ok("POST", "/api/plan", order)["config"]


def test_the_tricks_are_also_there_for_a_text_whose_default_is_classic(api):
    runs = sweep(api, "tricks", corpus="reverse", config=TINY | {"steps": 1})["runs"]
    assert CLASSIC.items() <= runs[0]["config"].items()
    assert runs[-1]["config"]["optimizer"] == "muon"


@pytest.mark.parametrize(
    ("setting", "values", "field", "words"),
    [
        ("n_head", [1, 2, 3], "n_head", "With 3: The width"),
        ("learning_rate", [0.1, -1], "learning_rate", "With -1"),
        ("learning_rate", [0.1, "fast"], "learning_rate", "With fast"),
        ("learning_rate", [1, 1.0], "values", "the same run"),
        ("seed", [1], "values", "2 to 6"),
        ("seed", list(range(7)), "values", "2 to 6"),
        ("corpus", ["names", "add"], "setting", "no setting"),
        ("tricks", [1, 2], "values", "no values"),
    ],
)
def test_one_bad_value_starts_nothing(api, setting, values, field, words):
    before = run_count(api)
    error = api.refused(
        "POST", "/api/sweeps", {"setting": setting, "values": values, "config": TINY}
    )
    assert error["field"] == field
    assert words in error["message"]
    assert run_count(api) == before


def test_a_sweep_with_no_room_for_all_its_runs_starts_none(api):
    slow, waiting = {"kind": "bigram", "config": {"steps": 2}, "pace": 3600}, []
    while (response := api.post("/api/runs", json=slow)).is_success:
        waiting.append(response.json()["id"])
    api.ok("DELETE", f"/api/runs/{waiting.pop()}")  # room for one
    before = run_count(api)
    error = api.refused("POST", "/api/sweeps", {"setting": "seed", "values": [1, 2]}, 409)
    after = run_count(api)
    for id in waiting:
        api.ok("DELETE", f"/api/runs/{id}")
    assert "at once" in error["message"]
    assert after == before


def fork(api, parent, **body):
    return api.ended(api.ok("POST", f"/api/runs/{parent['id']}/fork", body)["id"])


def losses(api, run):
    return api.ok("GET", f"/api/runs/{run['id']}/curve")["losses"]


@pytest.mark.parametrize("kind", ["gpt", "bigram"])
def test_a_fork_with_no_change_ends_where_its_parent_did(api, kind):
    parent = api.train(TINY if kind == "gpt" else {"steps": 20}, kind=kind)
    for step in parent["checkpoints"][0], parent["checkpoints"][-2]:
        child = fork(api, parent, step=step)
        assert losses(api, child) == losses(api, parent)
        assert child["val_loss"] == pytest.approx(parent["val_loss"], abs=1e-6)


def test_a_fork_branches_from_its_parent_and_outlives_it(api):
    text = api.ok("POST", "/api/corpora", content="\n".join(f"n{i * i}" for i in range(200)))
    parent = api.train(TINY, corpus=text["id"])
    theirs = losses(api, parent)
    child = fork(api, parent, step=10, config={"learning_rate": 0.2})
    api.ok("DELETE", f"/api/runs/{parent['id']}")
    api.ok("DELETE", f"/api/corpora/{text['id']}")

    ours = losses(api, child)
    assert ours[:11] == theirs[:11]  # a step's loss is measured before it moves the weights
    assert ours[11] != theirs[11]
    assert api.run(child["id"])["parent"] == {
        "id": parent["id"],
        "name": parent["name"],
        "step": 10,
    }
    assert api.ok("POST", f"/api/runs/{child['id']}/sample", {"step": 10})["samples"]
    assert fork(api, child, config={"steps": 25})["step"] == 25


def test_a_run_that_blew_up_can_be_forked_with_a_lower_rate(api):
    parent = api.train(TINY | {"learning_rate": 1000})
    assert parent["state"] == "diverged"
    assert fork(api, parent, config={"learning_rate": 0.01})["state"] == "finished"


@pytest.mark.parametrize(
    ("body", "field"),
    [({"step": 19}, "step"), ({"step": 10, "config": {"n_layer": 2}}, "n_layer"), ({}, "steps")],
)
def test_an_impossible_fork_names_the_field(api, body, field):
    parent = api.train(TINY)
    assert api.refused("POST", f"/api/runs/{parent['id']}/fork", body)["field"] == field
