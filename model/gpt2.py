"""GPT-2 is one setting of our GPT. These tables translate its files to ours, and ours to its."""

from collections.abc import Iterator, Mapping
from typing import Any

import torch
from torch import Tensor

from model.config import GPTConfig
from model.errors import InputError
from model.gpt import GPT

# Ours on the left, and on the right what the transformers library calls it.
SETTINGS = {
    "vocab_size": "vocab_size",
    "block_size": "n_positions",
    "n_embd": "n_embd",
    "n_layer": "n_layer",
    "n_head": "n_head",
    "tie_embeddings": "tie_word_embeddings",
}
ACTIVATIONS = {"gelu_tanh": "gelu_new", "gelu": "gelu", "relu": "relu", "relu2": "relu2"}
PARTS = {
    "token_embedding": "transformer.wte",
    "position_embedding": "transformer.wpe",
    "blocks.{}.norm_1": "transformer.h.{}.ln_1",
    "blocks.{}.attention.qkv": "transformer.h.{}.attn.c_attn",
    "blocks.{}.attention.out": "transformer.h.{}.attn.c_proj",
    "blocks.{}.norm_2": "transformer.h.{}.ln_2",
    "blocks.{}.feed_forward.up": "transformer.h.{}.mlp.c_fc",
    "blocks.{}.feed_forward.out": "transformer.h.{}.mlp.c_proj",
    "final_norm": "transformer.ln_f",
    "head": "lm_head",
}
# What GPT-2 has no setting for. It always has biases too, but zeros can stand in for those.
FIXED: dict[str, Any] = {
    "positions": "learned",
    "qk_norm": False,
    "causal": True,
    "residual": True,
    "layer_norm": True,
}


def from_gpt2(config: Mapping[str, Any], weights: Mapping[str, Tensor]) -> GPT:
    """Our GPT, from the contents of a GPT-2's config.json and model.safetensors."""
    config = {"tie_word_embeddings": True, **config}
    activation = {theirs: ours for ours, theirs in ACTIVATIONS.items()}
    model = GPT(
        GPTConfig(
            **{ours: config[theirs] for ours, theirs in SETTINGS.items()} | FIXED,
            activation=activation[config["activation_function"]],  # type: ignore[arg-type]
            bias=True,
            qkv_bias=True,
        )
    )
    saved = {name.removeprefix("transformer."): w for name, w in weights.items()}  # some omit it
    names = dict(_names(model.config))
    model.load_state_dict(
        {
            ours: _turned(ours, saved[names[ours].removeprefix("transformer.")])
            for ours in model.state_dict()
        }
    )
    return model.eval()


def to_gpt2(model: GPT) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """The contents of config.json and model.safetensors for `GPT2LMHeadModel`."""
    config = model.config
    if unlike := [key for key, value in FIXED.items() if getattr(config, key) != value]:
        titles = ", ".join(str(GPTConfig.model_fields[key].title) for key in unlike)
        raise InputError(
            f"This model differs from GPT-2 in: {titles}. Train with the preset “GPT-2 style”.",
            unlike[0],
        )
    ours, weights = model.state_dict(), {}
    for name, theirs in _names(config):
        if name in ours:
            weights[theirs] = _turned(name, ours[name]).cpu().contiguous()
        elif name.endswith("bias") and name.startswith(("blocks", "final_norm")):
            weights[theirs] = torch.zeros(len(ours[name.replace("bias", "weight")]))
    return {theirs: getattr(config, key) for key, theirs in SETTINGS.items()} | {
        "model_type": "gpt2",
        "architectures": ["GPT2LMHeadModel"],
        "activation_function": ACTIVATIONS[config.activation],
        "bos_token_id": config.boundary,
        "eos_token_id": config.boundary,
        "resid_pdrop": config.dropout,
        "embd_pdrop": 0.0,
        "attn_pdrop": 0.0,
    }, weights


def _names(config: GPTConfig) -> Iterator[tuple[str, str]]:
    """Our name and theirs for every weight and bias that a model of this depth might have."""
    for ours, theirs in PARTS.items():
        for layer in range(config.n_layer if "{}" in ours else 1):
            for kind in ("weight", "bias"):
                yield f"{ours.format(layer)}.{kind}", f"{theirs.format(layer)}.{kind}"


def _turned(name: str, weight: Tensor) -> Tensor:
    """GPT-2 stores a block's matrices as (in, out), and nn.Linear as (out, in)."""
    return weight.T if name.startswith("blocks") and weight.dim() == 2 else weight
