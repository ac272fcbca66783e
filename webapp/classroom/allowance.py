"""What one person may ask of the web process: requests, uploads and streams."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from webapp.classroom import rate
from webapp.errors import TooMany
from webapp.settings import Limits

WINDOW = 10  # seconds over which requests are counted, so that a burst passes
BRAKE = 0.25  # seconds before a refusal, or a script that retries at once would cost just as much


class Allowance:
    def __init__(self, person: str) -> None:
        self._person = person
        self.uploading = threading.Lock()  # an upload is held in memory, so they take turns
        self._lock = threading.Lock()
        self._requests = 0
        self._streams: list[Callable[[], None]] = []

    @contextmanager
    def request(self, limits: Limits) -> Iterator[None]:
        if not rate.within(limits.request_rate * WINDOW, WINDOW, "requests", self._person):
            time.sleep(BRAKE)
            raise TooMany(
                f"That is over the limit of {limits.request_rate} requests a second. "
                f"Wait {WINDOW} seconds."
            )
        with self._lock:
            if self._requests >= limits.open_requests:
                raise TooMany(
                    f"You have {self._requests} requests waiting, which is the limit. "
                    "Let them finish first."
                )
            self._requests += 1
        try:
            yield
        finally:
            with self._lock:
                self._requests -= 1

    @contextmanager
    def stream(self, limits: Limits, end: Callable[[], None]) -> Iterator[None]:
        """Past the limit, the oldest stream is told to `end`: its reader has most likely gone."""
        with self._lock:
            self._streams.append(end)
            extra, self._streams = (
                self._streams[: -limits.streams],
                self._streams[-limits.streams :],
            )
        for end_older in extra:
            end_older()
        try:
            yield
        finally:
            with self._lock:
                self._streams = [other for other in self._streams if other is not end]
