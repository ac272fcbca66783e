"""Readings of a neural bigram and of a GPT."""

import math
from functools import cached_property
from typing import Any, cast

from pydantic import ValidationError

from model.config import Kind
from model.size import block_weights
from webapp.questions import Answer, Breakage, Look, TokenLook
from webapp.scheduler.inspector import Inspector
from webapp.scheduler.planner import count_weights
from webapp.scheduler.run import Run
from webapp.store.records import RunRecord
from webapp.tutor.readings.reading import NotYet, Reading, cell, known, missing


class Model(Reading):
    """The tab's run or, before Train is pressed, its untrained model."""

    _kind: Kind

    @property
    def finished(self) -> bool:
        """Whether it has taken all its steps, or diverged."""
        return self._record.state in ("finished", "diverged")

    @property
    def blew_up(self) -> bool:
        """Whether it diverged."""
        return self._record.state == "diverged"

    @property
    def step(self) -> int:
        """How many steps it has taken."""
        return self._record.step

    @property
    def settings(self) -> Answer:
        """Its settings, such as `settings.n_embd`."""
        return self._record.recipe.latest.model_dump()

    @property
    def weights(self) -> int:
        """How many weights it has."""
        return count_weights(self._record.recipe.config, self._record.dataset.facts)

    @property
    def baselines(self) -> Answer:
        """The losses of `guessing`, and of counting on held-out (`counted`) and training text
        (`counted_train`)."""
        return self._record.dataset.baselines

    @property
    def training(self) -> float:
        """Its latest training loss."""
        return known(self._record.train_loss)

    def held_out(self, step: float = math.inf) -> float:
        """Its held-out loss: the latest, or the last one measured by a step."""
        scores = [score for score in self._run.curve.scores if score.step <= step]
        return (scores or missing())[-1].loss

    @property
    def best_step(self) -> int:
        """The step with the lowest held-out loss."""
        return min(self._run.curve.scores or missing(), key=lambda score: score.loss).step

    @property
    def accuracy(self) -> float:
        """On a task, the share of unseen problems that it answers exactly."""
        return known(self._record.accuracy)

    @property
    def copied(self) -> float:
        """The share of its final samples that stand in the training part."""
        return known(self._record.copied)

    def samples(self, prompt: str = "", temperature: float = 1) -> list[str]:
        """Eight samples."""
        look = Look(prompt=prompt, temperature=temperature, max_tokens=30)
        drawn = self._playground.viewer.sample(self._person.id, self._run, look)
        return [sample["text"] for sample in drawn["samples"]]

    @cached_property
    def _run(self) -> Run:
        runs = self._playground.runs
        if id := self._page.get(f"run.{self._kind}"):
            run = runs.get(self._person, id)
            return run if run.record.recipe.kind == self._kind else missing()
        try:
            plan = runs.plan(self._person, self._page.order(self._kind))
        except ValidationError:  # the page says which of its settings do not fit together
            raise NotYet from None
        return runs.untrained(self._person, plan)

    @property
    def _record(self) -> RunRecord:
        return self._run.record


class Bigram(Model):
    """The Learn tab's neural bigram."""

    _kind = "bigram"

    @property
    def chosen(self) -> str:
        """The token that the strip follows, if one was chosen."""
        table = self._explained(None)
        tokens = dict(zip(map(str, table["ids"]), table["tokens"], strict=True))
        return str(tokens.get(self._page.get("learn.first", ""), ""))

    def chance(self, first: str, second: str, step: int | None = None) -> float:
        """The probability of `second` after `first`: now, or at a checkpoint's step."""
        return cell(self._explained(step), "learned", first, second)

    def _explained(self, step: int | None) -> Answer:
        args = "learning:explain", self._record.recipe.latest, None, None
        return self._playground.viewer.ask(self._person.id, self._run, *args, step=step)


class GPT(Model):
    """The GPT and Inside tabs' model. Layers and heads count from 0."""

    _kind = "gpt"

    @property
    def block(self) -> dict[str, int]:
        """A block's weights in `attention`, `feed_forward`, `norm_1` and `norm_2`."""
        return block_weights(self._inspector.shape)

    def habit(self, layer: int, head: int, step: int | None = None) -> Any:
        """A head's `label`, such as "mirror", and the `share` of its attention that fits it."""
        habits = self._habits(step)
        exists = layer in range(len(habits)) and head in range(len(habits[0]))
        return habits[layer][head] if exists else missing()

    def birth(self, layer: int, head: int) -> int:
        """The first checkpoint at which a head had the habit that it has now."""
        label, steps = self.habit(layer, head).label, sorted(self._record.kept_steps) or [0]
        return next(step for step in steps if self.habit(layer, head, step).label == label)

    def heads(self, label: str) -> list[tuple[int, int]]:
        """The layer and head of each head with this label."""
        layers = enumerate(self._habits(None))
        return [(i, j) for i, row in layers for j, habit in enumerate(row) if habit.label == label]

    def is_silenced(self, heads: list[tuple[int, int]]) -> bool:
        """Whether there are such heads, and the Inside tab has silenced them all."""
        wanted = {f"{layer}.{head}" for layer, head in heads}
        return bool(wanted) and wanted <= set(self._page.get("inside.silence", "").split(","))

    def without(self, heads: list[Any]) -> Answer:
        """Its `loss` and `accuracy` with these heads silenced."""
        return cast(Answer, self._inspector.silence_effect(Look(silence=heads))["after"])

    @cached_property
    def checks(self) -> Answer:
        """The check-up: `shape`, `start`, `overfit` and more, each with `passed`, `measured`."""
        return {check.name: check for check in self._inspector.checkup(Breakage())["checks"]}

    def _habits(self, step: int | None) -> Any:
        return self._inspector.look("inside:follow_token", TokenLook(step=step))["habits"]

    @property
    def _inspector(self) -> Inspector:
        return Inspector(self._playground.viewer, self._person.id, self._run)
