"""What the teacher decides for everyone, and the erasing of a student or of the whole class."""

import threading
import time
from typing import Any

from pydantic import BaseModel, Field

from model.errors import InputError
from model.texts import TEXTS
from webapp.classroom.door import Door
from webapp.classroom.roster import TEACHER, Roster
from webapp.contest import Budget
from webapp.errors import Conflict
from webapp.scheduler.runs import Runs
from webapp.settings import CLASS_LIMITS, Limits, ServerSettings
from webapp.store import Store
from webapp.store.records import EVERYONE, Person, TextRecord, new_id


class Handout(BaseModel):
    id: str = Field(default_factory=new_id)
    corpus: str
    corpus_name: str
    link: str  # the page's settings, as they stand after the # of its address
    message: str
    created: float = Field(default_factory=time.time)


class Rules(BaseModel):
    held: bool = False
    joining: bool = True
    limits: Limits = CLASS_LIMITS
    budget: Budget = Budget()
    handout: Handout | None = None

    @classmethod
    def stored(cls, store: Store) -> "Rules":
        return cls.model_validate_json(store.meta("rules") or "{}")


class Classroom:
    def __init__(self, settings: ServerSettings, runs: Runs) -> None:
        self.store, self.runs = runs.store, runs
        self.roster = Roster(self.store, settings)
        self.rules = Rules.stored(self.store)
        self._door = Door()
        self._lock = threading.RLock()

    def admit(self, address: str, code: str, name: str, current: Person | None) -> Person:
        """The person that a code lets in: the teacher, a returning student or a new one."""
        with self._door.attempt(address):
            if holder := self.roster.holder(code):
                return holder
        if current and current.name == name:  # the form was sent twice
            return current
        if not name:
            raise InputError("That is the code for new students, who choose a nickname.", "name")
        with self._lock:
            if not self.rules.joining:
                raise Conflict(
                    "The teacher has closed this class to new students. If you have joined "
                    "before, ask for a return code."
                )
            return self.roster.add(name)

    def decide(self, **changes: Any) -> Rules:
        """Change some rules. They take effect at once, and outlast a restart."""
        with self._lock:
            rules = self.rules.model_copy(update=changes)
            self.store.set_meta("rules", rules.model_dump_json())
            self.rules, self.runs.planner.limits = rules, rules.limits
            self.runs.coach.pool.hold(rules.held)
        self.runs.wake_streams()
        return rules

    def share(self, text: TextRecord) -> TextRecord:
        """A text that everyone can read: itself, or a copy that outlives its owner's."""
        if text.owner == EVERYONE:
            return text
        with self._lock:
            for copy in self.store.texts(EVERYONE):
                if (copy.digest, copy.name) == (text.digest, text.name):
                    return copy
            copy = text.model_copy(update={"id": new_id(), "owner": EVERYONE})
            self.store.save_text(copy)
            return copy

    def remove(self, owner: str) -> None:
        """Sign a student out, and erase all that is stored about them."""
        self.roster.forget(owner)
        self.runs.delete_all(owner)
        self.store.erase(owner)

    def end(self) -> None:
        """Erase every student and what was handed out. The teacher's own work and limits stay."""
        with self._lock:
            self.roster.renew_code()
            self.decide(**dict(Rules(limits=self.rules.limits, held=True)))
            for text in self.store.texts(EVERYONE):
                if text.id not in TEXTS:
                    self.store.delete_text(text)
            for student in self.roster.students():
                self.remove(student.id)
            self.decide(held=False)

    def text(self, id: str) -> TextRecord:
        return self.runs.planner.library.get(TEACHER, id)
