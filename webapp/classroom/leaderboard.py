"""The standings, shared by all who ask: working them out reads every run on the text."""

import threading
import time
from dataclasses import dataclass

from webapp import contest
from webapp.scheduler.planner import count_weights
from webapp.store import Store
from webapp.store.records import TextRecord

REST = 20  # times as long as the standings took to work out, for which they are reused


@dataclass(frozen=True)
class Entry:
    owner: str
    run: str
    loss: float | None
    weights: int
    characters: int


class Leaderboard:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._entries: list[Entry] = []
        self._budget: contest.Budget | None = None
        self._stale = 0.0

    def entries(self, budget: contest.Budget, text: TextRecord) -> list[Entry]:
        with self._lock:
            if budget != self._budget or time.monotonic() > self._stale:
                began = time.thread_time()
                self._entries = [
                    Entry(
                        run.owner,
                        run.id,
                        contest.loss_per_character(run),
                        count_weights(run.recipe.config, run.dataset.facts),
                        contest.characters_read(run),
                    )
                    for run in contest.standings(self._store.runs_on(text.digest), budget, text)
                ]
                self._budget = budget
                self._stale = time.monotonic() + REST * (time.thread_time() - began)
            return self._entries
