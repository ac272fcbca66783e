"""Who is in the class, and the secrets that let them in."""

import hashlib
import re
import secrets
import threading
import time
import unicodedata

from webapp.errors import Conflict, NotFound, WrongCode
from webapp.settings import ServerSettings
from webapp.store import Store
from webapp.store.records import Person, new_id

TEACHER = Person(id="teacher", name="Teacher", teacher=True)
ALPHABET = "BCDFGHJKMNPQRTVWXZ34679"  # spells no words, and has no look-alikes
RETURN_MINUTES = 15  # for which a return code works
HERE_SECONDS = 20  # since a student's last request
MAX_STUDENTS = 1000


class Roster:
    """Sessions and return codes are stored as hashes, so a copy of the database holds neither."""

    def __init__(self, store: Store, settings: ServerSettings) -> None:
        self._store, self._db, self._settings = store, store.db, settings
        self._lock = threading.RLock()
        self._seen: dict[str, float] = {}
        rows = self._db.run("SELECT owner, name FROM students ORDER BY rowid")
        self._students = {id: Person(id=id, name=name) for id, name in rows}
        self._sessions: dict[str, str] = dict(self._db.run("SELECT digest, owner FROM sessions"))
        self.join_code = settings.join_code or store.meta("join code") or self.renew_code()
        self.teacher_key = (
            settings.teacher_key or store.meta("teacher key") or secrets.token_urlsafe(24)
        )
        if self.teacher_key != store.meta("teacher key"):  # an old key leaves nobody signed in
            self.sign_out(TEACHER.id)
            store.set_meta("teacher key", self.teacher_key)

    def students(self) -> list[Person]:
        """In the order that they joined."""
        return list(self._students.values())

    def student(self, id: str) -> Person:
        if (student := self._students.get(id)) is None:
            raise NotFound("There is no such student. They may have been removed.")
        return student

    def name(self, id: str) -> str:
        return student.name if (student := self._students.get(id)) else "A removed student"

    def has(self, person: Person) -> bool:
        return person.teacher or person.id in self._students

    def is_here(self, person: Person) -> bool:
        return time.time() - self._seen.get(person.id, 0) < HERE_SECONDS

    def identify(self, token: str) -> Person | None:
        owner = self._sessions.get(_digest(token), "")
        if person := TEACHER if owner == TEACHER.id else self._students.get(owner):
            self._seen[owner] = time.time()
        return person

    def holder(self, code: str) -> Person | None:
        """Whom a code belongs to. The join code belongs to nobody yet."""
        if secrets.compare_digest(_digest(code.strip()), _digest(self.teacher_key)):
            return TEACHER
        if secrets.compare_digest(_typed(code), _typed(self.join_code)):
            return None
        for (owner,) in self._db.run(
            "DELETE FROM return_codes WHERE digest = ? AND expires > ? RETURNING owner",
            _typed(code),
            time.time(),
        ):
            return self.student(owner)
        raise WrongCode("That code is not right, or no longer works. Ask your teacher.", "code")

    def add(self, name: str) -> Person:
        if len(self._students) >= MAX_STUDENTS:
            raise Conflict(f"The class is full: it has {MAX_STUDENTS:,} students.")
        advice = "Choose another nickname or, if that is you, ask your teacher for a return code."
        return self._save(Person(id=new_id(), name=name), advice)

    def rename(self, id: str, name: str) -> Person:
        with self._lock:
            return self._save(self.student(id).model_copy(update={"name": name}), "Choose another.")

    def sign_in(self, person: Person) -> str:
        token = secrets.token_urlsafe(32)
        self._db.put("sessions", digest=_digest(token), owner=person.id)
        with self._lock:
            self._sessions[_digest(token)] = person.id
        self._seen[person.id] = time.time()
        return token

    def end_session(self, token: str) -> None:
        self._db.run("DELETE FROM sessions WHERE digest = ?", _digest(token))
        with self._lock:
            self._sessions.pop(_digest(token), None)

    def sign_out(self, owner: str) -> None:
        """On every device."""
        self._db.run("DELETE FROM sessions WHERE owner = ?", owner)
        with self._lock:
            self._sessions = {key: id for key, id in self._sessions.items() if id != owner}

    def forget(self, owner: str) -> None:
        self.sign_out(owner)
        with self._lock:
            self._students.pop(owner, None)
            self._seen.pop(owner, None)

    def return_code(self, id: str) -> str:
        """A code that opens a student's workspace once, on any device. It replaces their last."""
        code, expires = _new_code(), time.time() + 60 * RETURN_MINUTES
        self._db.put(
            "return_codes", owner=self.student(id).id, digest=_typed(code), expires=expires
        )
        return code

    def renew_code(self) -> str:
        """A new join code, unless a setting fixes it."""
        code = self._settings.join_code or _new_code()
        self._store.set_meta("join code", code)
        self.join_code = code
        return code

    def _save(self, student: Person, if_taken: str) -> Person:
        with self._lock:
            others = [other for other in [TEACHER, *self.students()] if other.id != student.id]
            if _plain(student.name) in {_plain(other.name) for other in others}:
                raise Conflict(f"“{student.name}” is taken. {if_taken}", "name")
            self._db.put("students", owner=student.id, name=student.name)
            self._students[student.id] = student
        return student


def _new_code() -> str:
    return "-".join("".join(secrets.choice(ALPHABET) for _ in range(4)) for _ in range(2))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _typed(code: str) -> str:
    """A code's digest, in whatever case and with whatever spaces and dashes it was typed."""
    return _digest(re.sub(r"[\s\-‐-―]", "", _plain(code)))


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
