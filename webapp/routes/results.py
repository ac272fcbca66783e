"""A class's results, for the teacher's records."""

from flask import Response

from model.config import TrainConfig
from webapp import contest
from webapp.routes.kit import TEACHERS, Routes, classroom, me, playground
from webapp.routes.spreadsheet import csv_download
from webapp.scheduler.planner import count_weights
from webapp.standings import Standings
from webapp.store.records import RunRecord

routes = Routes("results", __name__, url_prefix=TEACHERS)

COLUMNS = (
    *("student", "rank", "run", "text", "kind", "state", "step"),
    *("held_out_loss", "held_out_loss_per_character", "weights", "characters_read"),
    *("why_it_does_not_count", *TrainConfig.model_fields),
)


@routes.get("/results.csv")
def results() -> Response:
    """A row for each run, again for each time it was trained longer, and for an idle student."""
    students, standings = classroom.roster.students(), Standings(playground, me)
    runs = {student.id: playground.runs.records(student.id) for student in students}
    best = standings.among(run for own in runs.values() for run in own)
    ranks = {(run.id, run.step, run.state): rank for rank, run in best}
    rows: list[dict[str, object]] = []
    for student in students:
        own = [
            _cells(run)
            | {"rank": ranks.get((run.id, run.step, run.state))}
            | {"why_it_does_not_count": standings.why_not(run)}
            for record in runs[student.id]
            for run in record.results()
        ]
        rows += [{"student": student.name} | cells for cells in own or [{}]]
    return csv_download("class results", [COLUMNS, *([*map(row.get, COLUMNS)] for row in rows)])


def _cells(run: RunRecord) -> dict[str, object]:
    return run.recipe.latest.model_dump() | {
        "run": run.name,
        "text": run.corpus_name,
        "kind": run.recipe.kind,
        "state": run.state,
        "step": run.step,
        "held_out_loss": run.val_loss,
        "held_out_loss_per_character": contest.loss_per_character(run),
        "weights": count_weights(run.recipe.config, run.dataset.facts),
        "characters_read": contest.characters_read(run) or None,
    }
