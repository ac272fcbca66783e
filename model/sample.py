"""Drawing text from a model, one token at a time."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor

from model.config import SampleConfig
from model.copied import copied_spans
from model.corpus import BOUNDARY
from model.dataset import Dataset
from model.gpt import GPT, Cache
from model.tap import Tap, untapped

Model = Callable[[Tensor], Tensor]  # ids (B, T) → logits (B, T, V)


def next_probabilities(logits: Tensor, config: SampleConfig) -> Tensor:
    """Logits (..., V) → the probabilities to draw from, after temperature, top-k and top-p."""
    if config.temperature < 1e-6:
        return torch.zeros_like(logits).scatter(-1, logits.argmax(-1, keepdim=True), 1)
    probs = (logits / config.temperature).softmax(-1)
    if not config.top_k and config.top_p == 1:
        return probs
    ranked, order = probs.sort(dim=-1, descending=True, stable=True)
    if config.top_k:
        ranked[..., config.top_k :] = 0
    likelier = (ranked.cumsum(-1) - ranked) / ranked.sum(-1, keepdim=True)
    ranked[..., 1:][likelier[..., 1:] >= config.top_p] = 0
    return torch.zeros_like(probs).scatter(-1, order, ranked / ranked.sum(-1, keepdim=True))


@torch.inference_mode()
def generate(
    model: Model, ids: Tensor, config: SampleConfig, tap: Tap = untapped, cached: bool = True
) -> Iterator[Tensor]:
    """Continue each row of `ids` (B, T). Yields one new token per row, (B,), at a time."""
    generator = torch.Generator().manual_seed(config.seed)
    predict = _reader(model, tap, cached) if isinstance(model, GPT) else _last_token_only(model)
    for _ in range(config.max_tokens):
        probs = next_probabilities(predict(ids), config)
        ids = torch.multinomial(probs, 1, generator=generator)
        yield ids[:, 0]


def _last_token_only(model: Model) -> Model:
    return lambda new: model(new[:, -1:])[:, -1]


def _reader(model: GPT, tap: Tap, cached: bool) -> Model:
    """A function that is given the tokens as they come, and returns the next one's logits."""
    context, device = model.config.block_size, model.device
    window: Tensor | None = None
    cache = Cache()

    def read(new: Tensor) -> Tensor:
        nonlocal window, cache
        window = new[:, -context:] if window is None else torch.cat([window, new], dim=1)
        if window.shape[1] > context:
            # Cached keys depend on their position, so they cannot slide. Drop the oldest quarter
            # and read the rest again: one full pass then pays for many cheap ones.
            window, cache = window[:, -(context - context // 4) :], Cache()
        if not (cached and model.config.causal):  # with no mask, new tokens change the old ones
            cache = Cache()
        unread = new if cache.kept else window
        return model(unread.to(device), cache, tap)[:, -1].cpu()

    return read


def draw_samples(
    model: Model, data: Dataset, config: SampleConfig, tap: Tap = untapped, part: str = "train"
) -> list[dict[str, Any]]:
    """Each sample's `text` (prompt included), its new `ids`, and what in it was copied from the
    `part` that the model learned from: "train" or "whole"."""
    tokenizer = data.tokenizer
    prompt = tokenizer.encode_prompt(config.prompt)
    columns, ended = [], torch.zeros(config.count, dtype=torch.bool)
    for column in generate(model, torch.tensor([prompt] * config.count), config, tap):
        columns.append(column)
        if tokenizer.boundary is not None and ended.logical_or_(column == tokenizer.boundary).all():
            break

    given = prompt[1:] if data.is_list or not config.prompt else prompt
    samples = []
    for ids in torch.stack(columns, dim=1).tolist():
        if data.is_list and tokenizer.boundary in ids:
            del ids[ids.index(tokenizer.boundary) + 1 :]
        text = tokenizer.decode(given + ids)
        text = text.removesuffix(BOUNDARY) if data.is_list else text
        spans = copied_spans(text, data, part)
        mostly = sum(end - start for start, end in spans) > len(text) / 2
        copied = mostly if len(data.train) else None  # unknown for a model without its text
        samples.append({"text": text, "ids": ids, "copied": copied, "spans": spans})
    return samples
