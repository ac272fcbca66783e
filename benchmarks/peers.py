"""The recipes that the playground is timed against, in plain float32 torch.

They follow Andrej Karpathy's nanoGPT (its README's CPU run) and makemore (its default
transformer), and share no code with `model`. They run on as many threads as torch is set to.
"""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

PADDING = -1


class Block(nn.Module):
    def __init__(self, width: int, heads: int, bias: bool, activation: nn.Module) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width, bias=bias)
        self.qkv = nn.Linear(width, 3 * width, bias=bias)
        self.attention_out = nn.Linear(width, width, bias=bias)
        self.widen = nn.Sequential(
            nn.LayerNorm(width, bias=bias), nn.Linear(width, 4 * width, bias=bias), activation
        )
        self.feed_forward_out = nn.Linear(4 * width, width, bias=bias)

    def forward(self, x: Tensor) -> Tensor:
        B, T, C = x.shape
        parts = self.qkv(self.norm(x)).split(C, dim=2)
        q, k, v = (part.view(B, T, self.heads, -1).transpose(1, 2) for part in parts)
        heads = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + self.attention_out(heads.transpose(1, 2).reshape(B, T, C))
        return x + self.feed_forward_out(self.widen(x))


class Transformer(nn.Module):
    """Both peers have four layers of four heads, and learned positions."""

    def __init__(
        self, vocab_size: int, context: int, width: int, bias: bool, activation: nn.Module
    ) -> None:
        super().__init__()
        self.context = context
        self.tokens = nn.Embedding(vocab_size, width)
        self.positions = nn.Embedding(context, width)
        self.blocks = nn.Sequential(*(Block(width, 4, bias, activation) for _ in range(4)))
        self.norm = nn.LayerNorm(width, bias=bias)
        self.head = nn.Linear(width, vocab_size, bias=False)

    def forward(self, ids: Tensor, last_only: bool = False) -> Tensor:
        x = self.norm(self.blocks(self.tokens(ids) + self.positions.weight[: ids.shape[1]]))
        return self.head(x[:, -1] if last_only else x)

    def loss(self, inputs: Tensor, targets: Tensor, reduction: str = "mean") -> Tensor:
        logits = self(inputs).flatten(0, 1)
        return F.cross_entropy(logits, targets.flatten(), ignore_index=PADDING, reduction=reduction)


@dataclass(frozen=True)
class Result:
    seconds: float  # of the steps alone
    loss: float  # nats per token over the whole held-out part
    model: Transformer


def nanogpt_model(vocab_size: int) -> Transformer:
    model = Transformer(vocab_size, context=64, width=128, bias=False, activation=nn.GELU())
    model.tokens.weight = model.head.weight
    for name, weight in model.named_parameters():
        if weight.dim() == 2:
            branches = 2 * len(model.blocks) if "_out" in name else 1
            nn.init.normal_(weight, std=0.02 / math.sqrt(branches))
    return model


def train_nanogpt(train: str, held_out: str, seed: int, steps: int = 2000) -> Result:
    """nanoGPT's CPU recipe on two pieces of prose."""
    torch.manual_seed(seed)
    index = {char: i for i, char in enumerate(sorted(set(train + held_out)))}
    ids, held_out_ids = (torch.tensor([index[char] for char in text]) for text in (train, held_out))
    model = nanogpt_model(len(index))
    groups = [
        {"params": [w for w in model.parameters() if w.dim() == 2], "weight_decay": 0.1},
        {"params": [w for w in model.parameters() if w.dim() < 2], "weight_decay": 0.0},
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.99))
    windows = ids.unfold(0, model.context + 1, 1)

    def step(number: int) -> None:
        for group in optimizer.param_groups:
            group["lr"] = _nanogpt_rate(number, steps)
        rows = windows[torch.randint(len(windows), (12,))]
        model.loss(rows[:, :-1], rows[:, 1:]).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

    seconds = _timed(step, steps)
    starts = range(0, len(held_out_ids) - 1, model.context)
    rows = [held_out_ids[start : start + model.context + 1].tolist() for start in starts]
    return Result(seconds, _mean_loss(model, rows), model)


def train_makemore(train: str, held_out: str, seed: int, steps: int = 8000) -> Result:
    """makemore's default transformer on two lists, each with one item per line."""
    torch.manual_seed(seed)
    index = {char: i for i, char in enumerate(sorted(set(train + held_out) - {"\n"}), start=1)}
    items, held_out_items = (
        [[0, *(index[char] for char in item), 0] for item in text.split("\n") if item]
        for text in (train, held_out)
    )
    context = max(map(len, items + held_out_items)) - 1
    model = Transformer(len(index) + 1, context, width=64, bias=True, activation=nn.GELU("tanh"))
    optimizer = torch.optim.AdamW(model.parameters(), 5e-4, betas=(0.9, 0.99), weight_decay=0.01)
    inputs, targets = _padded(items, context)

    def step(number: int) -> None:
        rows = torch.randint(len(items), (32,))
        model.loss(inputs[rows], targets[rows]).backward()
        optimizer.step()
        optimizer.zero_grad()

    seconds = _timed(step, steps)
    return Result(seconds, _mean_loss(model, held_out_items), model)


@torch.no_grad()
def sample_nanogpt(model: Transformer, tokens: int = 500, seed: int = 1) -> float:
    """The seconds that one sample takes without a cache: each token rereads its whole context."""
    generator = torch.Generator().manual_seed(seed)
    ids = [0]

    def step(number: int) -> None:
        logits = model(torch.tensor([ids[-model.context :]]), last_only=True)
        ids.append(int(torch.multinomial(logits.softmax(-1), 1, generator=generator)))

    return _timed(step, tokens)


def _nanogpt_rate(step: int, steps: int) -> float:
    """100 steps up to 1e-3, then half a cosine down to 1e-4."""
    if step < 100:
        return 1e-3 * (step + 1) / 101
    return 1e-4 + 9e-4 * (1 + math.cos(math.pi * (step - 100) / (steps - 100))) / 2


def _timed(step: Callable[[int], None], steps: int) -> float:
    began = time.perf_counter()
    for number in range(steps):
        step(number)
    return time.perf_counter() - began


def _padded(rows: Sequence[list[int]], context: int) -> tuple[Tensor, Tensor]:
    """Inputs and targets, both (rows, context)."""
    ids = torch.tensor([row + [PADDING] * (context + 1 - len(row)) for row in rows])
    return ids[:, :-1].clamp(min=0), ids[:, 1:]


@torch.no_grad()
def _mean_loss(model: Transformer, rows: Sequence[list[int]]) -> float:
    inputs, targets = _padded(rows, model.context)
    batches = zip(inputs.split(32), targets.split(32), strict=True)
    total = sum(float(model.loss(*batch, reduction="sum")) for batch in batches)
    return total / int((targets != PADDING).sum())
