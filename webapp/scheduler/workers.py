"""Where jobs run: each worker is an executor that takes one job at a time."""

import multiprocessing
import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any

from model.hardware import WORKER_ENVIRONMENT
from webapp import jobs
from webapp.errors import Unavailable

ATTEMPTS = 3  # workers that one job may kill before it is given up


@dataclass(frozen=True)
class Supply:
    """A job's argument that workers keep. `args` is called only for a worker that lacks it."""

    key: str
    job: str
    args: Callable[[], tuple[Any, ...]]


def _pack(args: tuple[Any, ...], wanted: set[str]) -> tuple[Any, ...]:
    return tuple(
        jobs.Kept(arg.key, arg.job, _pack(arg.args(), wanted) if arg.key in wanted else None)
        if isinstance(arg, Supply)
        else arg
        for arg in args
    )


class WorkerDied(Unavailable):
    def __init__(self) -> None:
        super().__init__(
            "Its worker stopped each time that it tried. It may have run out of memory."
        )


class Worker(ABC):
    def run(self, job: str, args: tuple[Any, ...], threads: int) -> Any:
        wanted: set[str] = set()
        while True:
            try:
                return self._execute(job, _pack(args, wanted), threads)
            except jobs.Missing as missing:
                wanted.add(missing.args[0])

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _execute(self, job: str, args: tuple[Any, ...], threads: int) -> Any: ...


class LocalWorker(Worker):
    """One process. It has a pool to itself, because a dead process breaks its whole pool."""

    def __init__(self) -> None:
        self._closed = False
        self._start()

    def close(self) -> None:
        self._closed = True
        for process in list((self._executor._processes or {}).values()):
            process.kill()  # a job's result is of no use now, and it may be long in coming
        self._executor.shutdown(cancel_futures=True)

    def _execute(self, job: str, args: tuple[Any, ...], threads: int) -> Any:
        for _ in range(ATTEMPTS):
            try:
                return self._executor.submit(jobs.execute, job, args, threads).result()
            except BrokenExecutor:
                if self._closed:
                    raise Unavailable("The server is shutting down.") from None
                self._start()
        raise WorkerDied

    def _start(self) -> None:
        for name, value in WORKER_ENVIRONMENT.items():
            os.environ.setdefault(name, value)
        spawn = multiprocessing.get_context("spawn")  # a fork of threaded torch hangs
        self._executor = ProcessPoolExecutor(1, spawn, jobs.start_worker)
        self._executor.submit(jobs.execute, "training:warm_up", (), 1)
