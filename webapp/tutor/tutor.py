"""Takes one learner through one lesson: predict, set up, act, explain."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import jinja2

from model.errors import InputError
from model.reading import ReadOptions, read
from webapp.errors import Conflict, NotFound
from webapp.playground import Playground
from webapp.standings import Standings
from webapp.store.records import Person
from webapp.tutor import wording
from webapp.tutor.lesson import Step, read_shelf
from webapp.tutor.page import CONTEST_TEXT, Page
from webapp.tutor.progress import Attempt, Progress
from webapp.tutor.readings import READINGS, NotYet

MISTAKES = (jinja2.TemplateError, NotYet, TypeError, ValueError, ArithmeticError, LookupError)
UNUSUAL = (
    "**Your page differs from what this step expects,** so some of this may not fit it. "
    "For the usual result, press *Set the page up again* {} and repeat the task.\n\n"
)


class Tutor:
    def __init__(self, playground: Playground, person: Person, id: str) -> None:
        self.playground, self.person, self.id = playground, person, id
        self.lesson = read_shelf(playground.settings.data_dir).get(id)
        self.progress = Progress(playground.store)
        self.attempts = self.progress.of(person.id, id)

    def predict(self, number: int, prediction: str) -> None:
        """The first prediction stands: it is made before the answer can be seen."""
        step = self.lesson.numbered(number)
        if step.choices and prediction not in step.choices:
            raise InputError("That is not one of the choices.", "prediction")
        if number not in self.attempts:
            self.attempts[number] = Attempt(
                owner=self.person.id,
                lesson=self.id,
                step=number,
                question=step.question,
                prediction=prediction,
                right=None if step.answer is None else prediction == step.answer,
            )
            self.progress.save(self.attempts[number])

    def set_up(self, number: int) -> Page:
        """The page on which a step's task is done."""
        step, before = self.lesson.numbered(number), self.attempts.get(number - 1)
        page = Page()
        if step.continues and number > 1:
            page.update(before.page if before and before.page else self.set_up(number - 1))
        page = Page({key: value for key, value in (page | Page.of(step.setup)).items() if value})
        if step.own_text:
            page["text"] = self._text_id(step)
        elif page.text == CONTEST_TEXT:
            page["text"] = Standings(self.playground, self.person).budget.corpus
        return page

    def task(self, number: int) -> str:
        with self._blaming(number):
            return wording.filled(self.lesson.numbered(number).task, self._values(Page()))

    def check(self, number: int, page: Page) -> bool:
        """Whether the task is done on this page. If so, its explanation is written and kept."""
        step, values = self.lesson.numbered(number), self._values(page)
        if (attempt := self.attempts.get(number)) is None:
            raise Conflict("Make a prediction first.", "prediction")
        with self._blaming(number):
            try:
                if step.until and not wording.holds(step.until, values):
                    return False
                usual = all(wording.holds(claim, values) for claim in step.expect)
                explanation = wording.filled(step.explanation, values)
            except (NotYet, NotFound):
                return False
            except InputError as error:
                if error.field is None:
                    raise
                return False  # the page itself says what is wrong with a word or a setting
        warning = UNUSUAL.format("in the step before, then here," if step.continues else "here")
        attempt.explanation, attempt.page = ("" if usual else warning) + explanation, page
        self.progress.save(attempt)
        return True

    def _values(self, page: Page) -> dict[str, Any]:
        readings = {
            name: kind(self.playground, self.person, page) for name, kind in READINGS.items()
        }
        return {"page": page, **readings}

    def _text_id(self, step: Step) -> str:
        """The step's own text, added to the learner's unless it is there from last time."""
        raw = (step.own_text or "").encode()
        digest = read(raw, ReadOptions()).corpus.digest
        for text in self.playground.store.texts(self.person.id):
            if (text.name, text.digest) == (step.title, digest):
                return text.id
        self.playground.planner.check_room(self.person, len(raw))
        return self.playground.library.add(self.person, raw, ReadOptions(), step.title).id

    @contextmanager
    def _blaming(self, number: int) -> Iterator[None]:
        """A mistake that shows only when a template runs is still reported with its place."""
        try:
            yield
        except InputError:
            raise
        except MISTAKES as error:
            reason = str(error) or "It uses a run that cannot exist yet"
            raise Conflict(f"{self.id}.toml, step {number}: {reason}.") from error
