"""The numbers that a lesson may use. Each is measured when asked for, on the learner's own page.

docs/teaching.md lists them with their docstrings, for those who write lessons.
"""

import math
from functools import cached_property
from typing import Any, cast

from model.config import CountConfig, Kind, SampleConfig, TokenizerConfig, TrainConfig
from model.size import block_weights
from webapp import contest
from webapp.playground import Playground
from webapp.questions import Look, TokenLook
from webapp.scheduler.planner import count_weights
from webapp.scheduler.run import Run
from webapp.store.records import Person, RunRecord
from webapp.tutor.page import Page

Answer = dict[str, Any]
TABLE = 256  # the most frequent tokens, which a lesson can ask about
CHECKUP_SECONDS = 4


class NotYet(Exception):
    """What was asked for is not on the learner's page."""


class Reading:
    def __init__(self, playground: Playground, person: Person, page: Page) -> None:
        self._playground, self._person, self._page = playground, person, page


class Count(Reading):
    """The Count tab's table, with the page's smoothing."""

    def times(self, first: str, second: str) -> int:
        """How often `second` follows `first`."""
        return int(_cell(self._table, "counts", first, second))

    def chance(self, first: str, second: str) -> float:
        """The probability of `second` after `first`."""
        return _cell(self._table, "probs", first, second)

    def loss(self, smoothing: float | None = None) -> float:
        """The loss on the whole text, with the page's smoothing or another."""
        table = self._table if smoothing is None else self._ask("table", TABLE, smoothing=smoothing)
        return float(table["loss"])

    @property
    def held_out(self) -> float:
        """The loss on the held-out part."""
        return float(self._table["val_loss"])

    @property
    def pairs(self) -> int:
        """How many pairs the text has."""
        return int(self._table["pairs"])

    @property
    def empty_cells(self) -> int:
        """How many pairs never occur."""
        return int(self._table["vocab_size"] ** 2 - self._table["distinct_pairs"])

    @property
    def picked(self) -> str:
        """The pair of the cell that was clicked."""
        tokens = dict(zip(map(str, self._table["ids"]), self._table["tokens"], strict=True))
        return "".join(tokens.get(id, "") for id in self._page.get("count.cell", "").split(","))

    @property
    def samples(self) -> list[str]:
        """Twelve samples."""
        sampling = SampleConfig(count=12, max_tokens=40, **self._page.settings("sample"))
        return [sample["text"] for sample in self._ask("sample", sampling)["samples"]]

    @property
    def rarest(self) -> Answer:
        """The typed word's least likely pair: `pair`, `count`, `chance` and `surprise`."""
        if not (word := self._page.get("count.word")):
            raise NotYet
        worst = min(self._ask("surprise", word)["pairs"] or _missing(), key=lambda pair: pair["p"])
        return worst | {"pair": "".join(worst["tokens"]), "chance": worst["p"]}

    @cached_property
    def _table(self) -> Answer:
        return self._ask("table", TABLE)

    def _ask(self, job: str, *args: object, **changes: float) -> Answer:
        library, person, page = self._playground.library, self._person, self._page
        tokens = TokenizerConfig(**page.settings("tokens"))
        data = library.supply(library.dataset(person, library.get(person, page.text), tokens))
        config = CountConfig.model_validate(page.settings("count") | changes)
        return cast(Answer, library.pool.call(person.id, f"counting:{job}", data, config, *args))


class Model(Reading):
    """The tab's run or, before Train is pressed, its untrained model."""

    _kind: Kind

    @property
    def finished(self) -> bool:
        """Whether it has taken all its steps, or diverged."""
        return self._record.state in ("finished", "diverged")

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
        return _known(self._record.train_loss)

    def held_out(self, step: float = math.inf) -> float:
        """Its held-out loss: the latest, or the last one measured by a step."""
        scores = [score for score in self._run.curve.scores if score.step <= step]
        return (scores or _missing())[-1].loss

    @property
    def best_step(self) -> int:
        """The step with the lowest held-out loss."""
        return min(self._run.curve.scores or _missing(), key=lambda score: score.loss).step

    @property
    def accuracy(self) -> float:
        """On a task, the share of unseen problems that it answers exactly."""
        return _known(self._record.accuracy)

    @property
    def copied(self) -> float:
        """The share of its final samples that stand in the training part."""
        return _known(self._record.copied)

    def samples(self, prompt: str = "", temperature: float = 1) -> list[str]:
        """Eight samples."""
        look = Look(prompt=prompt, temperature=temperature, max_tokens=30)
        return [sample["text"] for sample in self._look("looking:sample", look)["samples"]]

    @cached_property
    def _run(self) -> Run:
        runs = self._playground.runs
        if id := self._page.get(f"run.{self._kind}"):
            run = runs.get(self._person, id)
            return run if run.record.recipe.kind == self._kind else _missing()
        return runs.untrained(self._person, runs.plan(self._person, self._page.order(self._kind)))

    @property
    def _record(self) -> RunRecord:
        return self._run.record

    def _look(self, job: str, look: Look) -> Answer:
        return self._playground.viewer.look(self._person.id, self._run, job, look)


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
        return _cell(self._explained(step), "learned", first, second)

    def _explained(self, step: int | None) -> Answer:
        args = "learning:explain", self._record.recipe.latest, None, None
        return self._playground.viewer.ask(self._person.id, self._run, *args, step=step)


