"""A run's Server-Sent Events."""

import threading
from collections.abc import Generator, Iterator
from contextlib import closing

from flask import Response, current_app, request, stream_with_context
from pydantic import Field

from model.setting import Settings
from webapp.routes.kit import Routes, me, playground
from webapp.routes.summary import describe
from webapp.scheduler.run import Run

routes = Routes("events", __name__, url_prefix="/api")

HEARTBEAT = 5  # seconds; only a write shows that a client has gone
ENDED = ("finished", "diverged", "failed")


class Resume(Settings):
    after: int = Field(
        0, ge=0, description="The last step that you have. Last-Event-ID overrides it."
    )


@routes.get("/runs/<run>/events")
def events(run: Run, query: Resume) -> Response:
    """A stream of `progress` (the run, and its curve since step `after`), `view` and `end`."""
    after = max(0, request.headers.get("Last-Event-ID", query.after, type=int))
    response = Response(stream_with_context(_counted(run, after)), mimetype="text/event-stream")
    response.headers["X-Accel-Buffering"] = "no"  # or nginx holds events back
    return response


def _counted(run: Run, after: int) -> Iterator[str]:
    """The stream, for as long as it is one of its reader's newest."""
    ousted = threading.Event()
    with (
        playground.allowance(me).stream(playground.planner.limits, ousted.set),
        closing(_stream(run, after)) as stream,
    ):
        for text in stream:
            yield text
            if ousted.is_set():
                yield "retry: 5000\n\n"
                return


def _stream(run: Run, after: int) -> Generator[str, None, None]:
    """Each round sends how things stand now, so a slow client gets fewer events, not a backlog."""
    version, view = -1, None
    with run.changed:
        run.watchers += 1
        playground.viewer.refresh(run)
    try:
        yield "retry: 500\n\n"
        while not playground.closed:
            with run.changed:
                if run.version == version:
                    run.changed.wait(HEARTBEAT)
                if playground.closed:
                    return
                text = ": still here\n\n"
                if run.version != version:
                    text = _progress(run, min(after, run.record.step))
                    version, after = run.version, run.record.step
                if run.view is not view:
                    text += _event("view", view := run.view)
                over = run.deleted or (run.record.state in ENDED and not run.viewing)
            yield text + (_event("end", {}) if over else "")
            if over:
                return
    finally:
        with run.changed:
            run.watchers -= 1


def _progress(run: Run, after: int) -> str:
    """The score at step `after` is sent again, since the final score replaces an estimate."""
    scores = [score for score in run.curve.scores if score.step >= after]
    body = {
        "run": describe(run),
        "after": after,
        "losses": run.curve.losses[after:],
        "scores": scores,
    }
    return f"id: {run.record.step}\n" + _event("progress", body)


def _event(name: str, body: object) -> str:
    return f"event: {name}\ndata: {current_app.json.dumps(body)}\n\n"
