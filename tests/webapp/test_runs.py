import math

import pytest

from tests.harness import wait_for

SMALL = {"n_layer": 1, "n_head": 2, "n_embd": 16, "block_size": 16, "batch_size": 4, "steps": 40}
LARGE = {"n_layer": 16, "n_head": 16, "n_embd": 256}


def curve(api, id):
    answer = api.ok("GET", f"/api/runs/{id}/curve")
    return answer["losses"], [(score["step"], score["loss"]) for score in answer["scores"]]


def steer(api, id, action):
    return api.ok("POST", f"/api/runs/{id}/{action}")


def change(api, id, **body):
    return api.ok("PATCH", f"/api/runs/{id}", body)


def stepped(api, config, steps, **more):
    id = api.start(config, paused=True, **more)
    for _ in range(steps):
        steer(api, id, "step")
    return id


def finish(api, id):
    steer(api, id, "resume")
    return api.ended(id)


def test_the_default_gpt_beats_counting_on_held_out_names_by_a_quarter_nat(api):
    run = api.ended(api.ok("POST", "/api/runs", {"corpus": "names", "kind": "gpt"})["id"])
    assert (run["state"], run["step"]) == ("finished", run["config"]["steps"])
    assert run["val_loss"] <= run["baselines"]["counted"] - 0.25
    url = f"/api/runs/{run['id']}/sample"  # about one in twelve is copied, so 50 may hold none
    answers = [api.ok("POST", url, {"count": 50, "seed": seed}) for seed in range(4)]
    samples = [sample for answer in answers for sample in answer["samples"]]
    assert {sample["copied"] for sample in samples} == {True, False}


def test_the_default_neural_bigram_ends_within_a_hundredth_of_counting(api):
    run = api.train(kind="bigram")
    assert 0 <= run["train_loss"] - run["baselines"]["counted_train"] < 0.01
    assert run["val_loss"] == pytest.approx(run["baselines"]["counted"], abs=0.02)


def test_the_config_overrides_the_preset_and_the_preset_the_default(api):
    config = api.run(api.start({"activation": "gelu"}, preset="classic", paused=True))["config"]
    assert (config["positions"], config["activation"]) == ("learned", "gelu")
    assert api.run(api.start(paused=True))["config"]["positions"] == "rotary"
    assert {"classic", "prose-quick", "prose-best"} <= set(api.ok("GET", "/api/schema")["presets"])


def test_pause_holds_a_run_and_step_takes_exactly_one(api):
    id = api.start(SMALL | {"steps": 100_000})
    wait_for(lambda: api.run(id)["step"] > 0)
    paused = steer(api, id, "pause")
    api.train(SMALL)  # time enough for a slice that was under way to come back
    assert (api.run(id)["state"], api.run(id)["step"]) == ("paused", paused["step"])
    after = steer(api, id, "step")
    assert (after["state"], after["step"]) == ("paused", paused["step"] + 1)
    assert len(curve(api, id)[0]) == after["step"]
    assert steer(api, id, "resume")["state"] == "training"
    wait_for(lambda: api.run(id)["step"] > after["step"])
    api.ok("DELETE", f"/api/runs/{id}")
    api.refused("GET", f"/api/runs/{id}", status=404)
    assert id not in [run["id"] for run in api.ok("GET", "/api/runs")["runs"]]


@pytest.mark.parametrize(
    ("config", "more"),
    [
        (SMALL | {"dropout": 0.2}, {}),
        (SMALL, {"preset": "classic", "corpus": "python-docs"}),
        ({"steps": 40}, {"kind": "bigram"}),
    ],
    ids=["dropout", "prose", "bigram"],
)
def test_the_curve_is_the_same_however_a_run_is_sliced_paused_or_watched(api, config, more):
    plain = api.train(config, **more)
    id = stepped(api, config, 3, **more)
    api.ok("POST", f"/api/runs/{id}/sample")
    change(api, id, pace=0.5)
    steer(api, id, "resume")
    for name, event in api.events(id):
        if name == "progress" and event["run"]["step"] > 10:
            break
    steer(api, id, "pause")
    assert finish(api, id)["val_loss"] == pytest.approx(plain["val_loss"], abs=1e-6)
    (losses, scores), (plain_losses, plain_scores) = curve(api, id), curve(api, plain["id"])
    assert (losses, scores[:-1]) == (plain_losses, plain_scores[:-1])
    assert curve(api, api.train(config | {"seed": 2}, **more)["id"])[0] != losses


