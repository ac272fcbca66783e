import weakref

import pytest

from model.batches import row_starts
from model.config import TokenizerConfig
from model.corpus import Corpus
from model.dataset import Dataset
from model.reading import ReadOptions, read
from model.score import counted


@pytest.mark.parametrize("distinct", [3, 254, 255, 256, 4000])
@pytest.mark.parametrize("tokenizer", ["char", "bpe"])
def test_a_saved_dataset_comes_back_the_same(distinct, tokenizer):
    corpus = Corpus.from_items([chr(0x4E00 + i) * 3 for i in range(distinct)], task=True)
    data = Dataset.build(corpus, TokenizerConfig(tokenizer=tokenizer))
    loaded = Dataset.from_bytes(data.to_bytes())
    assert (loaded.train_text, loaded.val_text) == corpus.split()
    assert loaded.facts == data.facts


def test_facts_count_what_there_is_to_predict():
    facts = Dataset.build(Corpus.from_items(["ab", "ba", "ab", "ba"])).facts
    assert (facts.vocab_size, facts.train_tokens, facts.val_tokens) == (3, 6, 6)
    assert (facts.longest_item, facts.chars_per_token) == (3, 1)


def test_characters_per_token_turn_a_loss_per_token_into_one_per_character():
    corpus = Corpus(" the cat" * 100, "prose")
    facts = Dataset.build(corpus, TokenizerConfig(tokenizer="bpe")).facts
    assert (facts.val_tokens, facts.chars_per_token) == (19, 4)


def test_what_is_worked_out_from_a_dataset_is_kept_as_long_as_it_and_no_longer():
    data = Dataset.build(Corpus("the cat sat on the mat", "prose"))
    kept = [weakref.ref(x) for x in (data, counted(data, "train"), row_starts(data, "train", 4))]
    assert counted(data, "train") is kept[1]() is not counted(data, "val")
    del data
    assert [reference() for reference in kept] == [None] * 3


def test_tiny_shakespeare_is_read_whole_and_split_as_published(reference_texts):
    raw = (reference_texts / "tinyshakespeare.txt").read_bytes()
    corpus = read(raw, ReadOptions()).corpus
    data = Dataset.build(corpus)
    assert (corpus.mode, corpus.text) == ("prose", raw.decode())
    assert (len(corpus.text), len(data.tokenizer)) == (1_115_394, 65)
    assert (len(data.train), len(data.val)) == (1_003_854, 111_540)
