"""The fair queue in front of the workers.

Each person has a clock that counts the computing done for them, and the person furthest behind
goes next. So a sweep or a huge model slows only its owner.
"""

import threading
import time
from collections import Counter
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Literal

from webapp.errors import Unavailable
from webapp.scheduler.workers import Worker

# "now": someone is waiting for it. "train": a slice of a run. "bulk": it may take seconds.
Lane = Literal["now", "train", "bulk"]

HEAD_START = 1.0  # seconds by which "now" goes ahead; a flood of requests uses it up


@dataclass(eq=False)
class Task:
    person: str
    job: str
    args: tuple[Any, ...] = ()
    lane: Lane = "now"
    threads: int = 1
    not_before: float = 0  # on the monotonic clock
    worker: int | None = None  # for a model too large to be kept by every worker
    first: bool = False  # a run's first slice, which goes ahead even of questions
    seconds: float = 0  # how long it took
    future: Future[Any] = field(default_factory=Future)

    @property
    def account(self) -> tuple[str, bool]:
        """Bulk work is counted apart, or one upload would hold up its owner's page for long."""
        return self.person, self.lane == "bulk"


class Pool:
    def __init__(self, cores: int) -> None:
        self.cores = cores
        self.workers: list[Worker] = []
        self._changed = threading.Condition()
        self._waiting: list[Task] = []
        self._running: list[Task] = []
        self._clocks: dict[tuple[str, bool], float] = {}
        self._now = 0.0  # the clock furthest behind: an idle person saves up no credit
        self._held = self._closed = False

    def add(self, worker: Worker) -> None:
        self.workers.append(worker)
        threading.Thread(target=self._serve, args=(len(self.workers) - 1,), daemon=True).start()

    def submit(self, task: Task) -> Future[Any]:
        with self._changed:
            if self._closed:
                raise Unavailable("The server is shutting down.")
            self._clocks[task.account] = max(self._clocks.get(task.account, 0), self._now)
            self._waiting.append(task)
            self._changed.notify_all()
        return task.future

    def call(self, person: str, job: str, *args: Any, **options: Any) -> Any:
        """Run a job and wait for its result."""
        return self.submit(Task(person, job, args, **options)).result()

    def load(self) -> float:
        """Jobs that are ready to run or running, per worker."""
        with self._changed:
            return len(self._due()) / len(self.workers)

    @property
    def held(self) -> bool:
        """Whether all training waits."""
        return self._held

    def hold(self, held: bool) -> None:
        with self._changed:
            self._held = held
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for task in self._waiting:
            task.future.cancel()
        for worker in self.workers:
            worker.close()

    def _serve(self, index: int) -> None:
        while task := self._take(index):
            began, result, error = time.monotonic(), None, None
            try:
                result = self.workers[index].run(task.job, task.args, task.threads)
            except Exception as raised:
                error = raised
            with self._changed:
                task.seconds = time.monotonic() - began
                self._clocks[task.account] += task.seconds * task.threads
                self._running.remove(task)
                self._changed.notify_all()
            if error:
                task.future.set_exception(error)
            else:
                task.future.set_result(result)
            del task, result, error  # or an idle worker would keep its last run in memory

    def _take(self, index: int) -> Task | None:
        with self._changed:
            while not self._closed:
                self._waiting = [task for task in self._waiting if not task.future.cancelled()]
                now = time.monotonic()
                if task := self._choose(index, now):
                    self._waiting.remove(task)
                    if task.future.set_running_or_notify_cancel():
                        self._running.append(task)
                        behind = min(self._clocks[due.account] for due in self._due())
                        self._now = max(self._now, behind)
                        return task
                else:
                    later = [
                        task.not_before - now for task in self._waiting if task.not_before > now
                    ]
                    self._changed.wait(min(later, default=None))
        return None

    def _choose(self, index: int, now: float) -> Task | None:
        """Nobody gets a second worker for the same kind of work while others wait for a first."""
        training = sum(task.threads for task in self._running if task.lane == "train")
        bulk = sum(task.lane == "bulk" for task in self._running)
        may_train = not self._held
        busy = Counter((task.person, task.lane) for task in self._running)
        for task in sorted(self._waiting, key=lambda t: (busy[t.person, t.lane], self._place(t))):
            if task.not_before > now or task.worker not in (None, index):
                continue
            if task.lane == "train":
                # If the next in line needs more cores than are free, it keeps its place.
                may_train &= not training or training + task.threads <= self.cores
                if may_train:
                    return task
            elif task.lane == "now" or bulk < max(1, len(self.workers) - 1):
                return task
        return None

    def _place(self, task: Task) -> float:
        return self._clocks[task.account] - HEAD_START * (2 if task.first else task.lane == "now")

    def _due(self) -> list[Task]:
        now = time.monotonic()
        ready = [task for task in self._waiting if task.not_before <= now]
        return self._running + [task for task in ready if task.lane != "train" or not self._held]
