"""What every request passes through: who is asking, from where, and how errors are answered."""

from urllib.parse import urlsplit

from flask import Flask, Response, g, jsonify, request
from pydantic import ValidationError
from werkzeug.exceptions import Forbidden, HTTPException

from model.errors import InputError
from webapp.routes.kit import playground
from webapp.settings import is_loopback
from webapp.store.records import Person

ONLY_PERSON = Person(id="local")
HEADERS = {
    # Plotly needs inline styles, and blob: and data: to save a chart.
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
        "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def install(app: Flask) -> None:
    app.before_request(_refuse_other_sites)
    app.before_request(_identify)
    app.after_request(_add_headers)
    for kind in (InputError, ValidationError, HTTPException):
        app.register_error_handler(kind, _answer_error)


def _refuse_other_sites() -> None:
    """Any web page can send requests to localhost, or point its own name at it."""
    if not playground.settings.class_mode and not is_loopback(
        urlsplit(f"//{request.host}").hostname or ""
    ):
        raise Forbidden("Without --class, the playground answers only at localhost.")
    if request.method not in ("GET", "HEAD") and request.origin is not None:
        if request.origin.partition("://")[2] != request.host:
            raise Forbidden("This request came from another site.")


def _identify() -> None:
    if playground.settings.class_mode:
        raise Forbidden("Join the class first.")
    g.person = ONLY_PERSON


def _add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _answer_error(error: Exception) -> Response:
    if isinstance(error, ValidationError):
        error = InputError.from_validation(error)
    if isinstance(error, HTTPException):
        response = jsonify(error={"message": error.description})
        response.status_code = error.code or 500
        response.headers.extend(h for h in error.get_headers() if h[0] != "Content-Type")
        return response
    response = jsonify(
        error={key: value for key, value in vars(error).items() if value is not None}
    )
    response.status_code = getattr(error, "status", 400)
    return response
