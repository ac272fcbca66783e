"""What every request passes through: who is asking, from where, and how errors are answered.

In a class, a route needs a session unless it is marked `public`, and the teacher's session if it
is under /api/teacher. So a new route is closed until someone opens it.
"""

from concurrent.futures import CancelledError
from contextlib import ExitStack
from urllib.parse import urlsplit

from flask import Flask, Response, current_app, g, jsonify, request
from pydantic import ValidationError
from werkzeug.exceptions import Forbidden, HTTPException, Unauthorized

from model.errors import InputError
from webapp.errors import TooMany, Unavailable
from webapp.routes.class_pages import join_page
from webapp.routes.kit import COOKIE, TEACHERS, playground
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
PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Real-IP")


def install(app: Flask) -> None:
    app.before_request(_refuse_other_sites)
    app.before_request(_identify)
    app.after_request(_add_headers)
    app.teardown_request(_finish)
    for kind in (InputError, ValidationError, HTTPException, CancelledError):
        app.register_error_handler(kind, _answer_error)


def _refuse_other_sites() -> None:
    """Any web page can send requests to localhost, or point its own name at it."""
    if not playground.classroom and (
        not is_loopback(urlsplit(f"//{request.host}").hostname or "")
        or any(header in request.headers for header in PROXY_HEADERS)
    ):
        raise Forbidden("Without --class, the playground answers only at localhost.")
    writes = request.method not in ("GET", "HEAD")
    if writes and request.origin is not None and request.origin.partition("://")[2] != request.host:
        raise Forbidden(
            "This request came from another site, or through a proxy that changes the Host header."
        )


def _identify() -> str | None:
    g.held = ExitStack()  # what the request holds until it is answered
    if not (room := playground.classroom):
        g.person = ONLY_PERSON
        return None
    g.person = room.roster.identify(request.cookies.get(COOKIE, ""))
    view = current_app.view_functions.get(request.endpoint or "")
    if view is None or request.endpoint == "static" or getattr(view, "public", False):
        return None
    if g.person is None:
        if request.endpoint == "pages.index":  # at the same address, so that a link's # survives
            return join_page()
        raise Unauthorized("Join the class first.")
    if g.person.teacher:  # whom no limit may lock out of changing it
        return None
    if request.path.startswith(TEACHERS):
        raise Forbidden("Only the teacher can do this.")
    g.held.enter_context(playground.allowance(g.person).request(room.rules.limits))
    return None


def _finish(_: BaseException | None) -> None:
    g.pop("held", ExitStack()).close()
    room, person = playground.classroom, g.get("person")
    if room and person and not room.roster.has(person):
        room.remove(person.id)  # they were removed meanwhile, and this may have stored something


def _add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _answer_error(error: Exception) -> Response:
    if isinstance(error, ValidationError):
        error = InputError.from_validation(error)
    if isinstance(error, CancelledError):  # it was waiting for a worker
        error = Unavailable("The server is shutting down.")
    if isinstance(error, HTTPException):
        response = jsonify(error={"message": error.description})
        response.status_code = error.code or 500
        response.headers.extend(h for h in error.get_headers() if h[0] != "Content-Type")
        return response
    response = jsonify(
        error={key: value for key, value in vars(error).items() if value is not None}
    )
    response.status_code = getattr(error, "status", 400)
    if isinstance(error, TooMany):
        response.headers["Retry-After"] = "1"
    return response
