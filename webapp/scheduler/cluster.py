"""Workers on other machines, through Dask. A job brings all that it needs, so no disk is shared."""

import logging
import threading
from concurrent.futures import CancelledError
from typing import Any

from distributed import Client, KilledWorker
from distributed.client import ClosedClientError
from distributed.comm import CommClosedError

from webapp import jobs
from webapp.errors import Unavailable
from webapp.scheduler.pool import Pool
from webapp.scheduler.workers import Worker, WorkerDied

LOOK_SECONDS = 1.0  # between looks at which workers there are
CONNECT_SECONDS = 5

log = logging.getLogger(__name__)


class Cluster:
    """Gives a pool one worker for each of the cluster's, as they come and go.

    The scheduler may start after the server, or restart under it: jobs wait for it.
    """

    def __init__(self, address: str, pool: Pool) -> None:
        self._address, self._pool = address, pool
        self._changed = threading.Condition()
        self._client: Client | None = None
        self._names: list[str] = []
        self._closed = False
        pool.add(ClusterWorker(self, 0))
        threading.Thread(target=self._follow, daemon=True).start()

    def submit(self, place: int, *args: Any) -> Any:
        """A place prefers one Dask worker, which then has its texts at hand. If that one dies,
        Dask gives the job to another."""
        with self._changed:
            self._changed.wait_for(lambda: self._names or self._closed)
            if self._closed or self._client is None:
                raise Unavailable("The server is shutting down.")
            client, name = self._client, self._names[place % len(self._names)]
        return client.submit(
            jobs.attempt, *args, workers=[name], allow_other_workers=True, pure=False
        )

    def lose_touch(self) -> None:
        with self._changed:
            self._names = []

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _follow(self) -> None:
        while not self._closed:
            names = self._look()
            with self._changed:
                self._names = names
                while len(self._pool.workers) < len(names):
                    self._pool.add(ClusterWorker(self, len(self._pool.workers)))
                self._pool.cores = max(1, len(names))
                self._changed.notify_all()
                self._changed.wait(LOOK_SECONDS)

    def _look(self) -> list[str]:
        try:
            if self._client is None or self._client.status == "closed":
                self._client = Client(self._address, timeout=CONNECT_SECONDS, set_as_default=False)
            return sorted(self._client.nthreads())
        except Exception as error:  # Dask has no one class for a scheduler that is out of reach
            log.warning("Waiting for the Dask scheduler at %s: %s", self._address, error)
            return []


class ClusterWorker(Worker):
    def __init__(self, cluster: Cluster, place: int) -> None:
        self._cluster, self._place = cluster, place

    def close(self) -> None:
        self._cluster.close()

    def _execute(self, job: str, args: tuple[Any, ...], threads: int) -> Any:
        while True:
            try:
                result, error = self._cluster.submit(self._place, job, args, threads).result()
            except KilledWorker:  # Dask has already tried it on several
                raise WorkerDied from None
            except (CancelledError, CommClosedError, ClosedClientError):
                self._cluster.lose_touch()
            else:
                if error:
                    raise error
                return result
