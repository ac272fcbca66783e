"""Two models that guess the next token from the current one alone: by counting, and by learning.

Shapes: V is the vocabulary's size, B the batch and T the number of tokens.
"""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from model.tap import Tap, untapped
from model.tokenizer import Ids


class CountedBigram:
    """How often each token follows each other token, and the probabilities that this gives."""

    def __init__(self, ids: Ids, vocab_size: int) -> None:
        self.vocab_size = vocab_size
        self.everything = torch.arange(vocab_size)
        # Of 10,000 × 10,000 possible pairs nearly all never occur, so keep only those that do,
        # each as the number first × V + second, in sorted order.
        pairs, tallies = np.unique(ids[:-1] * vocab_size + ids[1:], return_counts=True)
        self.pairs = torch.tensor(np.append(pairs, vocab_size**2))  # ends past every real pair
        self.tallies = torch.tensor(np.append(tallies, 0))
        self.totals = torch.tensor(np.bincount(ids[:-1], minlength=vocab_size))  # (V,) row sums

    def count(self, first: Tensor, second: Tensor) -> Tensor:
        """How often `second` follows `first`. The two broadcast against each other."""
        pair = first * self.vocab_size + second
        place = torch.searchsorted(self.pairs, pair)
        return torch.where(self.pairs[place] == pair, self.tallies[place], 0)

    @property
    def counts(self) -> Tensor:
        """The whole table, (V, V): row i says what followed token i."""
        return self.count(self.everything[:, None], self.everything)

    def probability(self, first: Tensor, second: Tensor, smoothing: float = 0) -> Tensor:
        """A count divided by its row's sum, after `smoothing` was added to every count."""
        total = self.totals[first].double() + smoothing * self.vocab_size
        share = (self.count(first, second).double() + smoothing) / total
        return torch.where(total > 0, share, 1 / self.vocab_size)  # an empty row can only guess

    def surprise(self, ids: Tensor, smoothing: float = 0) -> Tensor:
        """−ln p of each token after the first, (T − 1,). It is infinite for an unseen pair."""
        return -self.probability(ids[:-1], ids[1:], smoothing).log()

    def loss(self, text: "CountedBigram", smoothing: float = 0) -> float:
        """The mean surprise at a text, which is given by its own counts."""
        pairs, tallies = text.pairs[:-1], text.tallies[:-1]
        p = self.probability(pairs // self.vocab_size, pairs % self.vocab_size, smoothing)
        return float(-(tallies * p.log()).sum() / tallies.sum())

    def logits(self, idx: Tensor, smoothing: float = 0) -> Tensor:
        """ln p of every next token, (B, T) → (B, T, V): the form that the sampler takes."""
        return self.probability(idx[..., None], self.everything, smoothing).log()


class NeuralBigram(nn.Module):
    """One matrix W, whose rows learn to be the logarithms of the counted table's rows."""

    def __init__(self, vocab_size: int) -> None:
        super().__init__()
        self.W = nn.Parameter(0.5 * torch.randn(vocab_size, vocab_size))

    def forward(self, idx: Tensor, tap: Tap = untapped) -> Tensor:
        """The logits of the next token, (...) → (..., V)."""
        one_hot = tap("one_hot", F.one_hot(idx, len(self.W)).float())
        return tap("logits", one_hot @ self.W)  # a one-hot vector picks out one row of W

    def probabilities(self, idx: Tensor, tap: Tap = untapped) -> Tensor:
        """Softmax, spelled out: exp makes each logit positive, and dividing makes them sum to 1."""
        exp = tap("exp", self(idx, tap).double().exp())
        return exp / exp.sum(-1, keepdim=True)

    def loss(self, counts: Tensor) -> Tensor:
        """The mean surprise at a text with these (V, V) counts.

        Equal pairs are equally surprising, so each is worked out once and weighted by its count.
        Row i of W is token i's logits, and log_softmax is ln(probabilities) without overflow.
        """
        return -(counts * F.log_softmax(self.W, dim=-1)).sum() / counts.sum()

    def nudge(self, counts: Tensor, rate: float, weight_decay: float) -> tuple[Tensor, Tensor]:
        """The loss, and the (V, V) change that one step of gradient descent makes to W.

        Each row's gradient is divided by how many examples it has, or rare tokens would take
        thousands of steps longer than common ones. Without decay, the nudge to a row is then
        rate × (what followed in the text − what the model predicted).
        """
        loss = self.loss(counts)
        objective = loss * counts.sum() + weight_decay / 2 * self.W.square().sum()
        (gradient,) = torch.autograd.grad(objective, self.W)
        examples = (counts.sum(-1, keepdim=True) + 2 * weight_decay).clamp(min=1)
        return loss.detach(), -rate * gradient / examples
