"""A GPT, from token ids to the logits of each next token.

Shapes: B is the batch, T the number of tokens, C the width, H the number of heads, D = C / H the
size of a head, and V the vocabulary's size. `tap(name, x)` returns x; it is how the page reads a
value or silences it, and each name is a box that the page draws.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from model.config import GPTConfig
from model.tap import Tap, untapped, within

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": F.relu,
    "relu2": lambda x: x * F.relu(x),
    "gelu": F.gelu,
    "gelu_tanh": lambda x: F.gelu(x, approximate="tanh"),
}


@dataclass
class Cache:
    """The tokens seen so far with their keys and values, so that sampling need not redo them."""

    kept: dict[object, Tensor] = field(default_factory=dict)

    def extend(self, name: object, new: Tensor, dim: int) -> Tensor:
        """All that was kept under `name`, followed by `new`."""
        self.kept[name] = torch.cat([self.kept[name], new], dim) if name in self.kept else new
        return self.kept[name]


def layer_norm(config: GPTConfig) -> nn.Module:
    """Gives each token's vector mean 0 and spread 1, then a learned scale and shift."""
    return nn.LayerNorm(config.n_embd, bias=config.bias) if config.layer_norm else nn.Identity()


def rotate(x: Tensor, turns: Tensor) -> Tensor:
    """Rotary positions: turn each pair of numbers by an angle that grows with the position.

    The product of a query and a key then depends on how far apart they are.
    """
    pairs = torch.view_as_complex(x.float().unflatten(-1, (-1, 2)))  # (B, H, T, D/2)
    return torch.view_as_real(pairs * turns).flatten(-2).type_as(x)


class Attention(nn.Module):
    """Each token asks (query), each earlier token advertises (key) and hands over (value)."""

    def __init__(self, config: GPTConfig) -> None:
        super().__init__()
        self.config = config
        self.qkv = nn.Linear(config.n_embd, 3 * config.n_embd, bias=config.qkv_bias)
        self.out = nn.Linear(config.n_embd, config.n_embd, bias=config.bias)

    def forward(
        self, x: Tensor, mask: Tensor, turns: Tensor | None, cache: Cache | None, tap: Tap
    ) -> Tensor:
        B, T, C = x.shape
        H, D = self.config.n_head, self.config.head_size
        q, k, v = self.qkv(x).view(B, T, 3, H, D).transpose(1, 3).unbind(2)  # each (B, H, T, D)
        if self.config.qk_norm:
            q, k = F.rms_norm(q, (D,), eps=1e-6), F.rms_norm(k, (D,), eps=1e-6)
        if turns is not None:
            q, k = rotate(q, turns), rotate(k, turns)
        q, k, v = tap("q", q), tap("k", k), tap("v", v)
        if cache is not None:
            k, v = cache.extend((self, "k"), k, dim=2), cache.extend((self, "v"), v, dim=2)

        scores = tap("scores", q @ k.transpose(2, 3))  # (B, H, T, T): every query · every key
        masked = tap("masked", mask.type_as(scores).add(scores, alpha=D**-0.5))  # scores / √D
        weights = tap("weights", masked.softmax(dim=-1))  # each row sums to 1
        heads = tap("heads", weights @ v)  # (B, H, T, D): a weighted mean of the values
        return self.out(heads.transpose(1, 2).reshape(B, T, C))


class FeedForward(nn.Module):
    """Each token on its own: widen 4×, let some neurons fire, and narrow again."""

    def __init__(self, config: GPTConfig) -> None:
        super().__init__()
        self.up = nn.Linear(config.n_embd, 4 * config.n_embd, bias=config.bias)
        self.activation = ACTIVATIONS[config.activation]
        self.out = nn.Linear(4 * config.n_embd, config.n_embd, bias=config.bias)

    def forward(self, x: Tensor, tap: Tap) -> Tensor:
        widened = tap("widened", self.up(x))  # (B, T, 4C)
        neurons = tap("neurons", self.activation(widened))
        return self.out(neurons)


