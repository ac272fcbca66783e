"""What the teacher sees of each student, read afresh every second."""

from typing import Any

from model.run import Score
from webapp.classroom.room import Classroom
from webapp.store.records import RunRecord


def students(room: Classroom) -> list[dict[str, Any]]:
    """Each student, with the run that they are training, or else their latest."""
    current = {record.owner: (record, scores) for record, scores in room.store.latest_runs()}
    for run in sorted(room.runs.coach.active.copy(), key=lambda run: run.record.created):
        current[run.record.owner] = run.record, list(run.curve.scores)
    counts = room.store.run_counts()
    return [
        {
            "id": student.id,
            "name": student.name,
            "here": room.roster.is_here(student),
            "runs": counts.get(student.id, 0),
            "run": _brief(*current[student.id]) if student.id in current else None,
        }
        for student in room.roster.students()
    ]


def _brief(record: RunRecord, scores: list[Score]) -> dict[str, Any]:
    """Losses are per character, so that all runs on one text can share a chart."""
    dataset, shown = record.dataset, {"id", "name", "state", "step", "corpus", "corpus_name"}
    characters = dataset.facts.chars_per_token
    return record.model_dump(include=shown) | {
        "kind": record.recipe.kind,
        "steps": record.recipe.latest.steps,
        "text_digest": dataset.digest,
        "sees_future": record.recipe.sees_future,
        "baselines": dataset.baselines if characters == 1 else None,
        "curve": [(score.step, round(score.loss / characters, 4)) for score in scores],
    }
