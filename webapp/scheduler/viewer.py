"""Puts questions to a run's model, and keeps the live view of a watched run fresh."""

import time
from concurrent.futures import Future
from functools import partial
from typing import Any

from model.config import SampleConfig, TrainConfig
from model.errors import InputError
from webapp.jobs import PRETRAINED
from webapp.questions import Look, Watch
from webapp.scheduler import costs
from webapp.scheduler.library import Library
from webapp.scheduler.planner import Planner
from webapp.scheduler.pool import Pool, Task
from webapp.scheduler.run import Run
from webapp.scheduler.workers import Supply

VIEW_SECONDS = 0.25  # the least time between two live views
VIEW_SHARE = 0.05  # of a run's own computing that its live views may add at full speed
PRETRAINED_WORKER = 0  # a GPT-2 is too large for every worker to keep


def pretrained_model(repo: str) -> Supply:
    """A GPT-2 as a job's argument. Only its name travels."""
    return Supply(repo, PRETRAINED, lambda: (repo,))


class Viewer:
    def __init__(self, pool: Pool, library: Library, planner: Planner) -> None:
        self.pool, self.library, self.planner = pool, library, planner

    def dataset(self, run: Run) -> Supply:
        return self.library.supply(run.record.dataset)

    def model(self, run: Run, step: int | None = None) -> tuple[int, Supply]:
        """A step, by default the latest, and the run's model at that step as a job's argument."""
        record = run.record
        if record.origin == "pretrained":
            return run.step_of(step), pretrained_model(record.corpus)
        step, weights = run.weights(step)
        args = self.dataset(run), record.recipe
        return step, Supply(
            f"{record.id}@{step}", "training:open_model", lambda: (*args, weights())
        )

    def ask(
        self, person: str, run: Run, job: str, *args: Any, step: int | None = None
    ) -> dict[str, Any]:
        """The answer of `job(model, dataset, *args)`, with the step that it is about."""
        step, task = self._task(person, run, job, args, step)
        answer: dict[str, Any] = self.pool.submit(task).result()
        return answer | {"step": step}

    def look(self, person: str, run: Run, job: str, look: Look, *args: Any) -> dict[str, Any]:
        """Ask about a prompt, once its silenced parts and its cost have been checked."""
        config = run.record.recipe.config
        layers, heads = (
            (config.n_layer, config.n_head) if isinstance(config, TrainConfig) else (0, 0)
        )
        chosen = (getattr(look, "layer", 0), getattr(look, "head", 0))
        for layer, part in [*look.silence, *([chosen] if layers else [])]:
            if layer >= layers or (isinstance(part, int) and part >= heads):
                raise InputError(
                    f"There is no part {[layer, part]}: this model has {layers} layers of {heads} "
                    "heads, counted from 0.",
                    "silence" if (layer, part) in look.silence else "layer",
                )
        facts = run.record.dataset.facts
        tokens = min(len(look.prompt) / facts.chars_per_token, getattr(config, "block_size", 1))
        costs.check_reading(self.planner.limits, config, facts, 1, int(tokens), "prompt")
        return self.ask(person, run, job, look, *args, step=look.step)

    def sample(self, person: str, run: Run, look: Look) -> dict[str, Any]:
        self._check_sampling(run, look)
        return self.look(person, run, "looking:sample", look)

    def watch(self, person: str, run: Run, watch: Watch) -> dict[str, Any]:
        """Change what the live view shows, and return it. A bad prompt leaves it as it was."""
        self._check_sampling(run, watch)
        view = self.ask(person, run, "looking:live_view", watch)
        if person != run.record.owner:  # a teacher's look does not change a student's page
            return view
        with run.changed:
            run.watch, run.view = watch, view
            self.refresh(run)
        return view

    def refresh(self, run: Run) -> None:
        """Start on a new live view if one is wanted and affordable. Hold `run.changed`."""
        record = run.record
        stale = run.view is None or run.view["step"] != (record.head or 0)
        early = record.active and (record.head is None or time.monotonic() < run.next_view)
        if run.watchers and stale and not (run.viewing or early or run.deleted):
            try:
                self._check_sampling(run, run.watch)
            except InputError:  # even the default is too dear; asking for a view says so
                return
            step, task = self._task(record.owner, run, "looking:live_view", (run.watch,), None)
            run.viewing = True
            task.future.add_done_callback(partial(self._viewed, run, run.watch, step, task))
            self.pool.submit(task)

    def _viewed(self, run: Run, watch: Watch, step: int, task: Task, future: Future[Any]) -> None:
        with run.changed:
            run.viewing = False
            if not future.cancelled() and not future.exception():
                if watch is run.watch:
                    run.view = future.result() | {"step": step}
                spare = run.record.pace and self.pool.load() < 1
                rest = task.seconds * (2 if spare else max(1, self.pool.load()) / VIEW_SHARE)
                run.next_view = time.monotonic() + max(VIEW_SECONDS, rest)
                self.refresh(run)
            run.announce()

    def _task(
        self, person: str, run: Run, job: str, args: tuple[Any, ...], step: int | None
    ) -> tuple[int, Task]:
        step, model = self.model(run, step)
        task = Task(person, job, (model, self.dataset(run), *args))
        if run.record.origin == "pretrained":
            task.worker, task.threads = PRETRAINED_WORKER, self.planner.cores
        return step, task

    def _check_sampling(self, run: Run, asked: SampleConfig) -> None:
        record = run.record
        costs.check_sampling(self.planner.limits, record.recipe.config, record.dataset.facts, asked)
