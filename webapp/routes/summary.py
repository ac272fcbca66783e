"""A run as the API shows it."""

from contextlib import suppress
from functools import lru_cache

from pydantic import ValidationError

from model.config import Kind, RunConfig
from model.dataset import Facts
from model.errors import InputError
from model.presets import PRESETS, resolve
from model.texts import TEXTS
from model.verdict import blew_up, judge
from webapp.contest import loss_per_character
from webapp.routes.kit import Answer, classroom, me, playground
from webapp.scheduler.planner import count_weights
from webapp.scheduler.run import Run
from webapp.store.records import RunRecord


def summarise(record: RunRecord) -> Answer:
    recipe, dataset = record.recipe, record.dataset
    hidden = {"owner", "dataset", "recipe", "head", "checkpoints", "state_size", "reserved"}
    return record.model_dump(exclude=hidden) | {
        "kind": recipe.kind,
        "config": recipe.latest,
        "first_config": recipe.config if recipe.changes else None,
        "changes": recipe.changes,
        "differs": _differs(recipe.kind, recipe.latest, dataset.facts, record.corpus),
        "precision": recipe.precision,
        "threads": recipe.threads,
        "weights": count_weights(recipe.config, dataset.facts),
        "weights_step": record.head or 0,
        "checkpoints": sorted(record.kept_steps),
        "val_loss_per_char": loss_per_character(record),
        "sees_future": recipe.sees_future,
        "text_digest": dataset.digest,
        "facts": dataset.facts,
        "baselines": dataset.baselines,
    }


def describe(run: Run) -> Answer:
    """The summary, with what only an open run knows."""
    with run.changed:
        record, curve = run.record, run.curve
        verdict = judge(
            record.recipe,
            record.dataset.baselines,
            curve.losses,
            curve.scores,
            record.copied,
            record.dataset.facts,
        )
        if record.state == "diverged":
            verdict = blew_up(record.recipe, record.step)
        return summarise(record) | {
            "verdict": None if record.state == "failed" else verdict,
            "scored_step": curve.scores[-1].step if curve.scores else None,
            "seconds_left": playground.coach.seconds_left(run),
            "people_training": playground.coach.people(),
            "student": None if record.owner == me.id else classroom.roster.name(record.owner),
            "held": playground.pool.held and record.active,
        }


@lru_cache(maxsize=1024)
def _differs(kind: Kind, config: RunConfig, facts: Facts, corpus: str) -> Answer | None:
    """The shortest way to a config from its text's default: perhaps a preset, then settings."""
    tuned = TEXTS[corpus].tuned if corpus in TEXTS else None
    ways = []
    for preset in (None, *PRESETS):
        with suppress(InputError, ValidationError):  # no such preset for this model, or no text
            base = vars(resolve(kind, facts, preset, {}, tuned))
            settings = [key for key, value in vars(config).items() if value != base[key]]
            ways.append((len(settings) + bool(preset), {"preset": preset, "settings": settings}))
    return min(ways, key=lambda way: way[0])[1] if ways else None
