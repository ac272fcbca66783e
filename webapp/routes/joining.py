"""A student's side of the class: joining, leaving, and hearing from the teacher."""

import unicodedata
from typing import Annotated

from flask import Response, g, jsonify, request
from pydantic import AfterValidator, Field

from model.errors import InputError
from model.setting import Settings
from webapp.routes.kit import COOKIE, Answer, Routes, classroom, me, playground, public

routes = Routes("joining", __name__, url_prefix="/api")

SESSION_DAYS = 180
JOINERS = "\u200c\u200d"  # invisible, but Persian and some emoji need them


def _tidy(name: str) -> str:
    """Without what cannot be seen, such as marks that reverse the text after them."""
    kept = [
        c if c in JOINERS or c.isspace() or unicodedata.category(c) not in ("Cc", "Cf") else ""
        for c in unicodedata.normalize("NFC", name)
    ]
    return " ".join("".join(kept).split()).strip(f" {JOINERS}")


def _not_blank(name: str) -> str:
    if not name:
        raise InputError("Choose a nickname.", "name")
    return name


Nickname = Annotated[str, Field(max_length=40), AfterValidator(_tidy)]
RequiredNickname = Annotated[Nickname, AfterValidator(_not_blank)]


class Join(Settings):
    code: str = Field(max_length=200, description="The join code, a return code or the key.")
    name: Nickname = Field("", description="A nickname. Only the join code needs one.")


@routes.post("/join")
@public
def join(body: Join) -> Response:
    """Join the class, return to a workspace, or sign in as the teacher. Sets a session cookie."""
    person = classroom.admit(request.remote_addr or "", body.code, body.name, g.person)
    response = jsonify(me=person)
    response.set_cookie(
        COOKIE,
        classroom.roster.sign_in(person),
        max_age=SESSION_DAYS * 86_400,
        path=f"{request.script_root}/",
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )
    classroom.roster.end_session(request.cookies.get(COOKIE, ""))
    return response


@routes.post("/leave")
def leave() -> Response:
    """Sign out on this device. The workspace stays, and a return code opens it again."""
    classroom.roster.end_session(request.cookies.get(COOKIE, ""))
    response = jsonify({})
    response.delete_cookie(COOKIE, path=f"{request.script_root}/")
    return response


@routes.get("/class")
def class_news() -> Answer:
    """Who you are, whether training is paused, and the teacher's handout."""
    return {
        "me": me.model_dump(),
        "held": classroom.rules.held,
        "handout": classroom.rules.handout,
        "people_training": playground.coach.people(),
    }
