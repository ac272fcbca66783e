"""Takes a run from slice to slice to its final score, at its pace, and keeps it saved."""

import logging
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from model.errors import InputError
from model.run import Progress, Score, State
from webapp.errors import DiskFull
from webapp.scheduler.planner import Planner, count_weights
from webapp.scheduler.pool import Lane, Pool, Task
from webapp.scheduler.run import Run
from webapp.scheduler.viewer import Viewer

SAVE_SECONDS = 2.0  # the most training that a crash can cost; it is redone with the same result
FIRST_SLICE = 0.02  # seconds: the first point should not wait for a whole slice
SLICES = (0.04, 0.15)  # the shortest and longest, in seconds
ROUND = 0.5  # seconds in which everyone should have had a turn
FRAME = 0.08  # seconds between a paced run's slices
SCORE_PART = 4_000_000_000  # tokens × weights of final scoring in one job: about 0.15 s
TOKEN_COST = 20_000  # in weights, that a token costs even in the smallest model

log = logging.getLogger(__name__)


class Coach:
    def __init__(self, pool: Pool, planner: Planner, viewer: Viewer) -> None:
        self.pool, self.planner, self.viewer = pool, planner, viewer
        self.active: set[Run] = set()
        self._dirty: set[Run] = set()
        self._wake = threading.Event()
        self._closing = False
        self._saver = threading.Thread(target=self._keep_saving, daemon=True)
        self._saver.start()

    def go(self, run: Run) -> None:
        """Train on from where the run stands. Hold `run.changed`."""
        self.stop(run)
        self.active.add(run)
        run.due = time.monotonic()
        self._next(run)

    def stop(self, run: Run) -> None:
        """Forget the slice under way. Nothing is lost: it comes out the same when redone."""
        turn, run.turn = run.turn, None
        self.active.discard(run)
        if turn:
            turn.cancel()

    def one_step(self, run: Run) -> None:
        """Take a single step of a paused run. Hold `run.changed`."""
        self._train(run, run.record.step + 1, math.inf, lane="now")

    def people(self) -> int:
        return len({run.record.owner for run in list(self.active)})

    def seconds_left(self, run: Run) -> float | None:
        record = run.record
        if not record.active or self.pool.held:
            return None
        config = record.recipe.latest
        if record.step < 5:
            facts = record.dataset.facts
            work = self.planner.speed.run_seconds(config, facts, record.recipe.threads)
        else:
            work = record.seconds / record.step * (config.steps - record.step)
        mine = sum(other.record.owner == record.owner for other in list(self.active))
        sharing = max(1, mine * self.people() / min(self.pool.cores, len(self.pool.workers)))
        return max(work * sharing, record.pace * (1 - _share_of_time(run, record.step)))

    def close(self) -> None:
        self._closing = True
        for run in list(self.active):
            with run.changed:
                self.stop(run)
                self._dirty.add(run)
        self._wake.set()
        self._saver.join()

    def _next(self, run: Run) -> None:
        record = run.record
        steps = record.recipe.latest.steps
        if record.step >= steps:
            self._score(run, 0, 0.0, 0)
            return
        until = steps
        if record.pace:
            share = _share_of_time(run, record.step) + FRAME / record.pace
            until = min(steps, max(record.step + 1, round(steps * share ** _haste(run))))
        seconds = min(max(ROUND * len(self.pool.workers) / self.people(), SLICES[0]), SLICES[1])
        seconds = min(seconds, max(SLICES[0], record.seconds))  # a class may be starting too
        # Sending the state there and back costs about 3 ms a megabyte, which must not dominate.
        alone = min(1, record.state_size / 10e6) if self.people() == 1 else 0
        seconds = max(seconds, alone, record.state_size / 20e6)
        self._train(run, until, FIRST_SLICE if record.head is None else seconds, not_before=run.due)

    def _train(
        self, run: Run, until: int, seconds: float, lane: Lane = "train", not_before: float = 0
    ) -> None:
        record = run.record
        args = self.viewer.dataset(run), record.recipe, run.state(), until, seconds
        task = Task(record.owner, "training:train", args, lane, record.recipe.threads, not_before)
        task.first = record.head is None
        self._submit(run, task, self._trained)

    def _trained(self, run: Run, result: tuple[Progress, State]) -> None:
        record, before = run.record, run.record.step
        run.absorb(*result, self.planner.limits.checkpoint_megabytes * 1_000_000)
        if record.state != "diverged" and record.step >= record.recipe.latest.steps:
            record.state = "training"  # a single step can be the last one
            self.active.add(run)
        if record.active:
            record.state = "training"
            taken = record.pace * (_share_of_time(run, record.step) - _share_of_time(run, before))
            run.due = max(run.due + taken, time.monotonic() - FRAME)
            self._next(run)

    def _score(self, run: Run, part: int, total: float, tokens: int) -> None:
        """Score the whole held-out part, in pieces, so that a large one holds nobody up."""
        record = run.record
        config, facts = record.recipe.latest, record.dataset.facts
        # From sizes, not from timings: how the sum is cut decides the loss's last digits.
        weights = count_weights(config, facts) if record.recipe.kind == "gpt" else 0
        parts = 1 + facts.val_tokens * (weights + TOKEN_COST) // SCORE_PART
        subject = self.viewer.model(run)[1], self.viewer.dataset(run)

        def scored(run: Run, result: tuple[float, int]) -> None:
            self._score(run, part + 1, total + result[0], tokens + result[1])

        def assessed(run: Run, result: tuple[float | None, float]) -> None:
            record.val_loss, (record.accuracy, record.copied) = total / tokens, result
            final = Score(
                step=record.step,
                loss=total / tokens,
                accuracy=record.accuracy,
                seconds=record.seconds,
            )
            run.curve.scores = [s for s in run.curve.scores if s.step < record.step] + [final]
            record.state = "finished"

        if part < parts:
            task = Task(
                record.owner,
                "training:score_part",
                (*subject, part, parts),
                "train",
                record.recipe.threads,
            )
            self._submit(run, task, scored)
        else:
            self._submit(run, Task(record.owner, "training:assess", subject, "train"), assessed)

    def _submit(self, run: Run, task: Task, then: Callable[[Run, Any], None]) -> None:
        run.turn = task.future
        task.future.add_done_callback(partial(self._done, run, then))
        self.pool.submit(task)

    def _done(self, run: Run, then: Callable[[Run, Any], None], future: Future[Any]) -> None:
        with run.changed:
            if future is not run.turn or future.cancelled():
                return
            run.turn = None
            try:
                then(run, future.result())
            except Exception as error:
                if not isinstance(error, InputError):
                    log.exception("Run %s failed", run.record.id)
                run.record.state, run.record.message = "failed", f"This run failed. {error}"
            self._dirty.add(run)
            if not run.record.active:
                self.active.discard(run)
                self._wake.set()
            self.viewer.refresh(run)
            run.announce()

    def _keep_saving(self) -> None:
        while True:
            self._wake.wait(SAVE_SECONDS)
            self._wake.clear()
            closing, now = self._closing, time.monotonic()
            for run in sorted(self._dirty.copy(), key=lambda run: run.record.active):
                if run.record.active and not closing and now < run.next_save:
                    continue
                self._dirty.discard(run)
                run.next_save = now + SAVE_SECONDS * max(0.9, run.record.state_size / 10e6)
                self._save(run)
            if closing:
                return

    def _save(self, run: Run) -> None:
        try:
            run.save()
        except Exception as error:  # if this thread ended, nobody's runs would be saved again
            if not isinstance(error, DiskFull):
                log.warning("Run %s could not be saved: %r", run.record.id, error)
            self._dirty.add(run)  # it stays in memory until there is room
            with run.changed:
                if run.record.active:
                    self.stop(run)
                    run.record.state, run.record.message = "paused", f"Paused. {error}"
                    run.announce()


def _haste(run: Run) -> float:
    """A bigram learns nearly everything in its first steps, so its pace lingers on them."""
    return 3 if run.record.recipe.kind == "bigram" else 1


def _share_of_time(run: Run, step: int) -> float:
    return float((step / run.record.recipe.latest.steps) ** (1 / _haste(run)))
