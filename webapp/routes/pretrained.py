"""Loading a real GPT-2, to inspect and sample."""

from functools import partial

from werkzeug.exceptions import Forbidden

from model.setting import Settings
from webapp import hub
from webapp.errors import Conflict
from webapp.routes.kit import Answer, Routes, me, playground
from webapp.routes.summary import describe
from webapp.scheduler.pretrained import add_pretrained

routes = Routes("pretrained", __name__, url_prefix="/api/pretrained")


class Choice(Settings):
    repo: hub.Repo


@routes.get("")
def list_pretrained() -> Answer:
    """The GPT-2s that can be loaded, with the progress of any download."""
    return {
        "installed": hub.is_installed(),
        "allowed": _allowed(),
        "models": [*map(_about, hub.MODELS)],
    }


@routes.post("")
def load_pretrained(body: Choice) -> tuple[Answer, int]:
    """A GPT-2 as one of your runs. A 202 means that it is downloading: ask again later."""
    if not _allowed():
        raise Forbidden("In a class, only the teacher can load a GPT-2.")
    if not hub.is_installed():
        raise Conflict(hub.NOT_INSTALLED)
    if not hub.is_present(body.repo):
        size = hub.MODELS[body.repo].size
        playground.fetcher.start(body.repo, size, partial(hub.fetch, body.repo))
        return _about(body.repo), 202
    return describe(add_pretrained(playground.runs, playground.viewer, me, body.repo)), 200


def _allowed() -> bool:
    return me.teacher or not playground.settings.class_mode


def _about(repo: hub.Repo) -> Answer:
    return {
        "repo": repo,
        "name": hub.MODELS[repo].name,
        "size": hub.MODELS[repo].size,
        "ready": hub.is_installed() and hub.is_present(repo),
        "transfer": playground.fetcher.transfers.get(repo),
    }
