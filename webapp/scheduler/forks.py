"""Forks: a new run that goes on from another's checkpoint, with other settings."""

from typing import Any

from webapp.scheduler.run import Run
from webapp.scheduler.runs import Runs
from webapp.store.records import Curve, Parent, Person, RunRecord


def fork(
    runs: Runs, person: Person, parent: Run, step: int | None, config: dict[str, Any], **fields: Any
) -> Run:
    """The fork has its own copy of the checkpoint and of the curve so far: it needs no parent."""
    with parent.changed:
        parent.require_own_training()
        before = parent.record.model_copy()
        step, state = parent.step_of(step), parent.state(step)
        curve = Curve(
            losses=parent.curve.losses[:step],
            scores=[score.model_copy() for score in parent.curve.scores if score.step <= step],
        )
    recipe = before.recipe.changed(step, config)
    runs.planner.check(recipe, before.dataset.facts)
    score = curve.scores[-1] if curve.scores else None
    record = RunRecord(
        owner=person.id,
        name=fields.pop("name", None) or runs.next_name(person, recipe),
        corpus=before.corpus,
        corpus_name=before.corpus_name,
        dataset=before.dataset,
        recipe=recipe,
        origin="forked",
        parent=Parent(id=before.id, name=before.name, step=step),
        step=step,
        seconds=score.seconds if score and score.step == step else before.seconds,
        checkpoints=[step] if state else [],
        val_loss=score.loss if score else None,
        accuracy=score.accuracy if score else None,
        **fields,
    )
    return runs.add(person, record, curve, state)
