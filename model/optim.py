"""Turning gradients into a step: AdamW, Muon, and the rate's rise and fall."""

from collections import defaultdict

import torch
from torch import Tensor
from torch.optim.adamw import adamw

from model.config import TrainConfig
from model.gpt import GPT

MOMENTUM = 0.9


def rate_at(config: TrainConfig, step: int) -> float:
    """The rate rises over the warm-up, stays level, and falls to zero over the cool-down."""
    rising = (step + 1) / max(1, config.warmup_steps)
    falling = (config.steps - step) / max(1, config.cooldown * config.steps)
    return config.learning_rate * min(1, rising, falling)


def orthogonalise(matrices: Tensor) -> Tensor:
    """Keep the directions of each matrix in a stack, but give them all a strength near 1.

    This is Newton-Schulz iteration, with the coefficients of Keller Jordan's Muon.
    """
    tall = matrices.shape[1] > matrices.shape[2]
    x = matrices.mT if tall else matrices
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):
        square = x @ x.mT
        polynomial = torch.baddbmm(square, square, square, beta=-4.7750, alpha=2.0315)
        x = torch.baddbmm(x, polynomial, x, beta=3.4445)
    return x.mT if tall else x


class Optimizer:
    """Muon or AdamW for the blocks' matrices, and AdamW for the rest.

    All it remembers is `memory`, a flat dict of tensors that is saved like the weights.
    torch.optim.Muon is not used because it always computes in bfloat16, which is many times
    slower on a CPU that lacks it.
    """

    def __init__(self, model: GPT, memory: dict[str, Tensor]) -> None:
        self.memory = memory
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
            gradient = torch.stack(self._gradients(group))
            mean = self._recall(f"momentum.{rows}x{columns}", gradient)
            mean.lerp_(gradient, 1 - MOMENTUM)
            changes = orthogonalise(gradient.lerp_(mean, MOMENTUM))
            for name, change in zip(group, changes, strict=True):
                weight = self.weights[name].mul_(1 - rate * decay)
                weight.sub_(change, alpha=rate * max(1, rows / columns) ** 0.5)

    def _adamw(self, names: list[str], rate: float, decay: float, step: int) -> None:
        weights: list[Tensor] = [self.weights[name] for name in names]
        means = [self._recall(f"mean.{name}", self.weights[name]) for name in names]
        squares = [self._recall(f"square.{name}", self.weights[name]) for name in names]
        steps = list(weights[0].new_full((len(names),), step))
        adamw(
            weights, self._gradients(names), means, squares, [], steps, fused=True, lr=rate,
            weight_decay=decay, beta1=0.9, beta2=0.99, eps=1e-8, amsgrad=False, maximize=False,
        )  # fmt: skip

    def _gradients(self, names: list[str]) -> list[Tensor]:
        return [g for name in names if (g := self.weights[name].grad) is not None]

    def _recall(self, key: str, like: Tensor) -> Tensor:
        if key not in self.memory:
            self.memory[key] = torch.zeros_like(like)
        return self.memory[key]
