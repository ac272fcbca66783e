"""Readings that compare runs: a sweep, and the contest."""

import math
from functools import cached_property

from webapp import contest
from webapp.questions import Answer
from webapp.standings import Standings
from webapp.store.records import RunRecord
from webapp.tutor.readings.reading import Reading, missing


class Sweep(Reading):
    """The sweep that the Compare tab shows."""

    @property
    def finished(self) -> bool:
        """Whether none of its runs is still training."""
        return not any(record.active for record in self._records)

    @property
    def runs(self) -> list[Answer]:
        """Each run's `value`, `held_out` loss and `blew_up`, in the order of the values."""
        return [
            {
                "value": record.swept.value,
                "held_out": record.val_loss or math.inf,
                "blew_up": record.state == "diverged",
            }
            for record in self._records
            if record.swept
        ]

    @cached_property
    def _records(self) -> list[RunRecord]:
        wanted = self._page.get("compare.sweep") or missing()
        return self._playground.runs.of_sweep(self._person.id, wanted)


class Contest(Reading):
    """The leaderboard."""

    @property
    def budget(self) -> contest.Budget:
        """The most `weights`, and `characters` read, that a run may have."""
        return self._standings.budget

    @property
    def why_not(self) -> str | None:
        """Why the GPT tab's run does not count, if it does not."""
        run = self._playground.runs.get(self._person, self._page.get("run.gpt") or missing())
        return self._standings.why_not(run.record)

    @property
    def best(self) -> float | None:
        """The learner's lowest loss per character among runs that count."""
        own = [run for _, run in self._best if run.owner == self._person.id]
        return contest.loss_per_character(own[0]) if own else None

    @property
    def rank(self) -> int | None:
        """The learner's place in the class; none without a class."""
        places = {run.owner: place for place, run in self._best}
        return places.get(self._person.id) if self._playground.classroom else None

    @cached_property
    def _standings(self) -> Standings:
        return Standings(self._playground, self._person)

    @cached_property
    def _best(self) -> list[tuple[int, RunRecord]]:
        stored = self._playground.store.runs_on(self._standings.text.digest)
        own = self._playground.runs.records(self._person.id)  # the last may not be saved yet
        return self._standings.among([*stored, *own])
