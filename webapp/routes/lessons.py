"""Guided lessons, and what a teacher sees of them."""

from typing import Annotated

from flask import Response
from pydantic import Field, StringConstraints

from model.config import MAX_PROMPT
from model.setting import Settings
from webapp.routes.kit import TEACHERS, Answer, Routes, classroom, me, playground
from webapp.routes.spreadsheet import csv_download
from webapp.tutor.lesson import Shelf, read_shelf
from webapp.tutor.page import Page
from webapp.tutor.progress import Progress
from webapp.tutor.tutor import Tutor
from webapp.tutor.wording import html

routes = Routes("lessons", __name__)

COLUMNS = ("student", "lesson", "step", "try", "question", "prediction", "right", "done")


class AtStep(Settings):
    step: int = Field(ge=1, description="Counted from 1.")


class Prediction(AtStep):
    prediction: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)
    ]


class Work(AtStep):
    link: str = Field(max_length=4 * MAX_PROMPT, description="The page's URL, as it stands.")


@routes.get("/api/lessons")
def list_lessons() -> Answer:
    """The lessons, how far you are in each and, unless you are a student, mistakes in files."""
    shelf, progress = _shelf(), Progress(playground.store)
    lessons = [
        lesson.model_dump(include={"title", "summary"})
        | {"id": id, "steps": len(lesson.step)}
        | {"done": sum(a.explanation is not None for a in progress.of(me.id, id).values())}
        for id, lesson in shelf.lessons.items()
    ]
    student = playground.classroom and not me.teacher
    return {"lessons": lessons, "mistakes": [] if student else shelf.mistakes}


@routes.get("/api/lessons/<id>")
def get_lesson(id: str) -> Answer:
    """A lesson's steps, each as far as you have come. `text`, `task` and `explanation` are HTML."""
    return _shown(Tutor(playground, me, id))


@routes.delete("/api/lessons/<id>")
def restart_lesson(id: str) -> Answer:
    """Take a lesson again from its start. A teacher still sees your first predictions."""
    Progress(playground.store).restart(me.id, id)
    return get_lesson(id)


@routes.post("/api/lessons/<id>/predict")
def predict(id: str, body: Prediction) -> Answer:
    """Make a step's prediction. A second one changes nothing."""
    tutor = Tutor(playground, me, id)
    tutor.predict(body.step, body.prediction)
    return _shown(tutor)


@routes.post("/api/lessons/<id>/setup")
def set_up(id: str, body: AtStep) -> Answer:
    """The `page` on which a step's task is done, as the keys of its URL."""
    return {"page": Tutor(playground, me, id).set_up(body.step)}


@routes.post("/api/lessons/<id>/check")
def check(id: str, body: Work) -> Answer:
    """Whether a step's task is `done`. If so, `lesson` has its explanation."""
    tutor = Tutor(playground, me, id)
    done = tutor.check(body.step, Page.of(body.link))
    return {"done": done, "lesson": _shown(tutor) if done else None}


@routes.get(f"{TEACHERS}/lessons")
def who_is_where() -> Answer:
    """For each lesson, the students who last worked on it, each with their step."""
    names, shelf, places = _names(), _shelf(), Progress(playground.store).places()
    lessons = [
        {
            "title": lesson.title,
            "steps": [step.title for step in lesson.step],
            "students": [
                {"name": names[owner], "step": step, "finished": done >= len(lesson.step)}
                for owner, at, step, done in places
                if at == id and owner in names
            ],
        }
        for id, lesson in shelf.lessons.items()
    ]
    return {"lessons": lessons, "mistakes": shelf.mistakes}


@routes.get(f"{TEACHERS}/lessons.csv")
def answers_csv() -> Response:
    """Every student's first predictions, and their latest where they took a lesson again."""
    names, words = _names(), {True: "yes", False: "no", None: None}
    rows = [
        (
            names[a.owner],
            a.lesson,
            a.step,
            which,
            a.question,
            a.prediction,
            words[a.right],
            words[bool(a.explanation)],
        )
        for which, a in Progress(playground.store).everyone()
        if a.owner in names
    ]
    return csv_download("lesson answers", [COLUMNS, *sorted(rows, key=lambda row: row[:4])])


def _shelf() -> Shelf:
    return read_shelf(playground.settings.data_dir)


def _names() -> dict[str, str]:
    return {student.id: student.name for student in classroom.roster.students()}


def _shown(tutor: Tutor) -> Answer:
    """A step's task stays hidden until its prediction, and its answer until its task is done."""
    steps = []
    for number, step in enumerate(tutor.lesson.step, 1):
        shown = step.model_dump(
            include={"title", "question", "choices", "point", "again", "continues"}
        )
        shown |= {"text": html(step.text), "waits": step.until is not None}
        if attempt := tutor.attempts.get(number):
            shown |= {"prediction": attempt.prediction, "task": html(tutor.task(number))}
        if attempt and attempt.explanation is not None:
            shown |= {"answer": step.answer, "explanation": html(attempt.explanation)}
        steps.append(shown)
    return {"id": tutor.id, "title": tutor.lesson.title, "steps": steps}
