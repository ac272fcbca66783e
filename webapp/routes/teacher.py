"""The teacher's routes. The guard keeps everyone else out of all that is under /api/teacher."""

from urllib.parse import quote

import segno
from flask import request
from pydantic import Field

from model.setting import Settings
from webapp.classroom import board
from webapp.classroom.room import Handout
from webapp.classroom.roster import RETURN_MINUTES
from webapp.contest import Budget
from webapp.errors import Conflict
from webapp.routes.joining import RequiredNickname
from webapp.routes.kit import TEACHERS, Answer, Routes, classroom, me, playground
from webapp.routes.summary import summarise
from webapp.settings import Limits

routes = Routes("teacher", __name__, url_prefix=TEACHERS)


class Address(Settings):
    address: str | None = Field(
        None,
        max_length=200,
        pattern=r"^https?://[^\s#?]+$",
        description="Where students reach the playground. By default, where you did.",
    )


class Switches(Settings):
    held: bool = Field(False, description="Pause all training.")
    joining: bool = Field(True, description="Let new students join.")


class NewHandout(Settings):
    corpus: str = Field("names", max_length=100, description="A text's id.")
    link: str = Field(
        "", max_length=20_000, description="Settings, as they stand after the page's #."
    )
    message: str = Field("", max_length=300)


class NewName(Settings):
    name: RequiredNickname


@routes.get("/board")
def get_board() -> Answer:
    """The rules, and every student with their current run and its held-out curve."""
    return dict(classroom.rules) | {
        "code": classroom.roster.join_code,
        "students": board.students(classroom),
    }


@routes.get("/invitation")
def invitation(query: Address) -> Answer:
    """The join link and its QR code."""
    return _invitation(query, classroom.roster.join_code)


@routes.post("/code")
def renew_code() -> Answer:
    """Replace the join code. Those who have joined stay."""
    if playground.settings.join_code:
        raise Conflict("LM_PLAYGROUND_JOIN_CODE fixes the code. Change it there, and restart.")
    return {"code": classroom.roster.renew_code()}


@routes.patch("/class")
def switch(body: Switches) -> Answer:
    """Pause or release all training, or close or open the class to new students."""
    return dict(classroom.decide(**body.model_dump(exclude_unset=True)))


@routes.delete("/class")
def end_class() -> Answer:
    """Erase every student with all their work, and what was handed out."""
    classroom.end()
    return {}


@routes.get("/settings")
def describe_settings() -> Answer:
    """The label, help and range of each limit and of each part of the budget."""
    groups: dict[str, type[Settings]] = {"limits": Limits, "budget": Budget}
    return {name: group.model_json_schema()["properties"] for name, group in groups.items()}


@routes.patch("/limits")
def set_limits(body: Limits) -> Answer:
    """Change the limits that are given. Work that has started is not stopped."""
    limits = classroom.rules.limits.model_copy(update=body.model_dump(exclude_unset=True))
    return dict(classroom.decide(limits=limits))


@routes.put("/budget")
def set_budget(body: Budget) -> Answer:
    """Set the leaderboard's text and budget. The text becomes readable by everyone."""
    text = classroom.share(playground.library.get(me, body.corpus))
    return dict(classroom.decide(budget=body.model_copy(update={"corpus": text.id})))


@routes.put("/handout")
def hand_out(body: NewHandout) -> Answer:
    """Hand a text and settings to everyone."""
    text = classroom.share(playground.library.get(me, body.corpus))
    handout = Handout(corpus=text.id, corpus_name=text.name, link=body.link, message=body.message)
    return dict(classroom.decide(handout=handout))


@routes.delete("/handout")
def withdraw_handout() -> Answer:
    """Stop showing the handout. Its text stays until the class ends."""
    return dict(classroom.decide(handout=None))


@routes.get("/students/<id>")
def get_student(id: str) -> Answer:
    """A student's runs, and the disk that they use."""
    return classroom.roster.student(id).model_dump() | {
        "runs": [summarise(record) for record in playground.runs.records(id)],
        "disk_bytes": playground.store.usage(id),
    }


@routes.patch("/students/<id>")
def rename_student(id: str, body: NewName) -> Answer:
    """Rename a student."""
    return classroom.roster.rename(id, body.name).model_dump()


@routes.delete("/students/<id>")
def remove_student(id: str) -> Answer:
    """Remove a student, and erase their work."""
    classroom.remove(classroom.roster.student(id).id)
    return {}


@routes.post("/students/<id>/return")
def let_return(id: str, body: Address) -> Answer:
    """A code that opens a student's workspace once, on another device."""
    code = classroom.roster.return_code(id)
    return _invitation(body, code, "return") | {"minutes": RETURN_MINUTES}


def _invitation(where: Address, code: str, kind: str = "code") -> Answer:
    """The code follows a #, which a browser does not send, so that no access log holds it."""
    address = f"{(where.address or request.url_root).rstrip('/')}/"
    link = f"{address}join#{kind}={quote(code)}"
    picture = segno.make_qr(link).svg_data_uri(border=3, light="#fff", omitsize=True)
    return {"address": address, "code": code, "link": link, "qr": picture}
