import math

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from model import GPT, GPTConfig
from model.config import Architecture
from model.gpt import Cache, rotate
from model.presets import MODERN, PRESETS
from model.tap import recording, silencing


def shape_of(preset):
    return {key: value for key, value in preset.items() if key in Architecture.model_fields}


STYLES = {
    "classic": {},
    "modern": shape_of(MODERN) | {"zero_init": False},  # or the blocks would do nothing
    "gpt2": shape_of(PRESETS["gpt2"].values),
    "no positions": {"positions": "none"},
}
every_style = pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)


def make(**settings):
    """Every weight is random, so that a forgotten bias or scale shows."""
    torch.manual_seed(0)
    model = GPT(GPTConfig(**{"vocab_size": 11, "n_embd": 32} | settings)).eval()
    for weight in model.requires_grad_(False).parameters():
        weight += 0.1 * torch.randn_like(weight)
    return model


def tapped(model, ids, *tap):
    seen = {}
    model(ids, tap=recording(seen, *tap))
    return seen


def close(a, b):
    torch.testing.assert_close(a, b, atol=2e-5, rtol=1e-4)


IDS = torch.randint(1, 11, (2, 12), generator=torch.Generator().manual_seed(0))


def test_ten_adamw_steps_on_one_batch_lower_its_loss():
    torch.manual_seed(0)
    model = GPT(GPTConfig(vocab_size=100, n_embd=32, n_layer=2))
    ids, targets = torch.randint(100, (2, 1, 5))
    assert model(ids).shape == (1, 5, 100)
    optimizer, losses = torch.optim.AdamW(model.parameters(), lr=1e-3), []
    for _ in range(10):
        loss = F.cross_entropy(model(ids)[0], targets[0])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    assert losses[0] == pytest.approx(math.log(100), abs=0.2)
    assert losses[-1] < losses[0] - 0.3


def test_the_defaults_and_the_classic_preset_are_the_textbook_block():
    config = Architecture()
    assert (config.positions, config.activation, config.qkv_bias) == ("learned", "relu", False)
    assert Architecture(**shape_of(PRESETS["classic"].values)) == config


def test_the_textbook_model_equals_torchs_own_transformer_layers():
    model = make()
    x = model.token_embedding(IDS) + model.position_embedding.weight[:12]
    for block in model.blocks:
        layer = nn.TransformerEncoderLayer(32, 4, 128, 0.0, batch_first=True, norm_first=True)
        layer.self_attn.in_proj_weight = block.attention.qkv.weight  # its bias starts at zero
        layer.self_attn.out_proj = block.attention.out
        layer.linear1, layer.linear2 = block.feed_forward.up, block.feed_forward.out
        layer.norm1, layer.norm2 = block.norm_1, block.norm_2
        x = layer(x, nn.Transformer.generate_square_subsequent_mask(12))
    close(model(IDS), model.head(model.final_norm(x)))


@every_style
def test_attention_equals_torchs_scaled_dot_product_attention(style):
    seen = tapped(make(**style), IDS)
    q, k, v = (seen[f"1.{name}"] for name in "qkv")
    close(seen["1.heads"], F.scaled_dot_product_attention(q, k, v, is_causal=True))
    close(seen["1.weights"].sum(-1), torch.ones(2, 4, 12))
    assert not seen["1.weights"].triu(1).any()


@every_style
def test_looking_inside_does_not_change_the_logits(style):
    model = make(**style)
    close(tapped(model, IDS)["logits"], model(IDS))


@every_style
def test_a_block_with_both_branches_silenced_returns_its_input(style):
    seen = tapped(make(**style), IDS, silencing([(0, "attention"), (0, "feed_forward")]))
    assert torch.equal(seen["0.add_2"], seen["embedding"])
    assert not torch.equal(seen["1.add_2"], seen["embedding"])


@every_style
@pytest.mark.parametrize("causal", [True, False])
def test_position_7_changes_earlier_ones_only_without_the_mask(style, causal):
    model, other = make(**style, causal=causal), IDS.clone()
    other[:, 7] = 0
    before, after = model(IDS), model(other)
    assert torch.equal(before[:, :7], after[:, :7]) == causal
    assert (before[:, 7:] != after[:, 7:]).any(-1).all()


@every_style
def test_items_in_one_row_never_attend_to_each_other(style):
    model, items = make(**style, boundary=0), [[0, 3, 4, 5], [0, 6], [0, 7, 8, 3]]
    row = torch.tensor([[token for item in items for token in item]])
    close(model(row), torch.cat([model(torch.tensor([item])) for item in items], dim=1))
    own_item = torch.block_diag(*[torch.ones(len(item), len(item)) for item in items])
    assert not (tapped(model, row)["1.weights"] * (1 - own_item)).any()


@every_style
@pytest.mark.parametrize("boundary", [None, 3])
def test_reading_with_a_cache_equals_reading_all_at_once(style, boundary):
    model, cache = make(**style, boundary=boundary), Cache()
    close(torch.cat([model(part, cache) for part in IDS.split([4, 1, 1, 6], 1)], 1), model(IDS))


def test_rotary_scores_depend_on_distance_alone():
    scores = tapped(make(positions="rotary"), torch.full((1, 8), 5))["0.scores"][0, 0]
    close(scores[1:, 1:], scores[:-1, :-1])
    assert len(scores[7].unique()) == 8


def test_a_quarter_turn_takes_x_to_y():
    close(rotate(torch.tensor([[1.0, 0.0]]), torch.tensor([[1j]])), torch.tensor([[0.0, 1.0]]))


def test_dropout_acts_only_in_training():
    model = make(dropout=0.5)
    assert torch.equal(model(IDS), model(IDS))
    assert not torch.equal(model.train()(IDS), model(IDS))


def test_more_tokens_than_the_context_are_refused():
    with pytest.raises(ValueError, match="12 tokens exceed the context, 8"):
        make(block_size=8)(IDS)
