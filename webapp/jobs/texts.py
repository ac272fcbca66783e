"""Jobs that read a file, make a built-in text, or turn a text into tokens."""

from typing import Any

from model.config import CountConfig, TokenizerConfig
from model.corpus import BOUNDARY, Corpus, Mode
from model.dataset import Dataset
from model.reading import ReadOptions, read
from model.score import baselines
from model.texts import TEXTS, Download
from webapp.jobs.counting import table

GLIMPSE = 600  # characters of each part that a preview shows
TYPED = 20_000  # characters up to which a preview includes the count table

open_dataset = Dataset.from_bytes


def read_upload(raw: bytes, options: ReadOptions) -> tuple[dict[str, Any], bytes]:
    reading = read(raw, options)
    return _describe(reading.corpus) | {"notes": reading.notes}, reading.corpus.text.encode()


def make_built_in(id: str, download: bytes | None) -> tuple[dict[str, Any], bytes]:
    text = TEXTS[id]
    if isinstance(text.source, Download):
        return read_upload(download or b"", ReadOptions(mode=text.mode))
    corpus = text.source()
    return _describe(corpus), corpus.text.encode()


def tokenize(
    content: bytes, mode: Mode, task: bool, config: TokenizerConfig
) -> tuple[dict[str, Any], bytes]:
    data = Dataset.build(Corpus(content.decode(), mode, task), config)
    return {"facts": data.facts, "baselines": baselines(data)}, data.to_bytes()


def preview(raw: bytes, options: ReadOptions) -> dict[str, Any]:
    """How a file would be read. Nothing is kept."""
    reading = read(raw, options)
    corpus, data = reading.corpus, Dataset.build(reading.corpus)
    small = len(corpus.text) <= TYPED
    return _describe(corpus) | {
        "notes": reading.notes,
        "columns": reading.columns,
        "column": reading.column,
        "header": reading.header,
        "facts": data.facts,
        "vocabulary": data.tokenizer.labels[:200],
        "first": _glimpse(corpus.text, corpus.mode),
        "held_out": _glimpse(data.val_text, corpus.mode),
        "table": table(data, CountConfig(), top=40) if small else None,
    }


def openings(data: Dataset) -> dict[str, str]:
    """A line of the text itself and a prompt cut from it, for the page to start with."""
    lines = data.tokenizer.decode(data.train[:GLIMPSE].tolist()).split(BOUNDARY)
    line = max((line.strip() for line in lines[:8]), key=len)[:80]
    return {"excerpt": line, "prompt": line[: 12 if data.is_list else 24]}


def _glimpse(text: str, mode: Mode) -> list[str]:
    """The start of prose, or a list's first items: whole ones, unless one alone is too long."""
    start = text[:GLIMPSE]
    if mode == "prose":
        return [start]
    items = [item for item in start.split(BOUNDARY) if item]
    return items if start == text else items[:-1] or [f"{items[0]}…"]


def _describe(corpus: Corpus) -> dict[str, Any]:
    content = corpus.text.encode()
    return {
        "digest": corpus.digest,
        "mode": corpus.mode,
        "task": corpus.task,
        "size": len(content),
        "characters": len(corpus.text),
        "items": corpus.text.count(BOUNDARY) + 1 if corpus.mode == "lines" else None,
    }
