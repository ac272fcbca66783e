import base64
import math

import numpy as np
import pytest

from tests.class_harness import upload, word_list

SMALL = {"n_layer": 2, "n_head": 2, "n_embd": 16, "batch_size": 8, "steps": 40}
VIEWS = ("map", "head", "lens", "embeddings", "silence", "ranking", "surprise", "checkup", "cost")


def array(packed):
    return np.frombuffer(base64.b64decode(packed["float32"]), "<f4").reshape(packed["shape"])


def inside(api, run, view, **body):
    return api.ok("POST", f"/api/runs/{run['id']}/inside/{view}", body)


@pytest.fixture(scope="module")
def run(server):
    return server.client.train(SMALL, preset="classic")


def test_the_maps_vectors_add_up_from_the_embedding_to_the_next_token(api, run):
    answer = inside(api, run, "map", prompt="emma", position=2)
    vectors = {name: array(packed) for name, packed in answer["vectors"].items()}
    assert (answer["tokens"], answer["position"], answer["prefix"]) == (list(".emma"), 2, "em")
    stream = vectors["token_embedding"] + vectors["position_embedding"]
    for layer in (0, 1):
        for n, branch in ((1, "attention"), (2, "feed_forward")):
            assert vectors[f"{layer}.norm_{n}.input"] == pytest.approx(stream, abs=1e-5)
            standard = (stream - stream.mean()) / math.sqrt(stream.var() + 1e-5)
            assert vectors[f"{layer}.norm_{n}.standard"] == pytest.approx(standard, abs=1e-4)
            stream = stream + vectors[f"{layer}.{branch}"]
            assert vectors[f"{layer}.add_{n}"] == pytest.approx(stream, abs=1e-5)
        assert vectors[f"{layer}.neurons"].shape == (64,)
    logits = [token["logit"] for token in answer["next"]]
    assert array(answer["head_rows"]) @ vectors["final_norm"] == pytest.approx(logits, abs=1e-5)
    probs = api.ok("POST", f"/api/runs/{run['id']}/inspect", {"prompt": "em"})["probs"]
    assert answer["next"][0]["p"] == pytest.approx(max(probs), abs=1e-5)


def test_a_head_and_the_lens_agree_with_inspect(api, run):
    look = {"prompt": "emma", "silence": [[0, 1]], "step": run["checkpoints"][-3]}
    whole = api.ok("POST", f"/api/runs/{run['id']}/inspect", look)
    head = inside(api, run, "head", layer=1, head=1, **look)
    assert array(head["weights"]) == pytest.approx(np.array(whole["attention"][1][1]), abs=1e-6)
    guesses = inside(api, run, "lens", **look)["guesses"]
    assert len(guesses) == 5
    assert guesses[-1][-1][0]["p"] == pytest.approx(max(whole["probs"]), abs=1e-5)


def test_rewinding_to_step_0_shows_the_untrained_model(api, run):
    draft = api.ok("POST", "/api/plan", {"preset": "classic", "config": SMALL})
    untrained = inside(api, draft, "map", prompt="zoe")["vectors"]
    assert inside(api, run, "map", prompt="zoe", step=0)["vectors"] == untrained
    assert inside(api, run, "map", prompt="zoe")["vectors"] != untrained


def test_a_long_prompt_is_worked_out_round_its_token_and_its_strongest_keys(api):
    text = upload(api, "the quick brown fox jumps over the lazy dog. " * 60)
    config = SMALL | {"block_size": 1024, "batch_size": 1}
    draft = api.ok("POST", "/api/plan", {"corpus": text, "preset": "classic", "config": config})
    look = {"prompt": "a lazy fox " * 100, "position": 700}
    head = inside(api, draft, "head", **look)
    row = array(head["row"])
    assert (len(head["tokens"]), len(head["dropped"]), len(head["columns"])) == (1024, 76, 16)
    assert row.sum() == pytest.approx(1) and row.argmax() in head["columns"]
    assert (array(head["weights"])[head["rows"].index(700)] == row[head["columns"]]).all()
    assert inside(api, draft, "map", **look)["attention"]["shape"] == [2, 2, 24, 24]
    api.ok("DELETE", f"/api/corpora/{text}")


def test_the_ranking_is_what_silencing_each_part_costs(api, run):
    costs = inside(api, run, "ranking", layer=1)["costs"]
    assert [cost["part"] for cost in costs] == [0, 1, "attention", "feed_forward"]
    for cost in costs:
        effect = inside(api, run, "silence", silence=[[1, cost["part"]]])
        assert effect["before"]["loss"] == pytest.approx(run["val_loss"], abs=1e-4)
        assert cost["cost"] == pytest.approx(effect["after"]["loss"] - effect["before"]["loss"])
        assert cost["cost"] != 0


