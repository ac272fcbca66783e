"""Turning gradients into a step: AdamW, Muon, and the rate's rise and fall."""

from collections import defaultdict

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.optim.adamw import adamw

from model.config import TrainConfig
from model.gpt import GPT

MOMENTUM = 0.88
BETAS = (0.8, 0.95)  # AdamW's memories are short, because the runs are

# Each is the polynomial nearest to 1 over what the one before can give, starting from 0.007 to 1,
# with 3% of room for bfloat16's rounding (the method of Amsel and others, "The Polar Express").
POLYNOMIALS = (
    (8.0598, -22.7326, 16.1642),
    (3.7083, -2.6155, 0.4775),
    (2.9095, -2.0661, 0.4219),
    (2.0500, -1.3859, 0.3586),
)


def rate_at(config: TrainConfig, step: int) -> float:
    """The rate rises over the warm-up, stays level, and falls to zero over the cool-down."""
    rising = (step + 1) / max(1, config.warmup_steps)
    falling = (config.steps - step) / max(1, config.cooldown * config.steps)
    return config.learning_rate * min(1, rising, falling)


def orthogonalise(matrices: Tensor) -> Tensor:
    """Keep the directions of each matrix in a stack, but give them all a strength near 1.

    This is Newton-Schulz iteration: each round maps every singular value s to as + bs³ + cs⁵.
    """
    tall = matrices.shape[1] > matrices.shape[2]
    x = matrices.mT if tall else matrices
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for a, b, c in POLYNOMIALS:
        square = x @ x.mT
        polynomial = torch.baddbmm(square, square, square, beta=b, alpha=c)
        x = torch.baddbmm(x, polynomial, x, beta=a)
    return x.mT if tall else x


class Optimizer:
    """Muon or AdamW for the blocks' matrices, and AdamW for the rest.

    All it remembers is `memory`, a flat dict of tensors that is saved like the weights.
    torch.optim.Muon is not used because it always computes in bfloat16, which is many times
    slower on a CPU that lacks it.
    """

    def __init__(
        self, model: GPT, memory: dict[str, Tensor], dtype: torch.dtype = torch.float32
    ) -> None:
        self.memory, self.dtype = memory, dtype  # Muon computes in `dtype`
        self.weights = dict(model.named_parameters())
        self.matrices = [n for n, w in self.weights.items() if "blocks" in n and w.dim() == 2]
        self.rest = [name for name in self.weights if name not in self.matrices]

    @torch.no_grad()
    def step(self, config: TrainConfig, step: int) -> None:
        rate = rate_at(config, step)
        if config.optimizer == "muon":
            self._muon(self.matrices, rate, config.weight_decay)
        else:
            self._adamw(self.matrices, rate, config.weight_decay, step)
        self._adamw(self.rest, rate * config.embedding_rate, 0, step)
        for weight in self.weights.values():
            weight.grad = None

    def _muon(self, names: list[str], rate: float, decay: float) -> None:
        by_shape = defaultdict(list)
        for name in names:
            by_shape[self.weights[name].shape].append(name)
        for (rows, columns), group in by_shape.items():
            gradient = torch.stack(self._gradients(group)).to(self.dtype)
            mean = self._recall(f"momentum.{rows}x{columns}", gradient)
            mean.lerp_(gradient, 1 - MOMENTUM)
            changes = orthogonalise(gradient.lerp_(mean, MOMENTUM))
            changes = F.normalize(changes, dim=2)  # every neuron moves equally far
            for name, change in zip(group, changes, strict=True):
                self.weights[name].mul_(1 - rate * decay).sub_(change, alpha=rate)

    def _adamw(self, names: list[str], rate: float, decay: float, step: int) -> None:
        weights: list[Tensor] = [self.weights[name] for name in names]
        means = [self._recall(f"mean.{name}", self.weights[name]) for name in names]
        squares = [self._recall(f"square.{name}", self.weights[name]) for name in names]
        steps = list(weights[0].new_full((len(names),), step))
        adamw(
            weights, self._gradients(names), means, squares, [], steps, fused=True, lr=rate,
            weight_decay=decay, beta1=BETAS[0], beta2=BETAS[1], eps=1e-8, amsgrad=False,
            maximize=False,
        )  # fmt: skip

    def _gradients(self, names: list[str]) -> list[Tensor]:
        return [g for name in names if (g := self.weights[name].grad) is not None]

    def _recall(self, key: str, like: Tensor) -> Tensor:
        if key not in self.memory:
            self.memory[key] = torch.zeros_like(like)
        self.memory[key] = self.memory[key].type_as(like)  # a fork may be in another precision
        return self.memory[key]