def test_a_new_rate_takes_effect_at_the_step_where_it_is_marked(api):
    plain = curve(api, api.train(SMALL)["id"])[0]
    id = stepped(api, SMALL, 5)
    change(api, id, config={"learning_rate": 0.001})
    run = finish(api, id)
    assert run["changes"] == [{"step": 5, "settings": {"learning_rate": 0.001}}]
    assert run["config"]["learning_rate"] == 0.001 != run["first_config"]["learning_rate"]
    losses = curve(api, id)[0]
    assert losses[:6] == plain[:6]  # a step's loss is measured before its update
    assert losses[6] != plain[6]


def test_a_finished_run_can_train_longer(api):
    first = api.train(SMALL)
    id, before = first["id"], curve(api, first["id"])
    assert api.refused("POST", f"/api/runs/{id}/step", status=409)["field"] == "steps"
    assert api.refused("PATCH", f"/api/runs/{id}", {"config": {"n_layer": 2}})["field"] == "n_layer"
    change(api, id, config={"steps": 160})
    longer, (losses, scores) = api.ended(id), curve(api, id)
    assert (longer["state"], len(losses), scores[-1][0]) == ("finished", 160, 160)
    assert (losses[:40], scores[: len(before[1])]) == before
    assert longer["val_loss"] < first["val_loss"]


def test_stepping_to_the_end_finishes_a_run(api):
    assert api.ended(stepped(api, SMALL | {"steps": 2}, 2))["state"] == "finished"


@pytest.mark.parametrize("kind", ["gpt", "bigram"])
def test_a_run_that_diverges_keeps_its_curve_and_last_good_weights(api, kind):
    id = stepped(api, SMALL if kind == "gpt" else {"steps": 40}, 10, kind=kind)
    before = curve(api, id)[0]
    change(api, id, config={"learning_rate": 1000})
    run = finish(api, id)
    assert run["state"] == "diverged"
    assert "rate well below 1000" in run["message"]
    losses, scores = curve(api, id)
    assert losses[:10] == before
    assert all(map(math.isfinite, losses))
    kept = max(step for step in run["checkpoints"] if step <= 10)
    assert run["weights_step"] == api.ok("POST", f"/api/runs/{id}/sample")["step"] == kept
    assert run["val_loss"] == dict(scores)[kept] < dict(scores)[0]
    assert "diverged" in api.refused("POST", f"/api/runs/{id}/resume", status=409)["message"]


@pytest.mark.parametrize(
    ("body", "field", "reason"),
    [
        ({"config": {"n_embd": 50, "n_head": 4}}, "n_head", "divisible"),
        ({"config": {"depth": 3}}, "depth", "no such setting"),
        ({"config": {"steps": "many"}}, "steps", "integer"),
        ({"config": {"steps": 10**30}}, "steps", "less than"),
        ({"config": {"tokenizer": ["bpe"]}}, "tokenizer", "'char' or 'bpe'"),
        ({"config": {"n_embd": 1024, "n_head": 8, "n_layer": 24}}, "n_embd", "too large"),
        ({"config": LARGE | {"block_size": 1024, "batch_size": 512}}, "batch_size", "too large"),
        ({"kind": "bigram", "config": {"n_layer": 2}}, "n_layer", "no such setting"),
        ({"kind": "rnn"}, "kind", "'gpt' or 'bigram'"),
        ({"preset": "huge"}, "preset", "classic"),
        ({"colour": "red"}, "colour", "no such setting"),
    ],
)
def test_an_impossible_run_is_refused_with_the_field_and_the_reason(api, body, field, reason):
    error = api.refused("POST", "/api/runs", {"paused": True} | body)  # a miss must not train
    assert error["field"] == field
    assert reason in error["message"]


@pytest.mark.parametrize("number", ["NaN", "Infinity", "-Infinity", "1e999"])
def test_a_rate_that_is_no_number_is_refused_at_the_start_and_mid_run(api, number):
    body = f'{{"config": {{"learning_rate": {number}}}}}'
    for method, path in (("POST", "/api/runs"), ("PATCH", f"/api/runs/{api.start(paused=True)}")):
        assert api.refused(method, path, content=body)["field"] == "learning_rate"


def test_an_unknown_text_is_refused(api):
    assert api.refused("POST", "/api/runs", {"corpus": "nothing"}, 404)["field"] == "corpus"
