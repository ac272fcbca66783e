"""Jobs that put a prompt to a model: samples, attention and the next token."""

import base64
from typing import Any

import torch
from torch import Tensor

from model.bigram import NeuralBigram
from model.config import SampleConfig
from model.dataset import Dataset
from model.errors import InputError
from model.gpt import GPT
from model.probe import Trace, trace_attention
from model.sample import draw_samples, next_probabilities
from model.tap import Tap, silencing, untapped
from webapp.questions import Look, Watch

BARS = 12  # likeliest next tokens
THUMBNAIL = 48  # cells along the side of a small attention map
MAX_CELLS = 2_000_000  # attention weights in one answer


def sample(model: GPT | NeuralBigram, data: Dataset, look: Look) -> dict[str, Any]:
    return {"samples": draw_samples(model, data, look, silencing(look.silence))}


def inspect(model: GPT, data: Dataset, look: Look) -> dict[str, Any]:
    ids, config = data.tokenizer.encode_prompt(look.prompt), model.config
    cells = config.n_layer * config.n_head * min(len(ids), config.block_size) ** 2
    if cells > MAX_CELLS:
        raise InputError(
            f"That is {cells:,} attention weights; one answer holds {MAX_CELLS:,}. "
            "Use a shorter prompt.",
            "prompt",
        )
    seen = trace_attention(model, ids, len(ids), silencing(look.silence))
    return describe_prompt(seen, data) | {
        "attention": seen.attention.tolist(),
        "logits": seen.logits[-1].tolist(),
        "probs": next_probabilities(seen.logits[-1], look).tolist(),
        "vocabulary": data.tokenizer.labels,
    }


def live_view(model: GPT | NeuralBigram, data: Dataset, watch: Watch) -> dict[str, Any]:
    sampling = watch if watch.continue_prompt else watch.model_copy(update={"prompt": ""})
    view: dict[str, Any] = {"samples": draw_samples(model, data, sampling)}
    return view | (_glance(model, data, watch, untapped) if isinstance(model, GPT) else {})


def glance(model: GPT, data: Dataset, look: Look) -> dict[str, Any]:
    """Small attention maps and the likeliest next tokens: one forward pass."""
    return _glance(model, data, look, silencing(look.silence))


def _glance(model: GPT, data: Dataset, config: SampleConfig, tap: Tap) -> dict[str, Any]:
    seen = trace_attention(model, data.tokenizer.encode_prompt(config.prompt), THUMBNAIL, tap)
    return describe_prompt(seen, data) | {
        "attention": packed(seen.attention),
        "next": likeliest(seen.logits[-1], data, config),
    }


def describe_prompt(seen: Trace, data: Dataset) -> dict[str, Any]:
    """The tokens that the model read, and the text before them that did not fit its context."""
    return {
        "tokens": [data.tokenizer.labels[i] for i in seen.ids],
        "ids": seen.ids,
        "dropped": data.tokenizer.decode(seen.dropped[data.is_list :]),
    }


def likeliest(logits: Tensor, data: Dataset, config: SampleConfig) -> list[dict[str, Any]]:
    """`raw` is the model's own probability; `p` is after temperature, top-k and top-p."""
    raw, shaped = logits.softmax(-1), next_probabilities(logits, config)
    labels = data.tokenizer.labels
    return [
        {
            "id": i,
            "token": labels[i],
            "logit": float(logits[i]),
            "raw": float(raw[i]),
            "p": float(shaped[i]),
        }
        for i in logits.topk(min(BARS, len(logits))).indices.tolist()
    ]


def packed(tensor: Tensor) -> dict[str, Any]:
    """A tensor as base64 of little-endian float32: smaller and quicker than a JSON list."""
    cells = tensor.to(torch.float32).numpy().astype("<f4").tobytes()
    return {"shape": list(tensor.shape), "float32": base64.b64encode(cells).decode()}
