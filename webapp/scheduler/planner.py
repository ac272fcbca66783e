"""From a request to a recipe that this machine can run, with its cost. Limits are checked here."""

from dataclasses import dataclass
from typing import Any, cast

from pydantic import Field

from model import size
from model.config import Kind, RunConfig, TokenizerConfig, TrainConfig
from model.dataset import Facts
from model.errors import InputError
from model.hardware import Speed, precision_for, rows_per_pass, threads_for
from model.presets import Values, resolve
from model.run import Recipe
from model.setting import Settings
from model.texts import TEXTS
from webapp import machine
from webapp.errors import Conflict
from webapp.scheduler.library import Library
from webapp.scheduler.pool import Pool, Task
from webapp.settings import Limits
from webapp.store.records import DatasetRecord, Person, TextRecord

BIGRAM_VOCABULARY = 1000  # its W is this, squared


class Order(Settings):
    """A run, as it is asked for."""

    corpus: str = Field("names", max_length=100, description="A text's id.")
    kind: Kind = "gpt"
    preset: str | None = Field(None, max_length=100, description="Overrides the text's default.")
    config: dict[str, Any] = Field({}, description="Flat settings, which override the preset.")


@dataclass
class Plan:
    text: TextRecord
    dataset: DatasetRecord
    recipe: Recipe
    seconds: float
    notes: list[str]


def count_weights(config: RunConfig, facts: Facts) -> int:
    if isinstance(config, TrainConfig):
        return size.count_weights(config.for_vocabulary(facts.vocab_size, facts.boundary))
    return facts.vocab_size**2


class Planner:
    def __init__(
        self,
        library: Library,
        pool: Pool,
        limits: Limits,
        device: str,
        shared: bool,
        float32: bool = False,
    ) -> None:
        self.library, self.limits, self.device = library, limits, device
        self.cores = 1 if shared else pool.cores  # that one run may take
        self._here = "this class" if shared else "this machine"
        self.measured = pool.submit(Task("", "training:measure_machine", (device, float32), "bulk"))

    @property
    def speed(self) -> Speed:
        speed: Speed = self.measured.result()
        return speed

    def plan(self, person: Person, order: Order, alone: bool) -> Plan:
        text = self.library.get(person, order.corpus)
        dataset = self.library.dataset(person, text, TokenizerConfig.among(order.config))
        facts = dataset.facts
        tuned = TEXTS[text.id].tuned if text.id in TEXTS else None
        if order.kind == "gpt":
            tuned = self._within_limits(tuned or {}, facts)
        config = resolve(order.kind, facts, order.preset, order.config, tuned)
        recipe = self._recipe(config, facts, alone)
        self.check(recipe, facts)
        seconds = self.speed.run_seconds(config, facts, recipe.threads)
        return Plan(text, dataset, recipe, seconds, _notes(config, order, facts))

    def _recipe(self, config: RunConfig, facts: Facts, alone: bool) -> Recipe:
        if not isinstance(config, TrainConfig):
            return Recipe(config=config)
        threads = threads_for(config, facts.vocab_size, self.cores) if alone else 1
        precision = precision_for(config, self.speed.precision)
        return Recipe(config=config, precision=precision, threads=threads, device=self.device)

    def _within_limits(self, tuned: Values, facts: Facts) -> Values:
        """A text's default, with its width or batch halved for as long as a limit refuses it."""
        config = cast(TrainConfig, resolve("gpt", facts, None, {}, tuned))
        try:
            self.check(self._recipe(config, facts, alone=False), facts)
        except InputError as error:
            name, unit = error.field or "", 2 * config.n_head if error.field == "n_embd" else 1
            if half := getattr(config, name) // (2 * unit) * unit:
                return self._within_limits(tuned | {name: half}, facts)
        return tuned

    def check(self, recipe: Recipe, facts: Facts) -> None:
        """Refuse a run that is too large, naming the setting to lower."""
        config, limits = recipe.latest, self.limits
        if not isinstance(config, TrainConfig):
            if facts.vocab_size > BIGRAM_VOCABULARY:
                raise InputError(
                    f"A neural bigram has a weight for every pair: {facts.vocab_size**2:,} for "
                    f"these {facts.vocab_size:,} tokens. The limit is {BIGRAM_VOCABULARY:,} "
                    "tokens. Use fewer, or a GPT, which needs no such table.",
                    "bpe_vocab" if config.tokenizer == "bpe" else "corpus",
                )
            return
        if (weights := count_weights(config, facts)) > limits.weights:
            raise InputError(
                f"That model is too large for {self._here}: {weights:,} weights, where the limit "
                f"is {limits.weights:,}. Lower the width or the layers.",
                "n_embd",
            )
        shape = config.for_vocabulary(facts.vocab_size, facts.boundary)
        rows = min(config.batch_size, rows_per_pass(config, recipe.device))
        numbers = size.activations_per_token(shape) * rows * config.block_size
        megabytes = 4 * (numbers + 4 * weights) / 1e6
        seconds = self.speed.step_seconds(config, facts.vocab_size, recipe.threads)
        for cost, limit, unit in (
            (megabytes, min(limits.step_megabytes, machine.memory() / 4e6), "MB"),
            (seconds, limits.step_seconds, "s"),
        ):
            if cost > limit:
                raise InputError(
                    f"One step is too large for {self._here}: about {cost:,.2f} {unit}, where the "
                    f"limit is {limit:,.2f} {unit}. Lower the batch or the context.",
                    "batch_size",
                )

    def check_room(self, person: Person, needed: int) -> None:
        """Refuse to store more than a person's share. Nothing is ever deleted to make room."""
        store, limit = self.library.store, self.limits.disk_megabytes
        if (used := store.usage(person.id)) + needed <= limit * 1e6:
            return
        sizes = [(t.size, f"the text “{t.name}”") for t in store.texts(person.id)]
        sizes += [(r.size, f"the run “{r.name}”") for r in store.runs(person.id)]
        largest = ", ".join(f"{what} ({n / 1e6:.1f} MB)" for n, what in sorted(sizes)[:-4:-1])
        advice = f"Delete something first. The largest: {largest}."
        raise Conflict(
            f"This needs {needed / 1e6:.1f} MB, and you have used {used / 1e6:.1f} of your "
            f"{limit} MB. {advice if sizes else 'Try something smaller.'}"
        )


def _notes(config: RunConfig, order: Order, facts: Facts) -> list[str]:
    if not isinstance(config, TrainConfig):
        return []
    notes = []
    if (
        config.block_size < order.config.get("block_size", 0)
        or config.block_size == facts.train_tokens
    ):
        notes.append(f"The context is {config.block_size}, the length of the training part.")
    if facts.longest_item > config.block_size:
        notes.append(
            f"The longest item has {facts.longest_item} tokens, more than the context. "
            "Such items are read in pieces; nothing is left out."
        )
    if config.tokenizer == "bpe" and facts.vocab_size != config.bpe_vocab:
        notes.append(f"This text gives {facts.vocab_size:,} tokens, not {config.bpe_vocab:,}.")
    if not config.causal:
        notes.append(
            "Without the causal mask the model sees the answers, so its loss means nothing."
        )
    return notes
