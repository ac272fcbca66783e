"""The page, what it loads, and what it needs to know before it draws."""

import functools
import gzip
import importlib.metadata
import mimetypes
from pathlib import Path

from flask import Response, render_template, request

from model.config import GROUPS
from model.presets import PRESETS
from model.reading import MAX_BYTES
from webapp.errors import Unavailable
from webapp.paths import shipped
from webapp.routes.kit import Answer, Routes, me, playground, public

routes = Routes("pages", __name__)

PLOTLY = importlib.metadata.distribution("plotly")

# Windows takes these from its registry, where .js is often text/plain. No module would then load.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/css", ".css")


@routes.get("/")
def index() -> str:
    """The playground."""
    return render_template(
        "index.html",
        plotly_version=PLOTLY.version,
        styles=static_files("css/*.css"),
        # Named up front, or the browser would find them one round trip at a time.
        modules=static_files("js/*.js", "js/p*/*.js", "js/views/count.js", "js/views/count/*.js"),
    )


@routes.get("/healthz")
@public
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
    limits = playground.planner.limits
    return {
        "settings": _settings(),
        "presets": PRESETS,
        "limits": limits.model_dump()
        | {"text_bytes": min(MAX_BYTES, limits.upload_megabytes * 1_000_000)}
        | {"model_bytes": playground.files.max_bytes},
        "class_mode": playground.settings.class_mode,
        "me": me.model_dump(),
    }


@routes.get("/plotly.min.js")
@public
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


def static_files(*patterns: str) -> list[str]:
    folder = shipped("static")
    paths = [path for pattern in patterns for path in sorted(folder.glob(pattern))]
    return [path.relative_to(folder).as_posix() for path in paths]


@functools.cache
def _settings() -> Answer:
    return {name: group.model_json_schema()["properties"] for name, group in GROUPS.items()}


@functools.cache
def _plotly_gzipped() -> bytes:
    script = Path(str(PLOTLY.locate_file("plotly/package_data/plotly.min.js")))
    return gzip.compress(script.read_bytes(), compresslevel=4)
