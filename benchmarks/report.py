"""Tables, the hardware line, and their places in a page."""

import platform
import re
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

from model.calibrate import best_precision
from webapp import machine


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def met(reached: bool) -> str:
    return "yes" if reached else "**no**"


def hardware_line() -> str:
    about = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", about.read_text()) if about.exists() else None
    native = "native" if best_precision("cpu") == "bfloat16" else "no native"
    return (
        f"{named[1] if named else platform.processor()}, {machine.cores()} cores, {native} "
        f"bfloat16, {platform.system()}, Python {platform.python_version()}, "
        f"torch {version('torch')}"
    )


def with_section(page: str, name: str, text: str) -> str:
    """The page with `text` between the section's markers. A new section goes at the end."""
    start, end = f"<!-- bench:{name} -->", f"<!-- /bench:{name} -->"
    if start not in page:
        page += f"\n## {name.capitalize()}\n\n{start}\n{end}\n"
    return f"{page[: page.index(start)]}{start}\n\n{text}\n\n{page[page.index(end) :]}"
