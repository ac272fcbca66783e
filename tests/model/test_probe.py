import copy
import math

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from model import GPT, GPTConfig, probe
from model.gpt import Cache
from model.presets import MODERN
from model.tap import recording, silencing

IDS = [0, 3, 1, 4, 1, 5, 9, 2, 6]
STYLES = {
    "classic": {},
    "list": {"boundary": 0},
    "modern": {k: MODERN[k] for k in ("positions", "qk_norm", "activation", "bias")},
    "gpt2": {"activation": "gelu_tanh", "qkv_bias": True, "tie_embeddings": True},
}


@pytest.fixture(params=STYLES)
def model(request):
    torch.manual_seed(0)
    size = {"vocab_size": 11, "n_embd": 24, "n_layer": 2, "n_head": 3, "block_size": 12}
    model = GPT(GPTConfig(**size, **STYLES[request.param])).eval().requires_grad_(False)
    for weight in model.parameters():
        weight.normal_(std=0.3)
    return model


def close(actual, expected):
    torch.testing.assert_close(actual, expected, atol=1e-5, rtol=1e-4)


def test_tapped_cached_and_plain_passes_agree(model):
    ids = torch.tensor([IDS])
    plain, cache = model(ids), Cache()
    close(model(ids, tap=recording({})), plain)
    close(probe.trace(model, IDS).logits, plain[0])
    close(torch.cat([model(part, cache) for part in ids.split([4, 1, 1, 3], dim=1)], 1), plain)


@pytest.mark.parametrize("part", [0, 2, "attention", "feed_forward"])
def test_silencing_equals_zeroing_the_matching_weights(model, part):
    zeroed, D = copy.deepcopy(model), model.config.head_size
    block = zeroed.blocks[1]
    if isinstance(part, int):
        block.attention.out.weight[:, part * D : (part + 1) * D] = 0
    else:
        for weight in getattr(block, part).out.parameters():
            weight.zero_()
    ids = torch.tensor([IDS])
    silenced = model(ids, tap=silencing([(1, part)]))
    close(silenced, zeroed(ids))
    assert not torch.allclose(silenced, model(ids), atol=1e-3)


def test_one_tokens_trace_is_its_row_of_the_whole_trace(model):
    whole = probe.trace(model, IDS)
    one = probe.trace_token(model, IDS, 4, silencing([]), side=len(IDS))
    for name in ("embedding", "0.norm_1", "1.neurons", "1.add_2", "final_norm", "logits"):
        close(one.values[name], whole.values[name][4])
    close(one.attention, whole.attention)


def test_a_heads_arithmetic_adds_up(model):
    head = probe.trace_head(model, IDS, 1, 2).values
    close(head["scores"], head["q"] @ head["k"].T)
    future = torch.ones(len(IDS), len(IDS), dtype=torch.bool).triu(1)
    close(head["masked"], (head["scores"] / math.sqrt(8)).masked_fill(future, -math.inf))
    close(head["weights"], probe.trace(model, IDS).attention[1, 2])
    close(head["heads"], F.scaled_dot_product_attention(*(head[n] for n in "qkv"), is_causal=True))


def test_the_lens_shows_what_a_model_cut_short_there_predicts(model):
    lens, ids = probe.logit_lens(model, IDS, slice(2, 5)), torch.tensor([IDS])
    branches = [(layer, part) for layer in (0, 1) for part in ("attention", "feed_forward")]
    for stop in range(5):
        close(lens[stop], model(ids, tap=silencing(branches[stop:]))[0, 2:5].softmax(-1))


def test_a_long_prompt_keeps_its_end_and_reports_its_start(model):
    seen = probe.trace(model, [7, 8, *[1] * 12])
    assert (seen.dropped, seen.ids) == ([7, 8], [1] * 12)


def test_surprise_scores_every_token_of_a_text_longer_than_the_context(model):
    ids = IDS + [1, 2, 3, 4, 5, 6, 7] * 4
    surprises, start = probe.surprise(model, ids), torch.tensor(ids[:13])
    assert len(surprises) == len(ids) - 1
    close(surprises[:12], F.cross_entropy(model(start[None, :-1])[0], start[1:], reduction="none"))


def test_taps_that_share_a_batch_give_the_losses_that_they_give_alone(model):
    taps = [silencing(parts) for parts in ([], [(0, 1)], [(1, 2), (0, "feed_forward")])]
    alone = [float(probe.surprise(model, IDS, tap).mean()) for tap in taps]
    assert probe.losses_under(model, IDS, taps) == pytest.approx(alone, abs=1e-5)


def test_the_embedding_map_is_the_principal_plane():
    vectors = torch.randn(30, 8, generator=torch.Generator().manual_seed(0))
    points, kept = probe.embedding_map(vectors, vectors)
    variances = np.linalg.eigvalsh(np.cov(vectors.numpy().T))[::-1]
    assert points.var(0).tolist() == pytest.approx(variances[:2], rel=1e-4)
    assert kept == pytest.approx(variances[:2].sum() / variances.sum(), rel=1e-4)


def test_the_embedding_map_does_not_flip_when_its_directions_trade_places():
    base = torch.linalg.qr(torch.randn(30, 8, generator=torch.Generator().manual_seed(0))).Q
    before, after = (base * torch.tensor([*top, *[0.1] * 6]) for top in ((5, 4.8), (4.8, 5)))
    moved = probe.embedding_map(before, after)[0] - probe.embedding_map(after, after)[0]
    assert moved.abs().max() < 0.2