def test_surprise_scores_each_item_alone_for_both_models(api, run):
    answer = inside(api, run, "surprise", prompt="ann\r\n\nqx\n")
    assert "".join(answer["tokens"]) == ".ann.qx."
    probs = api.ok("POST", f"/api/runs/{run['id']}/inspect", {"prompt": "q"})["probs"]
    assert answer["gpt"][5] == pytest.approx(-math.log(probs[answer["ids"][6]]), abs=1e-4)
    assert len(answer["bigram"]) == 7 and answer["bigram"][5] > answer["bigram"][1]
    assert inside(api, run, "surprise")["text"].count("\n") == 11


def test_every_checkpoints_embedding_map_is_turned_towards_the_last(api, run):
    last = np.array(inside(api, run, "embeddings")["points"])
    for step in run["checkpoints"][:-1:3]:
        overlap = np.array(inside(api, run, "embeddings", step=step)["points"]).T @ last
        assert overlap == pytest.approx(overlap.T, abs=1e-5)
        assert (np.linalg.eigvalsh(overlap) > 0).all()


def test_a_switch_breaks_the_check_up_or_mends_a_broken_run(api, run):
    def failed(run, **switches):
        checks = inside(api, run, "checkup", **switches)["checks"]
        return [check["name"] for check in checks if not check["passed"]]

    broken = api.ok("POST", "/api/plan", {"config": SMALL | {"positions": "none"}})
    assert (failed(run), failed(run, causal=False)) == ([], ["causality"])
    assert (failed(broken), failed(broken, positions=True)) == (["order"], [])


def test_the_cost_counts_every_weight_and_measures_both_speeds(api, run):
    cost = inside(api, run, "cost")
    assert sum(cost["weights"].values()) == run["weights"]
    assert cost["bytes"]["optimizer"] == 2 * cost["bytes"]["weights"] == 8 * run["weights"]
    assert cost["speed"]["cached"] > 0 and cost["speed"]["uncached"] > 0


def test_every_view_works_on_the_smallest_model(api):
    config = {"n_layer": 1, "n_head": 1, "n_embd": 2, "block_size": 1, "layer_norm": False}
    draft = api.ok("POST", "/api/plan", {"config": config})
    for view in VIEWS:
        assert inside(api, draft, view)


def test_every_view_works_on_pieces_on_a_diverged_run_and_without_a_text(api):
    pieces = api.ok("POST", "/api/plan", {"config": SMALL | {"tokenizer": "bpe"}})
    diverged = api.train(SMALL | {"learning_rate": 1000.0})
    text = upload(api, word_list("emma"))
    own = f"/api/runs/{api.train(SMALL, corpus=text)['id']}"
    saved = api.get(f"{own}/model.safetensors").content
    for path in (own, f"/api/corpora/{text}"):
        api.ok("DELETE", path)
    imported = api.ok("POST", "/api/runs/import", content=saved)
    assert diverged["state"] == "diverged"
    for model in (pieces, diverged, imported):
        for view in VIEWS:
            assert inside(api, model, view, **{} if view == "checkup" else {"prompt": "emma"})
    assert inside(api, imported, "surprise", prompt="emma")["bigram"] is None
    assert inside(api, imported, "ranking", prompt="emma")["on"] == "prompt"


@pytest.mark.parametrize(
    ("view", "body", "field"),
    [
        ("map", {"prompt": "É"}, "prompt"),
        ("map", {"step": 39}, "step"),
        ("head", {"head": 2}, "layer"),
        ("ranking", {"layer": 2}, "layer"),
        ("silence", {"silence": [[0, 2]]}, "silence"),
        ("surprise", {"prompt": "\n"}, "prompt"),
        ("checkup", {"causal": "no"}, "causal"),
    ],
)
def test_a_bad_question_names_its_field(api, run, view, body, field):
    assert api.refused("POST", f"/api/runs/{run['id']}/inside/{view}", body)["field"] == field


def test_a_neural_bigram_has_none_of_these_views(api):
    draft = api.ok("POST", "/api/plan", {"kind": "bigram"})
    for view in VIEWS:
        assert api.refused("POST", f"/api/runs/{draft['id']}/inside/{view}")["field"] == "kind"