class GPT(Model):
    """The GPT and Inside tabs' model. Layers and heads count from 0."""

    _kind = "gpt"

    @property
    def block(self) -> dict[str, int]:
        """A block's weights in `attention`, `feed_forward`, `norm_1` and `norm_2`."""
        return block_weights(self._shape)

    def habit(self, layer: int, head: int, step: int | None = None) -> Any:
        """A head's `label`, such as "mirror", and the `share` of its attention that fits it."""
        habits = self._look("inside:follow_token", TokenLook(step=step))["habits"]
        return habits[layer][head] if layer < len(habits) and head < len(habits[0]) else _missing()

    def birth(self, layer: int, head: int) -> int:
        """The first checkpoint at which a head had the habit that it has now."""
        label, steps = self.habit(layer, head).label, sorted(self._record.kept_steps) or [0]
        return next(step for step in steps if self.habit(layer, head, step).label == label)

    def heads(self, label: str) -> list[tuple[int, int]]:
        """The layer and head of each head with this label."""
        layers = enumerate(self._look("inside:follow_token", TokenLook())["habits"])
        return [(i, j) for i, row in layers for j, habit in enumerate(row) if habit.label == label]

    def is_silenced(self, heads: list[tuple[int, int]]) -> bool:
        """Whether there are such heads, and the Inside tab has silenced them all."""
        wanted = {f"{layer}.{head}" for layer, head in heads}
        return bool(wanted) and wanted <= set(self._page.get("inside.silence", "").split(","))

    def without(self, heads: list[Any]) -> Answer:
        """Its `loss` and `accuracy` with these heads silenced."""
        return cast(Answer, self._look("measuring:silence_effect", Look(silence=heads))["after"])

    @cached_property
    def checks(self) -> Answer:
        """The check-up: `shape`, `start`, `overfit` and more, each with `passed`, `measured`."""
        seconds = min(CHECKUP_SECONDS, self._playground.planner.limits.job_seconds)
        args = "measuring:check_config", self._shape, self._record.recipe.config.seed, seconds
        checks = self._playground.pool.call(self._person.id, *args)["checks"]
        return {check.name: check for check in checks}

    @property
    def _shape(self) -> Any:
        config, facts = cast(TrainConfig, self._record.recipe.config), self._record.dataset.facts
        return config.for_vocabulary(facts.vocab_size, facts.boundary)


class Sweep(Reading):
    """The sweep that the Compare tab shows."""

    @property
    def finished(self) -> bool:
        """Whether none of its runs is still training."""
        return not any(record.active for record in self._records)

    @property
    def runs(self) -> list[Answer]:
        """Each run's `value` and `held_out` loss, in the order of the values."""
        return [
            {"value": record.swept.value, "held_out": record.val_loss or math.inf}
            for record in self._records
            if record.swept
        ]

    @cached_property
    def _records(self) -> list[RunRecord]:
        wanted = self._page.get("compare.sweep") or _missing()
        records = self._playground.runs.records(self._person.id)
        return [record for record in records if record.sweep == wanted] or _missing()


class Contest(Reading):
    """The leaderboard."""

    @property
    def budget(self) -> contest.Budget:
        """The most `weights`, and `characters` read, that a run may have."""
        room = self._playground.classroom
        return room.rules.budget if room else contest.Budget()

    @property
    def why_not(self) -> str | None:
        """Why the GPT tab's run does not count, if it does not."""
        run = self._playground.runs.get(self._person, self._page.get("run.gpt") or _missing())
        return contest.why_not(run.record, self.budget, self._digest)

    @property
    def best(self) -> float | None:
        """The learner's lowest loss per character among runs that count."""
        own = [run for run in self._standings if run.owner == self._person.id]
        return contest.loss_per_character(own[0]) if own else None

    @property
    def rank(self) -> int | None:
        """The learner's place in the class; none without a class."""
        owners = [run.owner for run in self._standings]
        placed = self._playground.classroom and self._person.id in owners
        return owners.index(self._person.id) + 1 if placed else None

    @cached_property
    def _digest(self) -> str:
        return self._playground.library.get(self._person, self.budget.corpus).digest

    @cached_property
    def _standings(self) -> list[RunRecord]:
        room = self._playground.classroom
        rivals = {person.id for person in (room.roster.students() if room else [self._person])}
        runs = [run for run in self._playground.store.runs_on(self._digest) if run.owner in rivals]
        return contest.standings(runs, self.budget, self._digest)


READINGS: dict[str, type[Reading]] = {
    "count": Count,
    "bigram": Bigram,
    "gpt": GPT,
    "sweep": Sweep,
    "contest": Contest,
}


def _cell(table: Answer, cells: str, first: str, second: str) -> float:
    if not {first, second} <= set(tokens := table["tokens"]):
        raise NotYet
    return float(table[cells][tokens.index(first)][tokens.index(second)])


def _known(value: float | None) -> float:
    return _missing() if value is None else value


def _missing() -> Any:
    raise NotYet
