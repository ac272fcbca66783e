"""A run as plain values: what to do, where it stands, and what it has measured. No torch."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, model_validator

from model.config import CONFIGS, Kind, RunConfig, TrainConfig
from model.errors import InputError
from model.setting import Settings

Precision = Literal["float32", "bfloat16"]


class Change(Settings):
    """Settings that took new values once `step` steps were done."""

    step: int
    settings: dict[str, int | float]


class Recipe(Settings):
    """All that decides a run's curve on a given text and machine."""

    config: RunConfig  # as it was at step 0
    kind: Kind = "gpt"
    changes: list[Change] = []
    precision: Precision = "float32"
    threads: int = 1
    device: str = "cpu"

    @model_validator(mode="before")
    @classmethod
    def _config_matches_kind(cls, fields: Any) -> Any:
        if isinstance(config := fields.get("config"), dict):
            config = CONFIGS[fields.get("kind", "gpt")].model_validate(config)
        return fields | {"config": config, "kind": _kind_of(config)}

    def at(self, step: int) -> RunConfig:
        """The settings in force for the step that follows `step` steps."""
        changed = {k: v for c in self.changes if c.step <= step for k, v in c.settings.items()}
        return self.config.model_copy(update=changed) if changed else self.config

    @property
    def latest(self) -> RunConfig:
        return self.at(self.changes[-1].step) if self.changes else self.config

    @property
    def sees_future(self) -> bool:
        return not getattr(self.config, "causal", True)

    def tokens_read(self, steps: NDArray[np.int64]) -> NDArray[np.int64]:
        """By a GPT, once it has taken each of these numbers of steps. Its batch may change."""
        total, before = np.zeros_like(steps), 0
        for since in (0, *(change.step for change in self.changes)):
            if isinstance(config := self.at(since), TrainConfig):
                size = config.batch_size * config.block_size
                total += (size - before) * np.maximum(0, steps - since)
                before = size
        return total

    def changed(self, step: int, settings: dict[str, Any]) -> Self:
        """This recipe up to `step`, and from there on with these settings."""
        before = self.at(step)
        after = type(before).model_validate(before.model_dump() | settings)
        new = {key: getattr(after, key) for key in settings}
        new = {key: value for key, value in new.items() if value != getattr(before, key)}
        for key in new:
            declared = type(before).model_fields[key]
            if not (isinstance(extra := declared.json_schema_extra, dict) and extra["live"]):
                raise InputError(f"{declared.title} cannot change mid-run. Start a new run.", key)
        if after.steps <= step:
            raise InputError(f"The run is at step {step}; ask for more steps than that.", "steps")
        changes = [change for change in self.changes if change.step <= step]
        if new and changes and changes[-1].step == step:  # or a paused run's list would never end
            new = changes.pop().settings | new
        changes += [Change(step=step, settings=new)] if new else []
        return self.model_copy(update={"changes": changes})


def _kind_of(config: object) -> Kind:
    return "bigram" if isinstance(config, CONFIGS["bigram"]) else "gpt"


@dataclass(frozen=True)
class State:
    """Where a run stands, as two safetensors files.

    Batches and dropout follow from the seed and the step, so nothing else needs keeping.
    """

    step: int
    weights: bytes
    optimizer: bytes

    @property
    def size(self) -> int:
        return len(self.weights) + len(self.optimizer)


class Score(BaseModel):
    """How a model does on held-out text."""

    step: int
    loss: float
    accuracy: float | None = None  # a task's share of exactly right answers
    seconds: float = 0  # of computing, since the run began


@dataclass
class Progress:
    """What some steps of training produced."""

    losses: list[float] = field(default_factory=list)  # of each step's batch
    scores: list[Score] = field(default_factory=list)
    checkpoints: list[State] = field(default_factory=list)
    seconds: float = 0
    diverged: bool = False
