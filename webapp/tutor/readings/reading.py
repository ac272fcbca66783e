"""What all readings share."""

from typing import Any

from webapp.playground import Playground
from webapp.questions import Answer
from webapp.store.records import Person
from webapp.tutor.page import Page


class NotYet(Exception):
    """What was asked for is not on the learner's page."""


class Reading:
    def __init__(self, playground: Playground, person: Person, page: Page) -> None:
        self._playground, self._person, self._page = playground, person, page


def cell(table: Answer, cells: str, first: str, second: str) -> float:
    if not {first, second} <= set(tokens := table["tokens"]):
        raise NotYet
    return float(table[cells][tokens.index(first)][tokens.index(second)])


def known(value: float | None) -> float:
    return missing() if value is None else value


def missing() -> Any:
    raise NotYet
