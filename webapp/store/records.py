"""What is stored about texts and runs. Each record is one JSON value in the database."""

import secrets
import time
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field

from model.corpus import Mode
from model.dataset import Facts
from model.run import Recipe, Score

EVERYONE = ""  # the owner of built-in texts

RunState = Literal["queued", "training", "paused", "finished", "diverged", "failed"]


def new_id() -> str:
    return secrets.token_hex(6)


class Person(BaseModel):
    id: str
    name: str = ""
    teacher: bool = False


class TextRecord(BaseModel):
    id: str = Field(default_factory=new_id)
    owner: str
    name: str
    digest: str  # of the clean text, and the name of its file
    mode: Mode
    task: bool = False
    size: int  # bytes
    characters: int
    items: int | None
    notes: list[str] = []
    created: float = Field(default_factory=time.time)


class DatasetRecord(BaseModel):
    """A text as tokens. It outlives its text for as long as a run uses it."""

    key: str
    digest: str  # the text's: losses compare only between runs that share it
    size: int
    facts: Facts
    baselines: dict[str, float | None]


class Parent(BaseModel):
    id: str
    name: str
    step: int


Value = bool | int | float | Annotated[str, Field(max_length=100)]


class Swept(BaseModel):
    """What sets a run apart from the rest of its sweep."""

    setting: str
    value: Value


class RunRecord(BaseModel):
    id: str = Field(default_factory=new_id)
    owner: str
    name: str
    corpus: str
    corpus_name: str
    dataset: DatasetRecord
    recipe: Recipe
    # A draft is the untrained model that some settings would give. It is never stored.
    origin: Literal["trained", "forked", "imported", "pretrained", "draft"] = "trained"
    parent: Parent | None = None
    sweep: str | None = None  # shared by runs that were started together
    swept: Swept | None = None
    pace: float = 0  # seconds to spread the run over; 0 is full speed
    created: float = Field(default_factory=time.time)

    state: RunState = "queued"
    message: str | None = None  # why it stopped, if not by request
    step: int = 0
    seconds: float = 0  # of computing
    head: int | None = None  # the step of its current weights: `step`, unless it diverged
    checkpoints: list[int] = []
    state_size: int = 0  # bytes for the head, and for each checkpoint
    reserved: int = 0  # bytes that it may grow to
    train_loss: float | None = None
    val_loss: float | None = None
    accuracy: float | None = None
    copied: float | None = None  # the share of its final samples that stand in the training part
    ends: dict[int, float] = {}  # by step, its held-out loss each time before it trained longer

    def results(self) -> list[Self]:
        """The run as it stood at each earlier end, and as it stands now."""
        return [*(self._ended_at(*end) for end in self.ends.items()), self]

    def _ended_at(self, step: int, loss: float) -> Self:
        changes = [change for change in self.recipe.changes if change.step < step]
        recipe = self.recipe.model_copy(update={"changes": changes})
        then = {"recipe": recipe, "state": "finished", "step": step, "val_loss": loss, "ends": {}}
        return self.model_copy(update=then)

    @property
    def active(self) -> bool:
        return self.state in ("queued", "training")

    @property
    def unfinished(self) -> bool:
        return self.active or self.state == "paused"

    @property
    def size(self) -> int:
        """Bytes that its states count for. Until it ends, that is all that they may grow to."""
        return max(self.state_size * len(self.kept_steps), self.reserved * self.unfinished)

    @property
    def kept_steps(self) -> set[int]:
        return {*self.checkpoints, *([] if self.head is None else [self.head])}


class Curve(BaseModel):
    losses: list[float] = []  # losses[i] is the training loss at step i + 1
    scores: list[Score] = []
