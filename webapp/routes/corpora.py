"""Texts: listing, adding, renaming, deleting and downloading them."""

from functools import partial
from pathlib import PurePath

from pydantic import TypeAdapter

from model.config import TokenizerConfig
from model.reading import MAX_BYTES, ReadOptions
from model.setting import Settings
from model.texts import TEXTS, Download
from webapp import downloads
from webapp.errors import NotFound
from webapp.routes.kit import Answer, Name, Routes, me, playground, read_body, require_owner
from webapp.scheduler.library import lane_for
from webapp.store.records import EVERYONE, TextRecord

routes = Routes("corpora", __name__, url_prefix="/api/corpora")

TOO_LARGE = "Use a part of the text: a megabyte is plenty for a small model."


class Rename(Settings):
    name: Name


@routes.get("")
def list_texts() -> Answer:
    """The built-in texts, those handed to the class, and your own."""
    shared = [text for text in playground.store.texts(EVERYONE) if text.id not in TEXTS]
    stored = [*shared, *playground.store.texts(me.id)]
    return {"corpora": [*map(_built_in, TEXTS), *map(_stored, stored)]}


@routes.post("")
def add_text(query: ReadOptions) -> tuple[Answer, int]:
    """Keep a text. The body is the file's bytes."""
    raw = read_body(MAX_BYTES, TOO_LARGE)
    playground.planner.check_room(me, len(raw))
    name = " ".join(PurePath(query.name.replace("\\", "/")).name.split())[:120] or "My text"
    name = TypeAdapter(Name).validate_python(name)
    return get_text(playground.library.add(me, raw, query, name)), 201


@routes.post("/preview")
def preview_text(query: ReadOptions) -> Answer:
    """How a file would be read, without keeping it. The body is the file's bytes."""
    raw = read_body(MAX_BYTES, TOO_LARGE)
    return playground.pool.call(me.id, "texts:preview", raw, query, lane=lane_for(len(raw)))


@routes.get("/<text>")
def get_text(text: TextRecord) -> Answer:
    """A text's sizes, and the losses of guessing and of counting on it."""
    dataset = playground.library.dataset(me, text, TokenizerConfig())
    answer = _stored(text) | {"facts": dataset.facts, "baselines": dataset.baselines}
    answer |= playground.pool.call(me.id, "texts:openings", playground.library.supply(dataset))
    return answer | (_built_in(text.id) if text.id in TEXTS else {})


@routes.patch("/<text>")
def rename_text(text: TextRecord, body: Rename) -> Answer:
    """Rename one of your texts."""
    require_owner(text.owner)
    playground.store.rename_text(text, body.name)
    playground.runs.follow_name(text)
    return _stored(text)


@routes.delete("/<text>")
def delete_text(text: TextRecord) -> Answer:
    """Delete one of your texts. Runs that were trained on it keep working."""
    require_owner(text.owner)
    playground.store.delete_text(text)
    return {}


@routes.post("/<id>/download")
def download_text(id: str) -> Answer:
    """Start fetching a built-in text. The list of texts shows the progress."""
    if id not in TEXTS or not isinstance(source := TEXTS[id].source, Download):
        raise NotFound("That is not a text that can be downloaded.")
    if not playground.library.is_ready(id):
        fetch = partial(downloads.fetch, source, playground.library.download_folder)
        playground.fetcher.start(id, source.size, fetch)
    return _built_in(id)


def _built_in(id: str) -> Answer:
    text = TEXTS[id]
    shown = ("name", "description", "credit", "mode", "group", "prompt")
    return {key: getattr(text, key) for key in shown} | {
        "id": id,
        "ready": playground.library.is_ready(id),
        "download_size": text.source.size if isinstance(text.source, Download) else None,
        "transfer": playground.fetcher.transfers.get(id),
        "own": False,
    }


def _stored(text: TextRecord) -> Answer:
    own = text.owner == me.id
    group = "Your texts" if own else "From your teacher"
    return text.model_dump(exclude={"owner"}) | {"group": group, "ready": True, "own": own}