class Block(nn.Module):
    """Two branches. Each reads the residual stream through a LayerNorm and adds its result."""

    def __init__(self, config: GPTConfig) -> None:
        super().__init__()
        self.config = config
        self.norm_1 = layer_norm(config)
        self.attention = Attention(config)
        self.norm_2 = layer_norm(config)
        self.feed_forward = FeedForward(config)

    def forward(
        self, x: Tensor, mask: Tensor, turns: Tensor | None, cache: Cache | None, tap: Tap
    ) -> Tensor:
        normed = tap("norm_1", self.norm_1(x))
        change = tap("attention", self.attention(normed, mask, turns, cache, tap))
        x = tap("add_1", self.add(x, change))

        normed = tap("norm_2", self.norm_2(x))
        change = tap("feed_forward", self.feed_forward(normed, tap))
        return tap("add_2", self.add(x, change))

    def add(self, stream: Tensor, change: Tensor) -> Tensor:
        if self.training and self.config.dropout:
            change = F.dropout(change, self.config.dropout)
        return stream + change if self.config.residual else change.type_as(stream)


class GPT(nn.Module):
    angles: Tensor

    def __init__(self, config: GPTConfig) -> None:
        super().__init__()
        self.config = config
        V, C, D = config.vocab_size, config.n_embd, config.head_size
        learned = config.positions == "learned"
        self.token_embedding = nn.Embedding(V, C)
        self.position_embedding = nn.Embedding(config.block_size, C) if learned else None
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.n_layer))
        self.final_norm = layer_norm(config)
        self.head = None if config.tie_embeddings else nn.Linear(C, V, bias=False)

        speeds = 100 ** -(torch.arange(0, D, 2) / D)  # how fast each rotary pair turns
        angles = torch.arange(config.block_size)[:, None] * speeds  # (T, D/2)
        self.register_buffer("angles", angles, persistent=False)
        self.choose_first_weights()

    @property
    def device(self) -> torch.device:
        return self.token_embedding.weight.device

    @torch.no_grad()
    def choose_first_weights(self) -> None:
        config, C = self.config, self.config.n_embd
        silent = config.zero_init and config.residual  # with no way round, zeros would stop it all
        for name, weight in self.named_parameters():
            if name.endswith("bias") or (silent and name.endswith("out.weight")):
                weight.zero_()
            elif weight.dim() == 2 and (silent or not name.startswith("blocks")):
                weight.normal_(std=0.02)  # small: the first guess is near even, and soon outgrown
            if name.endswith("qkv.bias") and config.positions == "rotary":
                # Queries and keys that start alike match best when they are turned alike, so each
                # head begins by looking at the nearest tokens.
                weight[: 2 * C] = 0.5 * torch.randn(C).repeat(2)

    def forward(self, idx: Tensor, cache: Cache | None = None, tap: Tap = untapped) -> Tensor:
        """Token ids (B, T) → logits (B, T, V). With a cache, `idx` holds only the new tokens."""
        T = idx.shape[1]
        seen = idx if cache is None else cache.extend("idx", idx, dim=1)
        positions, mask = self.layout(seen, T)

        x = tap("token_embedding", self.token_embedding(idx))  # (B, T, C)
        if self.position_embedding is not None:
            x = x + tap("position_embedding", self.position_embedding(positions))
        x = tap("embedding", x)

        turns = None
        if self.config.positions == "rotary":
            angles = self.angles[positions].unsqueeze(-3)  # the same for every head
            turns = torch.polar(torch.ones_like(angles), angles)
        for layer, block in enumerate(self.blocks):
            x = block(x, mask, turns, cache, within(layer, tap))
        return self.read_out(x, tap)

    def read_out(self, x: Tensor, tap: Tap = untapped) -> Tensor:
        """The stream (B, T, C) → a score for every token of the vocabulary, (B, T, V)."""
        x = tap("final_norm", self.final_norm(x))
        head = self.token_embedding if self.head is None else self.head
        return tap("logits", F.linear(x, head.weight))

    def layout(self, seen: Tensor, T: int) -> tuple[Tensor, Tensor]:
        """For the last T tokens: their positions, and a mask with −∞ where they may not look."""
        if seen.shape[1] > self.config.block_size:
            raise ValueError(f"{seen.shape[1]} tokens exceed the context, {self.config.block_size}")
        key = torch.arange(seen.shape[1], device=seen.device)
        positions, query = key[-T:], key[-T:, None]
        hidden = (key > query) & self.config.causal  # the future

        if self.config.boundary is not None:  # a row holds several items, each on its own
            item_start = torch.where(seen == self.config.boundary, key, 0).cummax(dim=1).values
            positions = positions - item_start[:, -T:]
            other_item = item_start[:, None, :] != item_start[:, -T:, None]
            hidden = (hidden | other_item)[:, None]  # (B, 1, T, T)
        return positions, torch.where(hidden, -torch.inf, 0.0)
