"""Starting runs from other runs' settings: sweeps and forks."""

from typing import Any

from pydantic import Field

from model.setting import Settings
from webapp.questions import Index
from webapp.routes.kit import Answer, Name, Routes, me, playground, require_owner
from webapp.routes.runs import Pace
from webapp.routes.summary import describe, summarise
from webapp.scheduler import forks, sweeps
from webapp.scheduler.run import Run
from webapp.store.records import RunRecord

routes = Routes("sweeps", __name__, url_prefix="/api")


class NewSweep(sweeps.SweepOrder):
    pace: Pace = 0


class Fork(Settings):
    step: Index | None = Field(None, description="A checkpoint's step. By default, the latest.")
    config: dict[str, Any] = Field({}, description="Settings that may change mid-run.")
    name: Name | None = None
    pace: Pace = 0


@routes.post("/sweeps")
def start_sweep(body: NewSweep) -> tuple[Answer, int]:
    """Start one run for each value of a setting. If any of them is refused, none starts."""
    runs = sweeps.start_sweep(playground.runs, me, body, body.pace)
    return _sweep([run.record for run in runs]), 201


@routes.get("/sweeps/<id>")
def get_sweep(id: str) -> Answer:
    """One of your sweeps, with its runs as they stand."""
    return _sweep(playground.runs.of_sweep(me.id, id))


@routes.post("/runs/<run>/fork")
def fork_run(run: Run, body: Fork) -> tuple[Answer, int]:
    """Start a new run from one of this run's checkpoints, with changed training settings."""
    require_owner(run.record.owner)
    options = {"name": body.name, "pace": body.pace}
    return describe(forks.fork(playground.runs, me, run, body.step, body.config, **options)), 201


def _sweep(records: list[RunRecord]) -> Answer:
    swept = [record.swept for record in records if record.swept]
    return {
        "id": records[0].sweep,
        "setting": swept[0].setting,
        "values": [one.value for one in swept],
        "runs": [summarise(record) for record in records],
    }
