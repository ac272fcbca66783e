"""The training loop. It can stop after any step and go on elsewhere, with the same result."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache, partial
from typing import Any, cast

import safetensors.torch
import torch
import torch.nn.functional as F
from torch import Tensor

from model.batches import IGNORE, training_batch
from model.bigram import NeuralBigram
from model.config import BigramConfig, TrainConfig
from model.dataset import Dataset
from model.errors import InputError
from model.gpt import GPT
from model.hardware import estimate_tokens, lanes_for, rows_per_pass
from model.optim import Optimizer
from model.run import Progress, Recipe, Score, State
from model.score import accuracy, counted, held_out_loss

# As shares of a run: where it is checkpointed (often early, when it changes fast) and scored.
CHECKPOINTS = (0, 1 / 160, 1 / 80, 1 / 40, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1)
SCORES = (*CHECKPOINTS, 0.25, 0.35, 0.45, 0.55, 0.6, 0.7, 0.75, 0.85, 0.9, 0.95)
FORMAT = {"format": "1"}  # the metadata of a saved state

Gradients = tuple[Tensor, ...]
Spread = Callable[..., Iterator[Any]]  # like `map`, but each call keeps to one core


def in_turn(work: Callable[..., Any], *pieces: Iterable[Any]) -> Iterator[Any]:
    """The `Spread` that needs no threads: one piece after another."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield from map(work, *pieces)
    finally:
        torch.set_num_threads(threads)


def build_model(data: Dataset, recipe: Recipe, weights: bytes | None = None) -> GPT | NeuralBigram:
    """The recipe's model, ready to predict: with these weights, or else its seed's first ones."""
    config, vocab_size = recipe.config, len(data.tokenizer)
    model: GPT | NeuralBigram
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(config.seed)
        if isinstance(config, TrainConfig):
            model = GPT(config.for_vocabulary(vocab_size, data.tokenizer.boundary))
        else:
            model = NeuralBigram(vocab_size)
    if weights is not None:
        model.load_state_dict(safetensors.torch.load(weights))
    return model.to(recipe.device).eval()


class Trainer(ABC):
    """What the two models' training has in common: the loop, its scores and its checkpoints."""

    scored_at_first = 0  # opening steps that each get a score

    def __init__(self, data: Dataset, recipe: Recipe, state: State | None = None) -> None:
        self.data, self.recipe = data, recipe
        self.step = state.step if state else 0
        self.model = build_model(data, recipe, state.weights if state else None)
        memory = safetensors.torch.load(state.optimizer) if state else {}
        self.memory = {key: value.to(recipe.device, copy=True) for key, value in memory.items()}
        self.fresh = state is None
        # A loss this far above guessing means that the steps are making things worse.
        self.hopeless = 10 * math.log(len(data.tokenizer) + 1)

    @abstractmethod
    def learn(self) -> float:
        """Take one step. Returns the loss before it."""

    @abstractmethod
    def estimate(self) -> Score:
        """A quick score, for the curve."""

    def train(self, until: int | None = None, seconds: float = math.inf) -> Progress:
        """Train up to step `until` (by default to the end), or until `seconds` have passed."""
        until = self.recipe.latest.steps if until is None else until
        if until > self.recipe.latest.steps:  # past its end, the rate would be negative
            raise InputError(f"This recipe ends at step {self.recipe.latest.steps}.", "until")
        progress, began = Progress(), time.perf_counter()
        torch.set_num_threads(self.recipe.threads)
        if self.fresh:
            self.fresh = False
            self._take_stock(progress, began)
        while self.step < until and not progress.diverged:
            loss = self.learn()
            progress.diverged = not loss < self.hopeless  # NaN compares false
            if not progress.diverged:
                self.step += 1
                progress.losses.append(loss)
                self._take_stock(progress, began)
            if time.perf_counter() - began > seconds:
                break
        progress.seconds = time.perf_counter() - began
        return progress

    def state(self) -> State:
        save = safetensors.torch.save
        return State(self.step, save(self.model.state_dict(), FORMAT), save(self.memory, FORMAT))

    def _take_stock(self, progress: Progress, began: float) -> None:
        steps = self.recipe.at(max(0, self.step - 1)).steps
        if self.step > self.scored_at_first and self.step not in _steps_at(SCORES, steps):
            return
        score = self.estimate()
        if not score.loss < self.hopeless:
            progress.diverged = True
            return
        progress.scores.append(score.model_copy(update={"seconds": time.perf_counter() - began}))
        if self.step in _steps_at(CHECKPOINTS, steps):
            progress.checkpoints.append(self.state())


