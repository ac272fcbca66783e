"""The contest as one person sees it: its budget and text, who takes part, and who leads."""

from collections.abc import Iterable
from functools import cached_property

from webapp import contest
from webapp.classroom.leaderboard import Entry
from webapp.playground import Playground
from webapp.store.records import Person, RunRecord, TextRecord


class Standings:
    """In a class the students compete. Without one, the one person competes alone."""

    def __init__(self, playground: Playground, person: Person) -> None:
        self._playground, self._person = playground, person
        room = playground.classroom
        self.budget = room.rules.budget if room else contest.Budget()
        self.names = {one.id: one.name for one in (room.roster.students() if room else [person])}

    @cached_property
    def text(self) -> TextRecord:
        return self._playground.library.get(self._person, self.budget.corpus)

    def why_not(self, record: RunRecord) -> str | None:
        return contest.why_not(record, self.budget, self.text)

    def among(self, records: Iterable[RunRecord]) -> list[tuple[int, RunRecord]]:
        """Each competitor's place and best result of these runs, best first."""
        rivals = (record for record in records if record.owner in self.names)
        best = contest.standings(rivals, self.budget, self.text)
        losses = [contest.loss_per_character(result) for result in best]
        return list(zip(contest.places(losses), best, strict=True))

    def lately(self) -> list[tuple[int, Entry]]:
        """The same over all stored runs, a moment ago: cheap enough for a class to poll."""
        entries = self._playground.leaderboard.entries(self.budget, self.text)
        best = [entry for entry in entries if entry.owner in self.names]
        return list(zip(contest.places([entry.loss for entry in best]), best, strict=True))
