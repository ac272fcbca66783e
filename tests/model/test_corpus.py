from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.corpus import Corpus
from model.errors import InputError


def items_of(part):
    assert part[0] == part[-1] == "\n"
    return part.split("\n")[1:-1]


@given(st.lists(st.text("ab.é", min_size=1, max_size=3), min_size=1, max_size=200))
def test_every_item_is_on_exactly_one_side_of_the_split(items):
    train, val = map(items_of, Corpus.from_items(items).split())
    assert not set(train) & set(val)
    assert Counter(train + val) == Counter(items)
    distinct = len(set(items))
    assert len(set(val)) == (max(1, distinct // 10) if distinct > 1 else 0)


def test_the_held_out_items_do_not_depend_on_the_order_of_the_list():
    items = [f"item {number}" for number in range(300)]
    forwards, backwards = (Corpus.from_items(i).split()[1] for i in (items, items[::-1]))
    assert set(items_of(forwards)) == set(items_of(backwards))


def test_a_sorted_list_is_shuffled_for_training():
    train = items_of(Corpus.from_items(f"{number:03}" for number in range(300)).split()[0])
    assert train != sorted(train)


@given(st.text(min_size=1, max_size=300))
def test_prose_holds_out_its_last_tenth(text):
    train, val = Corpus(text, "prose").split()
    assert train + val == text
    assert 0 <= len(val) - len(text) / 10 < 1


def test_a_files_lines_are_items_but_a_string_or_a_broken_item_is_refused():
    assert Corpus.from_items(["ann\r\n", "\n", " bo b\n"]).items() == ["ann", "bo b"]
    for items in ("ann", ["a\nb"]):
        with pytest.raises(InputError):
            Corpus.from_items(items)
