"""Taking a run or a text's counts home, and bringing a model back."""

from flask import Response
from pydantic import Field

from model.config import TokenizerConfig
from model.setting import Settings
from webapp.questions import Index
from webapp.routes.download import download
from webapp.routes.kit import Answer, Name, Routes, me, playground, read_body
from webapp.routes.spreadsheet import MAX_ROWS, csv_download
from webapp.routes.summary import describe
from webapp.scheduler.run import Run
from webapp.store.records import TextRecord

routes = Routes("files", __name__, url_prefix="/api")


class AtStep(Settings):
    step: Index | None = Field(None, description="A checkpoint's step. By default, the latest.")


class Named(Settings):
    name: Name | None = Field(None, description="By default, the name that the file holds.")


@routes.get("/runs/<run>/files")
def list_files(run: Run) -> Answer:
    """Why a run's `model`, `project` or `transformers` file cannot be made; null where it can."""
    return {"obstacles": playground.files.obstacles(me, run)}


@routes.get("/runs/<run>/model.safetensors")
def model_file(run: Run, query: AtStep) -> Response:
    """A run's weights, with its config and tokenizer in the metadata."""
    content = playground.files.model_file(me, run, query.step)
    return download(run.record.name, "safetensors", content)


@routes.get("/runs/<run>/project.zip")
def project(run: Run) -> Response:
    """Our source, the text, the config and a script that repeats the run."""
    return download(f"{run.record.name} project", "zip", playground.files.project(me, run))


@routes.get("/runs/<run>/transformers.zip")
def transformers_folder(run: Run, query: AtStep) -> Response:
    """A folder that the transformers library loads. The settings must be ones that GPT-2 has."""
    content = playground.files.transformers_folder(me, run, query.step)
    return download(f"{run.record.name} transformers", "zip", content)


@routes.post("/runs/import")
def import_model(query: Named) -> tuple[Answer, int]:
    """Keep a model file as a run. The body is the file's bytes."""
    advice = f"A model here has at most {playground.planner.limits.weights:,} weights."
    saved = read_body(playground.files.max_bytes, advice)
    return describe(playground.files.import_model(me, saved, query.name)), 201


@routes.get("/corpora/<text>/bigram.csv")
def counts_csv(text: TextRecord, query: TokenizerConfig) -> Response:
    """Every pair of tokens in the whole text, with its count and unsmoothed probability."""
    data = playground.library.supply(playground.library.dataset(me, text, query))
    rows = playground.pool.call(me.id, "exporting:count_rows", data, MAX_ROWS)["rows"]
    return csv_download(f"{text.name} counts", [("first", "second", "count", "probability"), *rows])
