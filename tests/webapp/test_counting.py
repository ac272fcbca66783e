import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

NAMES = ["anna", "ann", "nan", "anna", "a.n"]


def added(api, content):
    return f"/api/corpora/{api.ok('POST', '/api/corpora', content=content)['id']}"


@pytest.fixture(scope="module")
def text(server):
    return added(server.client, "\n".join(NAMES))


def cells(table):
    tokens, counts = table["tokens"], table["counts"]
    return {(tokens[i], tokens[j]): counts[i][j] for i, j in np.argwhere(counts)}


def tally(start, end):
    return Counter(pair for name in NAMES for pair in pairwise([start, *name, end]))


def test_the_table_equals_a_plain_counter_with_one_boundary_or_two(api, text):
    one, two = (api.ok("GET", f"{text}/bigram?separate={flag}") for flag in ("false", "true"))
    assert (len(one["tokens"]), cells(one)) == (4, tally("∎", "∎"))
    assert (len(two["tokens"]), cells(two)) == (5, tally("<S>", "<E>"))


def test_smoothing_is_added_to_every_count_before_rows_are_normalised(api, text):
    table = api.ok("GET", f"{text}/bigram?smoothing=2")
    smoothed = np.array(table["counts"]) + 2
    assert np.allclose(table["probs"], smoothed / smoothed.sum(1, keepdims=True))


def test_a_cell_shows_the_words_behind_it(api, text):
    def behind(first, second):
        found = api.ok("GET", f"{text}/examples?first={first}&second={second}")
        assert found["count"] >= len(found["examples"])
        return found["examples"]

    assert behind(3, 3) == [["a", "nn", "a"], ["a", "nn", ""]]
    assert behind(0, 3) == [["", "∎n", "an"]]
    assert behind(2, 0) == [["ann", "a∎", ""]]
    assert behind(2, 2) == []


def test_a_cell_outside_the_table_is_refused(api, text):
    assert api.refused("GET", f"{text}/examples?first=0&second=4")["field"] == "second"


def test_a_sample_comes_with_the_draws_that_made_it(api, text):
    counts = tally("∎", "∎")
    for sample in api.ok("POST", f"{text}/sample")["samples"]:
        pairs = [tuple(draw["tokens"]) for draw in sample["pairs"]]
        assert pairs == list(pairwise(f"∎{sample['text']}∎"))
        assert [draw["count"] for draw in sample["pairs"]] == [counts[pair] for pair in pairs]


def test_an_unseen_pair_has_no_finite_surprise_until_it_is_smoothed(api, text):
    plain = api.ok("POST", f"{text}/surprise", {"text": "aa"})
    surprises = [pair["surprise"] for pair in plain["pairs"]]
    assert surprises == [pytest.approx(math.log(5 / 4)), None, pytest.approx(math.log(7 / 2))]
    assert plain["loss"] is None
    smoothed = api.ok("POST", f"{text}/surprise", {"text": "aa", "smoothing": 1})
    assert smoothed["pairs"][1]["p"] == pytest.approx(1 / 11)


def test_a_word_with_an_unseen_character_is_refused_by_its_own_field(api, text):
    error = api.refused("POST", f"{text}/surprise", {"text": "ax"})
    assert (error["field"], "“x”" in error["message"]) == ("text", True)


def test_a_sentence_is_cut_into_pieces_that_spell_it(api):
    body = {"text": "The value of the expression", "tokenizer": "bpe", "bpe_vocab": 1000}
    tokens = api.ok("POST", "/api/corpora/python-docs/surprise", body)["tokens"]
    assert tokens == ["The", " value", " of", " the", " expression"]


def test_a_large_vocabulary_shows_its_most_frequent_tokens(api):
    path = "/api/corpora/python-docs/bigram?tokenizer=bpe&bpe_vocab=1000&top=20"
    table = api.ok("GET", path)
    assert (len(table["tokens"]), table["vocab_size"]) == (20, 1000)
    assert " the" in table["tokens"][:5]
    assert api.ok("GET", f"{path}&search=class")["tokens"][0].strip() == "class"


def test_the_us_names_give_the_published_figures(api, reference_texts):
    text = added(api, (reference_texts / "names.txt").read_bytes())
    table, add_one = (api.ok("GET", f"{text}/bigram?smoothing={k}") for k in (0, 1))
    counts = Counter(cells(table))
    assert api.ok("GET", text)["items"] == 32_033
    assert (len(table["tokens"]), counts.total(), len(counts)) == (27, 228_146, 627)
    published = {"n.": 6763, "a.": 6640, "an": 5438, ".a": 4410, "qu": 206, "jq": 0}
    assert {a + b: counts[a, b] for a, b in published} == published
    assert [round(answer["loss"], 4) for answer in (table, add_one)] == [2.4540, 2.4546]


def test_tiny_shakespeare_gives_the_published_figures(api, reference_texts):
    raw = (reference_texts / "tinyshakespeare.txt").read_bytes()
    text = added(api, raw)
    about = api.ok("GET", text)
    facts = about["facts"]
    assert (about["mode"], about["characters"], facts["vocab_size"]) == ("prose", 1_115_394, 65)
    assert (facts["train_tokens"] + 1, facts["val_tokens"] + 1) == (1_003_854, 111_540)
    assert cells(api.ok("GET", f"{text}/bigram")) == Counter(pairwise(raw.decode()))


def test_a_sample_that_was_counted_is_marked_as_copied_even_if_it_is_held_out(api):
    id = api.ok("POST", "/api/corpora?mode=lines", content=b"ab\ncd")["id"]
    samples = api.ok("POST", f"/api/corpora/{id}/sample", {"count": 20, "max_tokens": 9})["samples"]
    assert {(sample["text"], sample["copied"]) for sample in samples} == {
        ("ab", True),
        ("cd", True),
    }
