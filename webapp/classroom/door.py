"""Slows down the guessing of codes, without shutting out a class that shares one address."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from webapp.classroom import rate
from webapp.errors import TooMany, WrongCode

TYPOS = 20  # wrong codes in a minute, from one address, that delay nobody
DELAY = 0.25  # seconds for which each further wrong code holds up its address
LINE = 200  # attempts that may wait at one address


@dataclass
class _Line:
    front: threading.Lock = field(default_factory=threading.Lock)
    places: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(LINE))


class Door:
    """An address's attempts are checked one at a time, and a wrong one keeps the next waiting.

    So guesses are few however many are sent at once, and a right code is delayed but not refused.
    """

    def __init__(self) -> None:
        self._lines: WeakValueDictionary[str, _Line] = WeakValueDictionary()
        self._lock = threading.Lock()

    @contextmanager
    def attempt(self, address: str) -> Iterator[None]:
        with self._lock:
            line = self._lines.setdefault(address, _Line())
        if not line.places.acquire(blocking=False):
            raise TooMany("Many people are joining from this network. Try again in a moment.")
        with line.front:
            try:
                yield
            except WrongCode:
                if rate.within(TYPOS, 60, "wrong codes", address):
                    raise
                time.sleep(DELAY)
                raise TooMany(
                    "That code is wrong, like many others from this network. Check each character.",
                    "code",
                ) from None
            finally:
                line.places.release()
