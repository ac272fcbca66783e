"""Several runs' curves at once, by step, tokens and seconds: to draw, or as a table."""

from collections.abc import Iterator

import numpy as np
from flask import Response
from numpy.typing import ArrayLike
from pydantic import Field

from model.errors import InputError
from model.setting import Settings
from webapp.errors import NotFound
from webapp.routes.kit import Answer, Routes, me, playground
from webapp.routes.spreadsheet import MAX_ROWS, csv_download
from webapp.routes.summary import describe
from webapp.scheduler.run import Run

routes = Routes("curves", __name__, url_prefix="/api")

MAX_RUNS = 50
COLUMNS = "run,text,step,tokens,seconds,training loss,held-out loss,accuracy"


class Chosen(Settings):
    runs: str = Field(max_length=2000, description=f"Up to {MAX_RUNS} ids, with commas between.")

    def ids(self) -> list[str]:
        ids = list(dict.fromkeys(self.runs.split(",")))
        if len(ids) > MAX_RUNS:
            raise InputError(f"That is {len(ids)} runs, and the limit is {MAX_RUNS}.", "runs")
        return ids


class Thinned(Chosen):
    points: int = Field(
        300, ge=2, le=2000, description="A longer run's training losses are averaged down to this."
    )


@routes.get("/curves")
def get_curves(query: Thinned) -> Answer:
    """Runs with their `training` and `held_out` curves. Ids that name no run are `missing`."""
    curves, missing = [], []
    for id in query.ids():
        try:
            curves.append(_curves(playground.runs.get(me, id), query.points))
        except NotFound:
            missing.append(id)
    return {"curves": curves, "missing": missing}


@routes.get("/curves.csv")
def curves_csv(query: Chosen) -> Response:
    """Runs' curves as a table, with a row for every step."""
    runs = [playground.runs.get(me, id) for id in query.ids()]
    if (rows := sum(run.record.step for run in runs)) > MAX_ROWS:
        raise InputError(
            f"That is {rows:,} rows, and the limit is {MAX_ROWS:,}. Choose fewer runs.", "runs"
        )
    name = f"{runs[0].record.name} curve" if len(runs) == 1 else "curves"
    return csv_download(name, [COLUMNS.split(","), *(row for run in runs for row in _rows(run))])


def _curves(run: Run, points: int) -> Answer:
    with run.changed:
        losses, scores = np.array(run.curve.losses), run.curve.scores
        stride = 1 + (run.record.recipe.latest.steps - 1) // points  # steady while the run grows
        starts = np.arange(0, len(losses), stride)
        ends = np.minimum(starts + stride, len(losses))
        means = np.add.reduceat(losses, starts) / (ends - starts)
        return {
            "run": describe(run),
            "training": _axes(run, ends) | {"loss": means.round(4).tolist()},
            "held_out": _axes(run, [s.step for s in scores]) | {"loss": [s.loss for s in scores]},
        }


def _rows(run: Run) -> Iterator[tuple[object, ...]]:
    with run.changed:
        names = run.record.name, run.record.corpus_name
        losses, scores = dict(enumerate(run.curve.losses, 1)), {s.step: s for s in run.curve.scores}
        axes = _axes(run, sorted(losses.keys() | scores.keys()))
    for step, tokens, seconds in zip(*axes.values(), strict=True):
        held_out = (score.loss, score.accuracy) if (score := scores.get(step)) else (None, None)
        yield *names, step, tokens, seconds, losses.get(step), *held_out


def _axes(run: Run, steps: ArrayLike) -> Answer:
    """Steps, with the tokens read and the seconds computed by then. Hold `run.changed`."""
    at, record = np.asarray(steps, dtype=np.int64), run.record
    recipe, whole = record.recipe, record.dataset.facts.train_tokens  # a bigram's step reads it all
    timed = {0: 0.0, record.step: record.seconds} | {s.step: s.seconds for s in run.curve.scores}
    known, seconds = zip(*sorted(timed.items()), strict=True)
    return {
        "step": at.tolist(),
        "tokens": (recipe.tokens_read(at) if recipe.kind == "gpt" else at * whole).tolist(),
        "seconds": np.interp(at, known, seconds).round(4).tolist(),
    }
