import pytest
import torch
from transformers import GPT2Config, GPT2LMHeadModel

from model import GPT, GPTConfig, InputError
from model.gpt2 import from_gpt2, to_gpt2
from model.probe import trace

IDS = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5]
SIZE = {"vocab_size": 11, "n_embd": 24, "n_layer": 2, "n_head": 3}


def scrambled(model):
    """Fresh biases are 0 and fresh norms 1, which would hide a mix-up between them."""
    torch.manual_seed(0)
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    return model.eval()


@torch.no_grad()
def assert_same(ours, theirs, ids, tolerance):
    seen, expected = trace(ours, ids), theirs(torch.tensor([ids]), output_attentions=True)
    torch.testing.assert_close(seen.logits, expected.logits[0], atol=tolerance, rtol=0)
    torch.testing.assert_close(
        seen.attention, torch.cat(expected.attentions), atol=tolerance, rtol=0
    )


@pytest.mark.parametrize("prefix", ["transformer.", ""])
def test_a_random_gpt2_gives_the_logits_and_attention_of_transformers(prefix):
    config = GPT2Config(
        **SIZE, n_positions=16, bos_token_id=0, eos_token_id=0, attn_implementation="eager"
    )
    theirs = scrambled(GPT2LMHeadModel(config))
    weights = {prefix + name: w for name, w in theirs.transformer.state_dict().items()}
    assert_same(from_gpt2(config.to_dict(), weights), theirs, IDS, 1e-4)


@pytest.mark.parametrize(
    "settings",
    [
        {"activation": "gelu_tanh", "qkv_bias": True, "tie_embeddings": True},
        {"activation": "relu"},
        {"activation": "relu2", "bias": False},
        {"activation": "gelu", "boundary": 0},
    ],
    ids=str,
)
def test_our_model_gives_the_same_logits_in_transformers_and_back(settings):
    ours = scrambled(GPT(GPTConfig(**SIZE, **settings)))
    config, weights = to_gpt2(ours)
    theirs = GPT2LMHeadModel(GPT2Config(**config, attn_implementation="eager")).eval()
    missing, unexpected = theirs.load_state_dict(weights, strict=False)
    assert (missing, unexpected) == (["lm_head.weight"] * ours.config.tie_embeddings, [])
    assert_same(ours, theirs, IDS, 1e-4)
    assert_same(from_gpt2(config, weights), theirs, IDS, 1e-4)


def test_a_model_that_gpt2_cannot_express_is_refused_with_the_reason():
    with pytest.raises(InputError, match="Positions, Normalise q and k"):
        to_gpt2(GPT(GPTConfig(**SIZE, positions="rotary", qk_norm=True)))
