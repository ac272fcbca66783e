"""What routes share. A view's parameters say what it takes, and are filled in and checked here."""

import functools
from collections.abc import Callable
from typing import Annotated, Any, TypeVar, cast, get_type_hints

from flask import Blueprint, current_app, g, request
from pydantic import BaseModel, StringConstraints
from werkzeug.exceptions import Forbidden
from werkzeug.local import LocalProxy

from model.errors import InputError
from webapp import machine
from webapp.classroom.room import Classroom
from webapp.errors import NotFound, TooLarge
from webapp.playground import Playground
from webapp.questions import Answer as Answer
from webapp.store.records import Person

JSON_BYTES = 100_000
COOKIE = "lm_playground"
TEACHERS = "/api/teacher"  # only the teacher reaches a path that begins so

View = TypeVar("View", bound=Callable[..., Any])
Name = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=120, pattern=r"^[^\x00-\x1f\x7f-\x9f]+$"
    ),
]

playground = cast(Playground, LocalProxy(lambda: current_app.extensions["playground"]))
me = cast(Person, LocalProxy(lambda: g.person))


@LocalProxy
def _classroom() -> Classroom:
    if playground.classroom is None:
        raise NotFound("There is no class here. Start the playground with --class to teach one.")
    return playground.classroom


classroom = cast(Classroom, _classroom)


def public(view: View) -> View:
    """Open a route to people who have not joined the class. Put it below the route's line."""
    vars(view)["public"] = True
    return view


class Routes(Blueprint):
    """In its views, `body` and `query` are parsed as the models that they are annotated with,
    and `run` and `text` arrive as what the URL names, if the caller may see it."""

    def add_url_rule(
        self,
        rule: str,
        endpoint: str | None = None,
        view_func: Any = None,
        *args: Any,
        **options: Any,
    ) -> None:
        super().add_url_rule(rule, endpoint, _parsing(view_func), *args, **options)


def _parsing(view: Callable[..., Any]) -> Callable[..., Any]:
    takes = get_type_hints(view)

    @functools.wraps(view)
    def parse_and_call(**args: Any) -> Any:
        if "run" in args:
            args["run"] = playground.runs.get(g.person, args["run"])
        if "text" in args:
            args["text"] = playground.library.get(g.person, args["text"])
        if "body" in takes:
            args["body"] = takes["body"].model_validate_json(read_body(JSON_BYTES) or b"{}")
        if "query" in takes:
            query: type[BaseModel] = takes["query"]
            args["query"] = query.model_validate(request.args.to_dict(), strict=False)
        return view(**args)

    return parse_and_call


def read_body(limit: int, advice: str = "") -> bytes:
    """The request's bytes. Flask would cut a chunked body at its limit without a word."""
    if request.mimetype == "multipart/form-data":
        raise InputError("Send the bytes themselves, not a form: with curl, --data-binary @FILE.")
    if limit > JSON_BYTES:
        limit = min(limit, playground.planner.limits.upload_megabytes * 1_000_000)
        g.held.enter_context(playground.allowance(me).uploading)
    request.max_content_length = limit + 1
    if (request.content_length or 0) > limit or len(body := request.get_data()) > limit:
        raise TooLarge(f"That is over the limit of {limit / 1e6:.3g} MB. {advice}".strip())
    if len(body) < (request.content_length or 0):
        raise InputError("The upload broke off, so nothing was kept. Send it again.")
    if len(body) > machine.LARGE:
        g.held.callback(machine.release_memory)
    return body


def require_owner(owner: str) -> None:
    """A teacher may look at anyone's work, and all at shared texts. Only the owner changes it."""
    if owner != me.id:
        raise Forbidden("Only its owner can change this.")
