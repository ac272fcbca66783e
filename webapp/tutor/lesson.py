"""A lesson is one TOML file. These ship with the playground; a teacher adds more to its data."""

import functools
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

import chardet
from pydantic import AfterValidator, Field, ValidationError, model_validator

from model.setting import Settings
from webapp.errors import NotFound
from webapp.paths import shipped
from webapp.tutor.page import Page
from webapp.tutor.wording import check_condition, check_template


def _check_link(link: str) -> str:
    Page.of(link).check()
    return link


Template = Annotated[str, AfterValidator(check_template)]
Condition = Annotated[str, AfterValidator(check_condition)]


class Step(Settings):
    title: str = Field(description="The step's heading.")
    text: str = Field("", description="What the learner reads first, in Markdown.")
    question: str = Field(description="The prediction to make.")
    choices: list[str] = Field([], description="Answers to choose from. Without, one is typed.")
    answer: str | None = Field(None, description="The choice that is right.")
    setup: Annotated[str, AfterValidator(_check_link)] = Field(
        "",
        description="The page to open: a link from Share, or what follows its `#`. "
        "A key with no value is removed, and `text=leaderboard` opens the leaderboard's text.",
    )
    continues: bool = Field(
        False, description="Apply `setup` to the page as the last step left it, with its runs."
    )
    own_text: str | None = Field(None, description="A small text to add and to open.")
    point: str | None = Field(None, description="Cards and controls to outline.")
    task: Template = Field(description="What the learner does, in Markdown.")
    until: Condition | None = Field(
        None, description="When the task is done. Without it, the learner says when."
    )
    again: bool = Field(False, description="Explain afresh each time that `until` holds.")
    expect: list[Condition] = Field(
        [], description="What the explanation claims. If one fails, the learner is told."
    )
    explanation: Template = Field(description="What happened and why, in Markdown.")

    @model_validator(mode="after")
    def _answer_is_a_choice(self) -> Self:
        if self.answer is not None and self.answer not in self.choices:
            raise ValueError(f"The answer “{self.answer}” is not one of the choices")
        return self


class Lesson(Settings):
    title: str
    summary: str = ""
    step: list[Step] = Field(min_length=1)

    def numbered(self, number: int) -> Step:
        if not 1 <= number <= len(self.step):
            raise NotFound(f"This lesson has {len(self.step)} steps.")
        return self.step[number - 1]


@dataclass
class Shelf:
    lessons: dict[str, Lesson]  # by id, which is the file's name without .toml
    mistakes: list[str]

    def get(self, id: str) -> Lesson:
        if id not in self.lessons:
            raise NotFound("There is no such lesson. Its file may have been renamed.")
        return self.lessons[id]


def read_shelf(data_dir: Path) -> Shelf:
    """Every lesson as its file stands now. A teacher's replaces a shipped one of the same name."""
    shelf = Shelf({}, [])
    for folder in (shipped("lessons"), data_dir / "lessons"):
        for path in sorted(folder.glob("[!.~]*")):
            if path.suffix.lower() != ".toml":
                shelf.mistakes.append(f"{path.name}: a lesson's file name must end in .toml.")
                continue
            try:
                shelf.lessons[path.stem] = _parse(path.read_bytes())
            except ValidationError as error:
                shelf.mistakes += [f"{path.name}, {mistake}" for mistake in _places(error)]
            except (ValueError, OSError) as error:  # tomllib names the line and the column
                shelf.mistakes.append(f"{path.name}: {error}.")
    return shelf


@functools.lru_cache(64)
def _parse(raw: bytes) -> Lesson:
    text = raw.decode(chardet.detect(raw)["encoding"] or "utf-8")
    return Lesson.model_validate(tomllib.loads(text))


def _places(error: ValidationError) -> list[str]:
    """Each as "step 2, until: …"."""
    mistakes = []
    for found in error.errors():
        place = ", ".join(str(part + 1) if isinstance(part, int) else part for part in found["loc"])
        reason = {"extra_forbidden": "There is no such key", "missing": "This key is missing"}.get(
            found["type"], found["msg"].removeprefix("Value error, ")
        )
        mistakes.append(f"{re.sub(r', (?=[0-9])', ' ', place)}: {reason}.")
    return mistakes
