"""The counted bigram of a text."""

from pydantic import Field

from model.config import MAX_PROMPT, CountConfig, SampleConfig, Text, TokenizerConfig
from model.errors import InputError
from webapp.questions import Index
from webapp.routes.kit import Answer, Routes, me, playground
from webapp.store.records import TextRecord

routes = Routes("counting", __name__, url_prefix="/api/corpora/<text>")

MAX_DRAWS = 4000  # tokens in all, for one request


class Table(CountConfig):
    top: int = Field(
        256, ge=3, le=512, description="A larger vocabulary shows its most frequent tokens."
    )
    search: Text = Field("", max_length=100, description="Tokens that contain this come first.")
    separate: bool = Field(False, description="Separate start and end tokens, for a list.")


class Cell(TokenizerConfig):
    first: Index
    second: Index


class Draw(CountConfig, SampleConfig):
    pass


class Scored(CountConfig):
    text: Text = Field(max_length=MAX_PROMPT)


@routes.get("/bigram")
def bigram(text: TextRecord, query: Table) -> Answer:
    """The whole text's counts: `counts[i][j]` is how often `tokens[j]` follows `tokens[i]`."""
    config = CountConfig(smoothing=query.smoothing)
    return _ask(text, query, "table", config, query.top, query.search, query.separate)


@routes.get("/examples")
def examples(text: TextRecord, query: Cell) -> Answer:
    """The words behind one cell of the table."""
    return _ask(text, query, "examples", query.first, query.second)


@routes.post("/sample")
def sample_counted(text: TextRecord, body: Draw) -> Answer:
    """Samples from the count table, each with its draws."""
    sampling = SampleConfig(**body.model_dump(include=set(SampleConfig.model_fields)))
    if body.count * body.max_tokens > MAX_DRAWS:
        raise InputError(f"count × max_tokens may be at most {MAX_DRAWS:,}.", "max_tokens")
    return _ask(text, body, "sample", CountConfig(smoothing=body.smoothing), sampling)


@routes.post("/surprise")
def surprise_counted(text: TextRecord, body: Scored) -> Answer:
    """How surprised the count table is by each token of some text. Infinity is null."""
    return _ask(text, body, "surprise", CountConfig(smoothing=body.smoothing), body.text)


def _ask(text: TextRecord, tokens: TokenizerConfig, job: str, *args: object) -> Answer:
    return playground.library.count(me, text, tokens, job, *args)
