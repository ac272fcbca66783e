import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from model.batches import IGNORE, held_out_batches, row_starts, training_batch
from model.corpus import Corpus
from model.dataset import Dataset

ITEMS = st.lists(st.text("abc", min_size=1, max_size=12), min_size=2, max_size=60, unique=True)
CORPORA = ITEMS.map(Corpus.from_items) | st.text("abc", min_size=30).map(
    lambda text: Corpus(text, "prose")
)
# Every character differs, so a token's id is its place in the text.
COUNTING = Dataset.build(Corpus("".join(chr(0x100 + i) for i in range(90)), "prose"))


@given(CORPORA, st.integers(1, 20))
def test_every_held_out_token_is_a_target_once_after_the_token_before_it(corpus, length):
    data = Dataset.build(corpus)
    inputs, targets = map(torch.cat, zip(*held_out_batches(data, length), strict=True))
    scored = targets != IGNORE
    assert targets[scored].tolist() == data.val[1:].tolist()
    assert inputs[scored].tolist() == data.val[:-1].tolist()


@given(ITEMS, st.integers(13, 40))
def test_a_row_of_a_list_begins_with_an_item(items, length):
    data = Dataset.build(Corpus.from_items(items))
    assert not data.train[row_starts(data, "train", length)].any()


@given(CORPORA, st.integers(1, 2), st.integers(0, 50))
def test_training_rows_are_stretches_of_the_training_part(corpus, length, step):
    data = Dataset.build(corpus)
    inputs, targets = training_batch(data, length, 5, 1, step)
    scored = targets[:, :-1] != IGNORE
    assert torch.equal(inputs[:, 1:][scored], targets[:, :-1][scored])
    for row in torch.cat([inputs[:, :1], targets], dim=1):
        assert data.tokenizer.decode(row[row != IGNORE].tolist()) in data.train_text


@given(ITEMS, st.integers(1, 20))
def test_one_pass_over_a_list_predicts_every_token_once(items, length):
    data = Dataset.build(Corpus.from_items(items))
    rows = len(row_starts(data, "train", length)) - 1
    targets = training_batch(data, length, rows, 1, 0)[1]
    assert sorted(targets[targets != IGNORE].tolist()) == sorted(data.train[1:].tolist())


@pytest.mark.parametrize("size", [1, 2, 5])
def test_one_pass_over_prose_predicts_every_token_once(size):
    targets = [training_batch(COUNTING, 8, size, 1, step)[1] for step in range(10 // size)]
    assert sorted(torch.cat(targets).flatten().tolist()) == list(range(1, 81))


def test_the_next_pass_cuts_prose_at_other_places():
    first, second = (set(training_batch(COUNTING, 8, 10, 1, n)[0][:, 0].tolist()) for n in (0, 1))
    assert len(first & second) <= 1


def test_the_seed_and_the_step_decide_a_batch():
    first, again, other_seed, other_step = (
        training_batch(COUNTING, 4, 6, seed, step)[0].tolist()
        for seed, step in ((1, 2), (1, 2), (2, 2), (1, 1))
    )
    assert other_seed != first == again != other_step
