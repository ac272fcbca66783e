"""Answering with a file for the browser to save."""

import io
import re

from flask import Response, send_file

TYPES = {"csv": "text/csv", "safetensors": "application/octet-stream", "zip": "application/zip"}


def download(name: str, extension: str, content: bytes) -> Response:
    """`name` may be anything that a user typed: only its letters and digits are used."""
    name = re.sub("^GPT #", "GPT run ", name)  # or GPT #2 would be saved as GPT-2
    stem = "-".join(re.findall(r"[^\W_]+(?:\.\d+)?", name))[:60] or "download"
    response = send_file(io.BytesIO(content), TYPES[extension], True, f"{stem}.{extension}")
    response.headers["Cache-Control"] = "no-store"
    return response
