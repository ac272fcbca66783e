"""Checks that any GPT should pass, each with the value that was measured.

They are the tests to write first for a GPT of your own. Each "Break it" switch fails one of them.
"""

import math
import time
from dataclasses import dataclass, field

import torch
import torch.nn.functional as F
from torch import Tensor

from model.config import GPTConfig, TrainConfig
from model.gpt import GPT
from model.optim import Optimizer
from model.probe import trace
from model.size import count_weights
from model.tap import silencing

ROWS, LENGTH = 2, 12  # of the batch that the checks use
NOISE = 1e-5  # a difference that rounding alone can make
LEARNED = 0.1  # a loss at which a batch is known by heart
MAX_STEPS = 120


@dataclass
class Check:
    name: str
    passed: bool | None  # None if it does not apply
    measured: float | list[int] | None = None
    expected: float | list[int] | None = None
    curve: list[float] = field(default_factory=list)


def check_config(config: GPTConfig, seed: int = 1, seconds: float = math.inf) -> list[Check]:
    """Every check, on new models with this config. Overfitting gives up after `seconds`."""
    config = config.model_copy(update={"boundary": None})  # the batch is no list
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        fresh = GPT(config).eval()
        # Blocks that start silent would pass the checks of their wiring by doing nothing.
        awake = GPT(config.model_copy(update={"zero_init": False})).eval()
    batch = _batch(config)
    return [*check_wiring(awake), starting_loss(fresh, batch), overfits(fresh, batch, seconds)]


def check_wiring(model: GPT) -> list[Check]:
    """The checks that hold whatever the weights are."""
    batch = _batch(model.config)[:, :-1]
    ids = batch[0].tolist()
    return [
        output_shape(model, batch),
        weight_count(model),
        causality(model, ids),
        silenced_block(model, ids),
        steady_scale(model, ids),
        knows_order(model),
    ]


@torch.inference_mode()
def output_shape(model: GPT, batch: Tensor) -> Check:
    shape = list(model(batch.to(model.device)).shape)
    expected = [*batch.shape, model.config.vocab_size]
    return Check("shape", shape == expected, shape, expected)


def weight_count(model: GPT) -> Check:
    counted, formula = sum(w.numel() for w in model.parameters()), count_weights(model.config)
    return Check("weights", counted == formula, counted, formula)


def causality(model: GPT, ids: list[int]) -> Check:
    """Changing the last token must leave every earlier prediction as it was."""
    if len(ids) < 2:
        return Check("causality", None)
    other = [*ids[:-1], (ids[-1] + 1) % model.config.vocab_size]
    moved = _gap(trace(model, ids).logits[:-1], trace(model, other).logits[:-1])
    return Check("causality", moved == 0, moved, 0)


def silenced_block(model: GPT, ids: list[int]) -> Check:
    """With both branches silenced, a block must hand on what it was given."""
    seen = trace(model, ids, silencing([(0, "attention"), (0, "feed_forward")]), read=slice(0))
    moved = _gap(seen.values["embedding"], seen.values["0.add_2"])
    return Check("identity", moved == 0, moved, 0)


def steady_scale(model: GPT, ids: list[int]) -> Check:
    """A stream ten times as loud must reach a branch at the same size."""

    def heard(volume: float) -> float:
        def louder(name: str, value: Tensor) -> Tensor:
            return value * volume / value.std() if name == "embedding" else value

        return float(trace(model, ids, louder, read=slice(0)).values["0.norm_1"].norm())

    growth = heard(10) / heard(1)
    return Check("scale", abs(growth - 1) < 0.1, growth, 1)


def knows_order(model: GPT) -> Check:
    """Swapping two earlier tokens must change what the first block's heads collect."""
    if model.config.block_size < 3:
        return Check("order", None)
    a, b = model.config.vocab_size - 1, model.config.vocab_size - 2
    one, other = (trace(model, ids, read=slice(0)) for ids in ([a, b, a], [b, a, a]))
    collected = one.values["0.heads"][:, -1]
    moved = _gap(collected, other.values["0.heads"][:, -1]) / float(collected.abs().max())
    return Check("order", moved > NOISE, moved, NOISE)


@torch.no_grad()
def starting_loss(model: GPT, batch: Tensor) -> Check:
    """A model that knows nothing should guess evenly, which costs ln V."""
    loss, even = float(_loss(model, batch)), math.log(model.config.vocab_size)
    return Check("start", abs(loss - even) < max(0.3, even / 10), loss, even)


def overfits(model: GPT, batch: Tensor, seconds: float = math.inf) -> Check:
    """If gradients reach the weights, one small batch is soon known by heart. Trains `model`."""
    rate = min(0.01, 0.5 / model.config.n_embd / model.config.n_layer**0.5)
    steady = TrainConfig(learning_rate=rate, steps=MAX_STEPS, warmup_steps=0, cooldown=0)
    optimizer = Optimizer(model, {})
    curve, deadline = [], time.perf_counter() + seconds
    for step in range(MAX_STEPS):
        loss = _loss(model, batch)
        curve.append(loss.item())
        if not curve[-1] > LEARNED:
            break
        if time.perf_counter() > deadline:
            return Check("overfit", None, curve[-1], LEARNED, curve)
        loss.backward()
        optimizer.step(steady, step)
    return Check("overfit", curve[-1] <= LEARNED, curve[-1], LEARNED, curve)


def _batch(config: GPTConfig) -> Tensor:
    """Random tokens. The rows start differently, or no model could tell how each goes on."""
    shape = ROWS, min(LENGTH, config.block_size) + 1
    batch = torch.randint(config.vocab_size, shape, generator=torch.Generator().manual_seed(0))
    batch[:, 0] = torch.arange(ROWS)
    return batch


def _loss(model: GPT, batch: Tensor) -> Tensor:
    return F.cross_entropy(model(batch[:, :-1]).flatten(0, 1), batch[:, 1:].flatten())


def _gap(one: Tensor, other: Tensor) -> float:
    return float((one - other).abs().max())
