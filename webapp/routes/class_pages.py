"""The join page and the teacher's board. Both are empty shells: what they show needs a session."""

from flask import g, render_template

from webapp.routes.kit import Routes, classroom, public
from webapp.routes.pages import PLOTLY, static_files

routes = Routes("class_pages", __name__)


@routes.get("/join")
@public
def join_page() -> str:
    """Where a student types the code and a nickname."""
    return _page("join", "Join the class")


@routes.get("/teacher")
@public
def board_page() -> str:
    """The teacher's board."""
    return _page("board", "Class board")


def _page(script: str, title: str) -> str:
    return render_template(
        "class.html",
        script=script,
        title=title,
        me=classroom and g.person,  # without a class, `classroom` refuses
        plotly_version=PLOTLY.version,
        styles=static_files("css/*.css"),
    )
