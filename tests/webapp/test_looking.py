import numpy as np
import pytest

SMALL = {"n_layer": 2, "n_head": 3, "n_embd": 24, "block_size": 8, "batch_size": 16, "steps": 60}


@pytest.fixture(scope="module")
def gpt(server):
    return f"/api/runs/{server.client.train(SMALL)['id']}"


@pytest.fixture(scope="module")
def bigram(server):
    return f"/api/runs/{server.client.start(kind='bigram', paused=True)}"


def texts(api, run, **body):
    return [sample["text"] for sample in api.ok("POST", f"{run}/sample", body)["samples"]]


def test_sampling_obeys_its_prompt_count_length_and_seed(api, gpt):
    drawn = texts(api, gpt, prompt="em", count=5, max_tokens=3)
    assert len(drawn) == 5
    assert all(text.startswith("em") and len(text) <= 5 for text in drawn)
    assert texts(api, gpt, seed=7) == texts(api, gpt, seed=7) != texts(api, gpt, seed=8)


def test_three_ways_to_be_greedy_agree_with_the_inspected_probabilities(api, gpt):
    ways = [{"temperature": 0}, {"top_k": 1}, {"top_p": 1e-6}]
    (greedy,) = {text for way in ways for text in texts(api, gpt, prompt="ma", **way)}
    seen = api.ok("POST", f"{gpt}/inspect", {"prompt": "ma"})
    assert greedy[2] == seen["vocabulary"][np.argmax(seen["probs"])]


def test_inspecting_gives_causal_attention_for_every_layer_and_head(api, gpt):
    seen = api.ok("POST", f"{gpt}/inspect", {"prompt": "emma"})
    attention = np.array(seen["attention"])
    assert (seen["tokens"], attention.shape) == (list(".emma"), (2, 3, 5, 5))
    assert np.allclose(attention.sum(-1), 1)
    assert not np.triu(attention, 1).any()
    assert (len(seen["probs"]), sum(seen["probs"])) == (27, pytest.approx(1))


def test_an_earlier_step_or_a_silenced_head_changes_the_prediction(api, gpt):
    def probs(**body):
        return api.ok("POST", f"{gpt}/inspect", {"prompt": "emm"} | body)["probs"]

    assert probs(step=0) == pytest.approx([1 / 27] * 27, abs=0.02)
    assert probs(silence=[[0, 1]]) != probs() == probs(step=60)


def test_a_prompt_longer_than_the_context_shows_which_part_is_used(api, gpt):
    seen = api.ok("POST", f"{gpt}/inspect", {"prompt": "mariaelisabeth"})
    assert (seen["dropped"], "".join(seen["tokens"])) == ("mariae", "lisabeth")
    assert texts(api, gpt, prompt="mariaelisabeth")[0].startswith("mariaelisabeth")


@pytest.mark.parametrize("call", ["sample", "inspect", "glance", "watch"])
def test_a_character_that_the_model_never_saw_is_named(api, gpt, call):
    error = api.refused("POST", f"{gpt}/{call}", {"prompt": "zoë"})
    assert error["field"] == "prompt"
    assert "“ë”" in error["message"]


@pytest.mark.parametrize(
    ("field", "value"),
    [("silence", [[2, 0]]), ("silence", [[0, 3]]), ("step", 59), ("temperature", -1), ("top_p", 0)],
)
def test_a_question_about_what_is_not_there_is_refused(api, gpt, field, value):
    assert api.refused("POST", f"{gpt}/inspect", {field: value})["field"] == field


def test_each_kind_of_model_has_its_own_views(api, gpt, bigram):
    assert "Only a GPT" in api.refused("POST", f"{bigram}/inspect")["message"]
    assert "Only a neural bigram" in api.refused("POST", f"{gpt}/explain")["message"]


def test_the_strip_shows_the_real_numbers_and_the_nudge_that_the_next_step_gives(api, bigram):
    example = {"first": 17, "second": 21}
    shown = api.ok("POST", f"{bigram}/explain", example)
    rows = {name: np.array(row) for name, row in shown["rows"].items()}
    assert (shown["tokens"][17], shown["tokens"][21]) == ("q", "u")
    assert np.array_equal(rows["one_hot"], np.eye(27)[17])
    assert np.allclose(rows["exp"], np.exp(rows["logits"]))
    assert np.allclose(rows["probs"], rows["exp"] / shown["exp_sum"])
    assert shown["loss"] == pytest.approx(-np.log(rows["probs"][21]))
    assert np.allclose(rows["nudge"], shown["rate"] * (rows["counted"] - rows["probs"]), atol=1e-5)
    assert np.allclose(shown["difference"], np.subtract(shown["learned"], shown["counted"]))

    api.ok("POST", f"{bigram}/step")
    after = api.ok("POST", f"{bigram}/explain", example)["rows"]
    assert np.allclose(after["logits"], rows["logits"] + rows["nudge"], atol=1e-5)
    assert after["probs"][21] == pytest.approx(shown["p_after"], abs=1e-5)
    assert api.refused("POST", f"{bigram}/explain", {"first": 27})["field"] == "first"


def test_the_strip_starts_from_a_token_that_the_table_shows(api):
    text = "the cat sat " * 40 + "".join(map(chr, range(0x100, 0x130)))
    id = api.ok("POST", "/api/corpora?mode=prose", content=text)["id"]
    shown = api.ok("POST", f"/api/runs/{api.start(corpus=id, kind='bigram', paused=True)}/explain")
    assert {shown["first"], shown["second"]} <= set(shown["ids"])
    assert len(shown["ids"]) < shown["vocab_size"]
