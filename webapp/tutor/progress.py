"""What each learner predicted and was told, kept in the database."""

import time

from pydantic import BaseModel, Field

from webapp.store import Store


class Attempt(BaseModel):
    """One person's work on one step."""

    owner: str
    lesson: str
    step: int  # from 1
    question: str  # as it was asked: a teacher may edit the file later
    prediction: str
    right: bool | None = None
    explanation: str | None = None  # Markdown; none until the task is done
    page: dict[str, str] = {}  # as the learner left it
    time: float = Field(default_factory=time.time)


class Progress:
    def __init__(self, store: Store) -> None:
        self._db = store.db

    def of(self, owner: str, lesson: str) -> dict[int, Attempt]:
        """By step."""
        attempts = self._select("attempts WHERE owner = ? AND lesson = ?", owner, lesson)
        return {attempt.step: attempt for attempt in attempts}

    def everyone(self) -> list[tuple[str, Attempt]]:
        """Each "first" attempt at a step and, where it was taken again, the "latest"."""
        first: dict[tuple[str, str, int], Attempt] = {}
        tries = []
        for attempt in self._select("first_attempts") + self._select("attempts"):
            earliest = first.setdefault((attempt.owner, attempt.lesson, attempt.step), attempt)
            tries.append(("first" if earliest is attempt else "latest", attempt))
        return tries

    def places(self) -> list[tuple[str, str, int, int]]:
        """Each person's latest lesson and step, and how many of its steps they have done."""
        # With one max(), SQLite takes the other columns from the row that has that maximum.
        rows = self._db.run(
            """SELECT owner, lesson, step, done, max(time) FROM (
                   SELECT owner, lesson, step, max(time) AS time, sum(done) AS done
                   FROM attempts GROUP BY owner, lesson)
               GROUP BY owner"""
        )
        return [row[:4] for row in rows]

    def save(self, attempt: Attempt) -> None:
        attempt.time = time.time()
        row = attempt.model_dump(include={"owner", "lesson", "step", "time"})
        done = attempt.explanation is not None
        self._db.put("attempts", **row, done=done, record=attempt.model_dump_json())

    def restart(self, owner: str, lesson: str) -> None:
        """The first attempts are put aside for the teacher: later ones know the answers."""
        theirs = "FROM attempts WHERE owner = ? AND lesson = ?"
        aside = "INSERT OR IGNORE INTO first_attempts SELECT owner, lesson, step, record"
        self._db.run(f"{aside} {theirs}", owner, lesson)
        self._db.run(f"DELETE {theirs}", owner, lesson)

    def _select(self, source: str, *values: str) -> list[Attempt]:
        rows = self._db.run(f"SELECT record FROM {source}", *values)
        return [Attempt.model_validate_json(record) for (record,) in rows]
