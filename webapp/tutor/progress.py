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
        return {a.step: a for a in self._select("WHERE owner = ? AND lesson = ?", owner, lesson)}

    def everyone(self) -> list[Attempt]:
        return self._select("ORDER BY lesson, step")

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

    def forget(self, owner: str, lesson: str) -> None:
        self._db.run("DELETE FROM attempts WHERE owner = ? AND lesson = ?", owner, lesson)

    def _select(self, clause: str, *values: str) -> list[Attempt]:
        rows = self._db.run(f"SELECT record FROM attempts {clause}", *values)
        return [Attempt.model_validate_json(record) for (record,) in rows]
