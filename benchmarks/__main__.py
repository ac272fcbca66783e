"""Runs the benchmarks, prints their tables, and writes them into docs/performance.md.

A section is a module of this package with `run(options) -> str`, which returns Markdown.
"""

import importlib
import sys
import time
import traceback
from pathlib import Path

import click

from benchmarks.options import Options
from benchmarks.report import hardware_line, with_section

SECTIONS = (
    "training",
    "sampling",
    "overhead",
    "estimates",
    "interaction",
    "inside",
    "compare",
    "classroom",
    "texts",
)
PAGE = Path(__file__).parents[1] / "docs" / "performance.md"


@click.command(help="Run the named SECTIONS, or all of them.")
@click.argument("sections", nargs=-1, type=click.Choice(SECTIONS))
@click.option("--seeds", default=3, type=click.IntRange(1), help="How many seeds to try.")
@click.option("--short", is_flag=True, help="Only check that the sections work.")
@click.option("--float32", is_flag=True, help="Act as a machine without native bfloat16.")
def main(sections: tuple[str, ...], seeds: int, short: bool, float32: bool) -> None:
    options = Options(1 if short else seeds, short, float32)
    failed = []
    for name in sections or SECTIONS:
        began = time.monotonic()
        try:
            tables = importlib.import_module(f"benchmarks.{name}").run(options)
        except Exception:  # the other sections' minutes should not be lost
            traceback.print_exc()
            failed.append(name)
            continue
        text = f"{tables.strip()}\n\n`make bench ARGS={name}` on {hardware_line()}."
        click.echo(f"\n## {name} ({time.monotonic() - began:.0f} s)\n\n{text}")
        if options == Options():  # the page holds full runs only
            PAGE.write_text(with_section(PAGE.read_text("utf-8"), name, text), "utf-8")
    if failed:
        sys.exit(f"These sections failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
