"""A page's state, as it stands after the # of its link."""

import functools
import re
from typing import Annotated, Any
from urllib.parse import parse_qsl

from pydantic import TypeAdapter, ValidationError

from model.config import GROUPS, Kind
from model.errors import InputError
from model.presets import PRESETS
from model.texts import TEXTS
from webapp.scheduler.planner import Order

CHOICES = {"tab": ("count", "learn", "gpt", "inside", "compare"), "preset": tuple(PRESETS)}
# Keys, and prefixes of keys, that only the page's script can judge.
OWN = ("text", "pace", "hide", "lock", "run", "count", "learn", "inside", "compare")

CONTEST_TEXT = "leaderboard"  # stands for whichever text the teacher chose there


class Page(dict[str, str]):
    @classmethod
    def of(cls, link: str) -> "Page":
        return cls(parse_qsl(link.rpartition("#")[2], keep_blank_values=True))

    @property
    def text(self) -> str:
        return self.get("text", "names")

    def settings(self, group: str) -> dict[str, Any]:
        """The group's settings that the page names, as numbers, switches and so on."""
        keys = {name: f"{group}.{name}" for name in GROUPS[group].model_fields}
        try:
            return {n: _parser(group, n)(self[key := k]) for n, k in keys.items() if k in self}
        except ValidationError as error:
            raise InputError(f"{key}={self[key]}: {error.errors()[0]['msg']}", key) from None

    def order(self, kind: Kind) -> Order:
        """The run that Train would start."""
        preset = self.get("preset") if kind == "gpt" else None
        config = self.settings(kind) | self.settings("tokens")
        return Order(corpus=self.text, kind=kind, preset=preset, config=config)

    def check(self) -> None:
        """Refuse what the page would have to ignore."""
        known = {f"{group}.{name}" for group in GROUPS for name in self.settings(group)}
        if self.text not in (*TEXTS, CONTEST_TEXT, "") and not re.fullmatch("[0-9a-f]+", self.text):
            raise InputError(f"text={self.text}: it may be {', '.join(TEXTS)}, or an upload's id")
        for key, value in self.items():
            if key in CHOICES and value not in CHOICES[key]:
                raise InputError(f"{key}={value}: it may be {', '.join(CHOICES[key])}")
            if not (key in {*known, *CHOICES, "sample.continue"} or key.partition(".")[0] in OWN):
                raise InputError(f"There is no setting {key}")


@functools.cache
def _parser(group: str, name: str) -> Any:
    field = GROUPS[group].model_fields[name]
    declared: Any = Annotated[field.annotation, field]
    return TypeAdapter(declared).validate_python
