"""The texts that come with the playground."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from model.corpus import Corpus, Mode


@dataclass(frozen=True)
class Download:
    """A public file, pinned by its hash."""

    file: str
    url: str
    sha256: str
    size: int


@dataclass(frozen=True)
class BuiltIn:
    """A text that is made on this machine, or read from a download."""

    name: str
    description: str
    credit: str
    mode: Mode
    source: Callable[[], Corpus] | Download
    group: str  # its heading in the picker
    prompt: str = ""  # a good first prompt
    tuned: dict[str, Any] = field(default_factory=dict)  # GPT settings, over the size's default


TEXTS: dict[str, BuiltIn] = {}
