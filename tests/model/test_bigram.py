import math
from collections import Counter
from itertools import pairwise

import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

from model import Corpus, CountedBigram, Dataset, NeuralBigram, Recipe, make_trainer
from model.presets import resolve
from model.reading import ReadOptions, read
from model.texts import TEXTS


def count(corpus):
    data = Dataset.build(corpus)
    return CountedBigram(data.whole, len(data.tokenizer)), data.tokenizer


def tally(corpus):
    bigram, tokenizer = count(corpus)
    counts, tokens = bigram.counts, tokenizer.tokens
    assert counts.dtype == torch.int64
    return {(tokens[i], tokens[j]): int(counts[i, j]) for i, j in counts.nonzero().tolist()}


@given(st.lists(st.text("ab. <é😀", min_size=1, max_size=6), min_size=1, max_size=40))
def test_the_counts_of_a_list_equal_a_plain_counter(items):
    pairs = Counter(pair for item in items for pair in pairwise(f"\n{item}\n"))
    assert tally(Corpus("\n".join(items), "lines")) == pairs


@given(st.text(min_size=1, max_size=100))
def test_the_counts_of_prose_equal_a_plain_counter(text):
    assert tally(Corpus(text, "prose")) == Counter(pairwise(text))


def test_probabilities_and_loss_match_hand_arithmetic():
    bigram, _ = count(Corpus.from_items(["ab", "a"]))  # .a ab b. .a a.
    assert bigram.counts.tolist() == [[0, 2, 0], [1, 0, 1], [1, 0, 0]]
    a = torch.tensor(1)
    assert bigram.probability(a, bigram.everything).tolist() == [1 / 2, 0, 1 / 2]
    assert bigram.probability(a, bigram.everything, 1).tolist() == [2 / 5, 1 / 5, 2 / 5]
    assert bigram.loss(bigram) == pytest.approx(2 * math.log(2) / 5)
    smoothed = -math.log(3 / 5 * 3 / 5 * 2 / 5 * 2 / 5 * 2 / 4) / 5
    assert bigram.loss(bigram, 1) == pytest.approx(smoothed)


def test_an_unseen_pair_is_infinitely_surprising_until_it_is_smoothed():
    bigram, _ = count(Corpus.from_items(["ab", "a"]))
    path = torch.tensor([0, 1, 1])
    assert bigram.surprise(path).tolist() == [0, math.inf]
    assert bigram.surprise(path, 1).tolist() == pytest.approx([math.log(5 / 3), math.log(5)])


def test_a_token_that_nothing_followed_gives_an_even_guess():
    bigram, _ = count(Corpus("aab", "prose"))
    assert bigram.probability(torch.tensor(1), bigram.everything).tolist() == [0.5, 0.5]


def test_the_us_names_give_the_published_figures(reference_texts):
    corpus = read((reference_texts / "names.txt").read_bytes(), ReadOptions()).corpus
    assert (len(corpus.items()), len(set(corpus.items()))) == (32_033, 29_494)
    bigram, tokenizer = count(corpus)
    counts, at = bigram.counts, tokenizer.labels.index
    assert (counts.shape, counts.sum(), counts.count_nonzero()) == ((27, 27), 228_146, 627)
    published = {"n.": 6763, "a.": 6640, "an": 5438, ".a": 4410, "qu": 206, "jq": 0}
    assert {a + b: counts[at(a), at(b)] for a, b in published} == published
    assert [round(bigram.loss(bigram, k), 4) for k in (0, 1)] == [2.4540, 2.4546]


@pytest.fixture
def small():
    torch.manual_seed(0)
    ids = torch.randint(5, (60,))
    return NeuralBigram(5), ids, CountedBigram(ids.int().numpy(), 5).counts.float()


def test_the_neural_bigram_is_a_softmax_over_a_row_of_w(small):
    model, ids, counts = small
    assert torch.equal(model(ids), model.W[ids])
    assert torch.allclose(model.probabilities(ids).float(), model.W[ids].softmax(-1))
    assert torch.allclose(model.loss(counts), F.cross_entropy(model(ids[:-1]), ids[1:]))


def test_a_nudge_is_what_followed_minus_what_was_predicted(small):
    model, _, counts = small
    followed = counts / counts.sum(1, keepdim=True)
    nudge = model.nudge(counts, rate=0.5, weight_decay=0)[1]
    assert torch.allclose(nudge, 0.5 * (followed - model.W.softmax(-1)), atol=1e-6)


@pytest.mark.parametrize("decay", [0, 3])
def test_a_nudge_goes_down_the_gradient_of_every_example_taken_singly(small, decay):
    model, ids, counts = small
    objective = F.cross_entropy(model(ids[:-1]), ids[1:], reduction="sum")
    (objective + decay / 2 * model.W.square().sum()).backward()
    expected = -2 * model.W.grad / (counts.sum(1, keepdim=True) + 2 * decay)
    assert torch.allclose(model.nudge(counts, 2, decay)[1], expected, atol=1e-6)


def trained(corpus, **settings):
    data = Dataset.build(corpus)
    config = resolve("bigram", data.facts, None, settings)
    trainer = make_trainer(data, Recipe(config=config))
    progress = trainer.train()
    assert not progress.diverged
    return trainer.model, progress, CountedBigram(data.train, len(data.tokenizer))


@pytest.mark.parametrize("text", ["names", "names-el", "stories", "python-docs", "add", "typed"])
def test_without_decay_learning_ends_within_a_hundredth_of_counting(text):
    typed = Corpus.from_items(["emma", "olivia", "ava", "isabella", "mia"])
    _, progress, counted = trained(typed if text == "typed" else TEXTS[text].source())
    assert -1e-5 < progress.losses[-1] - counted.loss(counted) < 0.01


def test_weight_decay_evens_the_rows_out_as_smoothing_does():
    corpus = TEXTS["names-fr"].source()
    decays = (0.0, 1.0, 30.0, 1000.0)
    tables = [trained(corpus, weight_decay=d, steps=100)[0].W.softmax(-1) for d in decays]
    spreads = [table.std().item() for table in tables]
    assert spreads == sorted(spreads, reverse=True)
    assert spreads[-1] < spreads[0] / 10
