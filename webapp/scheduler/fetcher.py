"""Downloads that go on in the background, for the page to follow."""

import logging
import threading
from collections.abc import Callable

from pydantic import BaseModel

from model.errors import InputError

Report = Callable[[int], None]  # is told the bytes so far


class Transfer(BaseModel):
    total: int
    done: int = 0
    running: bool = True
    error: str | None = None


class Fetcher:
    def __init__(self) -> None:
        self.transfers: dict[str, Transfer] = {}
        self._lock = threading.Lock()

    def start(self, key: str, total: int, download: Callable[[Report], object]) -> Transfer:
        """Begin a download, unless it is already going on."""
        with self._lock:
            if key not in self.transfers or not self.transfers[key].running:
                self.transfers[key] = Transfer(total=total)
                threading.Thread(
                    target=_run, args=(self.transfers[key], download), daemon=True
                ).start()
            return self.transfers[key]


def _run(transfer: Transfer, download: Callable[[Report], object]) -> None:
    try:
        download(lambda done: setattr(transfer, "done", done))
    except InputError as error:
        transfer.error = error.message
    except Exception as error:
        logging.getLogger(__name__).exception("A download failed")
        transfer.error = f"The download failed: {error}"
    transfer.running = False
