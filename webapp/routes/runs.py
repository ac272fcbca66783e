"""Runs: planning, starting, steering and deleting them."""

from typing import Annotated, Any

from pydantic import Field

from model.setting import Settings
from webapp.routes.kit import Answer, Name, Routes, me, playground, require_owner
from webapp.routes.summary import describe, summarise
from webapp.scheduler.planner import Order
from webapp.scheduler.run import Run

routes = Routes("runs", __name__, url_prefix="/api")

Pace = Annotated[
    float, Field(ge=0, le=3600, description="Seconds to spread the run over; 0 is full speed.")
]


class NewRun(Order):
    name: Name | None = None
    pace: Pace = 0
    paused: bool = Field(False, description="Wait at step 0.")


class RunChange(Settings):
    name: Name | None = None
    pace: Pace | None = None
    config: dict[str, Any] = Field({}, description="Settings that may change mid-run.")


@routes.post("/plan")
def plan_run(body: Order) -> Answer:
    """What a run would be, and cost, without starting it. For a while, its untrained model can
    be sampled and inspected under the `id` that comes back."""
    plan = playground.runs.plan(me, body)
    draft = describe(playground.runs.draft(me, plan))
    return draft | {"estimate": plan.seconds, "notes": plan.notes}


@routes.post("/runs")
def start_run(body: NewRun) -> tuple[Answer, int]:
    """Start a run."""
    plan = playground.runs.plan(me, body)
    state = "paused" if body.paused else "queued"
    return describe(playground.runs.start(me, plan, body.name, pace=body.pace, state=state)), 201


@routes.get("/runs")
def list_runs() -> Answer:
    """Your runs, oldest first."""
    return {"runs": [summarise(record) for record in playground.runs.records(me.id)]}


@routes.get("/runs/<run>")
def get_run(run: Run) -> Answer:
    """A run as it stands."""
    return describe(run)


@routes.get("/runs/<run>/curve")
def get_curve(run: Run) -> Answer:
    """A run with its curve: the training loss at every step, and its held-out scores."""
    with run.changed:
        return {"run": describe(run), "after": 0} | run.curve.model_dump()


@routes.patch("/runs/<run>")
def change_run(run: Run, body: RunChange) -> Answer:
    """Rename a run, or change its pace or live settings. More steps train a finished run longer."""
    require_owner(run.record.owner)
    playground.runs.change(run, body.name, body.pace, body.config)
    return describe(run)


@routes.post("/runs/<run>/pause")
def pause_run(run: Run) -> Answer:
    """Pause a run."""
    require_owner(run.record.owner)
    playground.runs.pause(run)
    return describe(run)


@routes.post("/runs/<run>/resume")
def resume_run(run: Run) -> Answer:
    """Resume a paused run."""
    require_owner(run.record.owner)
    playground.runs.resume(run)
    return describe(run)


@routes.post("/runs/<run>/step")
def step_run(run: Run) -> Answer:
    """Pause a run, and take exactly one step."""
    require_owner(run.record.owner)
    playground.runs.step(run)
    return describe(run)


@routes.delete("/runs/<run>")
def delete_run(run: Run) -> Answer:
    """Delete a run and its checkpoints."""
    require_owner(run.record.owner)
    playground.runs.delete(run)
    return {}
