"""The page, what it loads, and what it needs to know before it draws."""

import functools
import gzip
import importlib.metadata
from pathlib import Path

from flask import Response, render_template, request

from model.config import CONFIGS, CountConfig, SampleConfig
from model.presets import PRESETS
from model.reading import MAX_BYTES
from webapp.errors import Unavailable
from webapp.paths import shipped
from webapp.routes.kit import Answer, Routes, me, playground

routes = Routes("pages", __name__)

PLOTLY = importlib.metadata.distribution("plotly")


@routes.get("/")
def index() -> str:
    """The playground."""
    static = shipped("static")
    return render_template(
        "index.html",
        plotly_version=PLOTLY.version,
        styles=[path.relative_to(static).as_posix() for path in sorted(static.glob("css/*.css"))],
    )


@routes.get("/healthz")
def health() -> Answer:
    """200 once the server can train."""
    measured = playground.planner.measured
    if not measured.done():
        raise Unavailable("The workers are starting.")
    if error := measured.exception():
        raise Unavailable(str(error))
    return {"ok": True}


@routes.get("/api/schema")
def schema() -> Answer:
    """Every setting with its range and help, the presets, and the limits."""
    return {
        "settings": _settings(),
        "presets": PRESETS,
        "limits": playground.planner.limits.model_dump() | {"text_bytes": MAX_BYTES},
        "class_mode": playground.settings.class_mode,
        "me": me.model_dump(),
    }


@routes.get("/plotly.min.js")
def plotly() -> Response:
    """Plotly, from its Python package. The page puts the version in the URL, so it is cached."""
    response = Response(mimetype="text/javascript")
    response.cache_control.max_age, response.cache_control.immutable = 365 * 86_400, True
    response.vary.add("Accept-Encoding")
    if "gzip" in request.accept_encodings:
        response.data, response.content_encoding = _plotly_gzipped(), "gzip"
    else:
        response.data = gzip.decompress(_plotly_gzipped())
    return response


@functools.cache
def _settings() -> Answer:
    groups = {**CONFIGS, "sample": SampleConfig, "count": CountConfig}
    return {name: group.model_json_schema()["properties"] for name, group in groups.items()}


@functools.cache
def _plotly_gzipped() -> bytes:
    script = Path(str(PLOTLY.locate_file("plotly/package_data/plotly.min.js")))
    return gzip.compress(script.read_bytes(), compresslevel=4)
