import pytest
import torch

from model import GPT, Corpus, CountedBigram, Dataset, GPTConfig, SampleConfig, draw_samples
from model.sample import generate, next_probabilities

LOGITS = torch.tensor([0.1, 0.4, 0.2, 0.3]).log()


@pytest.mark.parametrize(
    ("settings", "shares"),
    [
        ({}, [1, 4, 2, 3]),
        ({"temperature": 0}, [0, 1, 0, 0]),
        ({"temperature": 1e-5}, [0, 1, 0, 0]),
        ({"temperature": 0.5}, [1, 16, 4, 9]),
        ({"temperature": 2}, [1, 2, 2**0.5, 3**0.5]),
        ({"top_k": 2}, [0, 4, 0, 3]),
        ({"top_k": 99}, [1, 4, 2, 3]),
        ({"top_p": 0.01}, [0, 1, 0, 0]),
        ({"top_p": 0.69}, [0, 4, 0, 3]),
        ({"top_p": 0.71}, [0, 4, 2, 3]),
        ({"top_k": 3, "top_p": 0.75}, [0, 4, 0, 3]),  # 7 of the 9 tenths that top-k leaves
        ({"temperature": 0.5, "top_p": 0.5}, [0, 1, 0, 0]),
    ],
)
def test_temperature_top_k_and_top_p_match_hand_arithmetic(settings, shares):
    probs = next_probabilities(LOGITS, SampleConfig(**settings))
    assert probs.tolist() == pytest.approx([share / sum(shares) for share in shares], abs=1e-6)


def written(model, ids, cached=True, **settings):
    return torch.stack(list(generate(model, ids, SampleConfig(**settings), cached=cached)), dim=1)


def test_tokens_are_drawn_as_often_as_their_probabilities_say():
    start = torch.zeros(2000, 1, dtype=torch.long)
    drawn = written(lambda ids: LOGITS.expand(*ids.shape, 4), start, max_tokens=10)
    shares = drawn.flatten().bincount() / drawn.numel()
    assert shares.tolist() == pytest.approx([0.1, 0.4, 0.2, 0.3], abs=0.01)


def opinionated(**settings):
    torch.manual_seed(0)
    model = GPT(GPTConfig(vocab_size=9, n_embd=16, block_size=8, **settings)).eval()
    for weight in model.requires_grad_(False).parameters():
        weight += 0.15 * torch.randn_like(weight)
    return model


@pytest.mark.parametrize(
    "settings", [{}, {"positions": "rotary", "qk_norm": True}, {"boundary": 0}, {"causal": False}]
)
@pytest.mark.parametrize("prompt", [1, 5, 8, 20])
def test_the_cache_changes_nothing_even_past_the_context(settings, prompt):
    model, ids = opinionated(**settings), torch.randint(1, 9, (3, prompt))
    cached, plain = (written(model, ids, cached, max_tokens=25) for cached in (True, False))
    assert torch.equal(cached, plain)
    assert len(cached.unique()) > 3


def test_greedy_sampling_follows_the_likeliest_token_of_a_plain_forward_pass():
    model, ids = opinionated(), torch.tensor([[1, 2], [3, 4]])
    greedy = written(model, ids, temperature=0, max_tokens=7)
    assert torch.equal(model(torch.cat([ids, greedy[:, :-1]], 1))[:, 1:].argmax(-1), greedy)


def counted_samples(corpus, **settings):
    data = Dataset.build(corpus)
    model = CountedBigram(data.whole, len(data.tokenizer)).logits
    return [sample["text"] for sample in draw_samples(model, data, SampleConfig(**settings))]


def test_the_seed_decides_the_samples():
    corpus = Corpus.from_items(["emma", "olivia", "ava", "mia"])
    first, again, other = (counted_samples(corpus, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_an_item_ends_at_the_boundary_and_begins_with_its_prompt():
    corpus = Corpus.from_items(["a.c", "xy"])
    assert set(counted_samples(corpus, count=30)) == {"a.c", "xy"}
    assert counted_samples(corpus, prompt="a", count=2) == ["a.c", "a.c"]


def test_prose_goes_on_for_as_many_tokens_as_asked():
    corpus = Corpus("abc" * 9, "prose")
    assert counted_samples(corpus, prompt="ab", max_tokens=5, count=1) == ["abcabca"]
