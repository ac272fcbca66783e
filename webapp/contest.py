"""Competing on held-out loss under a fixed budget: which runs count, and how they rank."""

from collections.abc import Iterable

import numpy as np

from model.config import TrainConfig
from model.setting import Settings, setting
from webapp.scheduler.planner import count_weights
from webapp.store.records import RunRecord, TextRecord


class Budget(Settings):
    """It counts weights and text, not seconds, so that a busy server changes nobody's place."""

    corpus: str = setting("names", "Text", "The text that everyone trains on.", max_length=100)
    weights: int = setting(250_000, "Weights", "The most that a model may have.", ge=1, le=10**9)
    characters: int = setting(
        1_000_000,
        "Characters read",
        "The most that training may read: steps × batch × context.",
        ge=1,
        le=10**12,
    )


def why_not(record: RunRecord, budget: Budget, text: TextRecord) -> str | None:
    """Why a run does not count, or None if it does. `text` is the budget's."""
    config = record.recipe.config
    if record.origin != "trained":
        return f"It was {record.origin}, not trained from the start here."
    if record.dataset.digest != text.digest:
        return f"It was trained on another text than “{text.name}”."
    if not isinstance(config, TrainConfig):
        return "Only GPTs compete."
    if not config.causal:
        return "Its causal mask is off, so it sees the answers."
    if (weights := count_weights(config, record.dataset.facts)) > budget.weights:
        return f"It has {weights:,} weights, and the budget is {budget.weights:,}."
    if (read := characters_read(record)) > budget.characters:
        return f"It reads {read:,} characters, and the budget is {budget.characters:,}."
    if record.state != "finished":
        return "Its loss blew up." if record.state == "diverged" else "It has not finished."
    return None


def characters_read(record: RunRecord) -> int:
    """By a GPT's whole run, whose batch may have changed on the way."""
    tokens = int(record.recipe.tokens_read(np.array(record.recipe.latest.steps)))
    return round(tokens * record.dataset.facts.chars_per_token)


def loss_per_character(record: RunRecord) -> float | None:
    """Unlike the loss per token, it compares runs whose tokens differ."""
    loss = record.val_loss
    return None if loss is None else loss / record.dataset.facts.chars_per_token


def standings(records: Iterable[RunRecord], budget: Budget, text: TextRecord) -> list[RunRecord]:
    """Each person's best result that counts, best first. Training longer loses no result."""
    results = (result for record in records for result in record.results())
    counting = [result for result in results if why_not(result, budget, text) is None]
    best: dict[str, RunRecord] = {}
    for record in sorted(counting, key=lambda record: (loss_per_character(record), record.created)):
        best.setdefault(record.owner, record)
    return list(best.values())


def places(losses: list[float | None]) -> list[int]:
    """The place of each of these sorted losses, from 1. Equal ones share a place."""
    first: dict[float | None, int] = {}
    return [first.setdefault(loss, place) for place, loss in enumerate(losses, 1)]