@lru_cache
def _steps_at(shares: tuple[float, ...], steps: int) -> frozenset[int]:
    return frozenset(math.ceil(round(share * steps, 6)) for share in shares)


class GPTTrainer(Trainer):
    model: GPT

    def __init__(self, data: Dataset, recipe: Recipe, state: State | None, spread: Spread) -> None:
        super().__init__(data, recipe, state)
        self.spread = spread
        self.optimizer = Optimizer(self.model, self.memory, getattr(torch, recipe.precision))

    def learn(self) -> float:
        config = cast(TrainConfig, self.recipe.at(self.step))
        batch = training_batch(
            self.data, config.block_size, config.batch_size, config.seed, self.step
        )
        inputs, targets = (ids.to(self.recipe.device) for ids in batch)
        if config.dropout:  # it draws on torch's global generator, which other runs share
            torch.manual_seed(config.seed * 1_000_003 + self.step)
            self.model.train()
        lanes = lanes_for(config, self.recipe.threads, self.recipe.device)
        rows = math.ceil(min(len(inputs), rows_per_pass(config, self.recipe.device)) / lanes)
        spread = self.spread if lanes > 1 else map
        work = partial(self._pass, int((batch[1] != IGNORE).sum()))
        loss = 0.0
        for part, gradients in spread(work, inputs.split(rows), targets.split(rows)):
            loss += part.item()
            for weight, new in zip(self.optimizer.weights.values(), gradients, strict=True):
                weight.grad = new.contiguous() if weight.grad is None else weight.grad.add_(new)
        if config.dropout:
            self.model.eval()
        self.optimizer.step(config, self.step)
        return loss

    def _pass(self, scored: int, inputs: Tensor, targets: Tensor) -> tuple[Tensor, Gradients]:
        """Forward and back over some rows: their part of the batch's loss, and its gradients."""
        with self._precision():
            logits = self.model(inputs)
        loss = F.cross_entropy(logits.flatten(0, 1).float(), targets.flatten(), reduction="sum")
        loss = loss / scored
        return loss.detach(), torch.autograd.grad(loss, list(self.optimizer.weights.values()))

    def estimate(self) -> Score:
        config = cast(TrainConfig, self.recipe.config)
        with self._precision():
            loss = held_out_loss(self.model, self.data, estimate_tokens(config))
        right = accuracy(self.model, self.data, 64) if math.isfinite(loss) else None
        return Score(step=self.step, loss=loss, accuracy=right)

    def _precision(self) -> AbstractContextManager[object]:
        """In bfloat16 only the matrix products are narrow: the weights stay float32."""
        if self.recipe.precision == "float32":
            return nullcontext()
        return torch.autocast(torch.device(self.recipe.device).type, torch.bfloat16)


class BigramTrainer(Trainer):
    model: NeuralBigram
    scored_at_first = 20  # it learns most in these, and a score costs no more than a step

    def __init__(self, data: Dataset, recipe: Recipe, state: State | None = None) -> None:
        super().__init__(data, recipe, state)
        self.counts: Tensor = counted(data, "train").counts.float()

    def learn(self) -> float:
        config = cast(BigramConfig, self.recipe.at(self.step))
        loss, nudge = self.model.nudge(self.counts, config.learning_rate, config.weight_decay)
        with torch.no_grad():
            self.model.W.add_(nudge)
        return loss.item()

    @torch.no_grad()
    def estimate(self) -> Score:
        loss = self.model.loss(counted(self.data, "val").counts.float())
        return Score(step=self.step, loss=loss.item())


def make_trainer(
    data: Dataset, recipe: Recipe, state: State | None = None, spread: Spread = in_turn
) -> Trainer:
    """A trainer at step 0, or at `state`. `spread` changes its speed, never its result."""
    if recipe.kind == "gpt":
        return GPTTrainer(data, recipe, state, spread)
    return BigramTrainer(data, recipe, state)
