"""Texts: the built-in ones, a person's own, and each as tokens."""

import hashlib
import threading
from weakref import WeakValueDictionary

from model.config import TokenizerConfig
from model.reading import ReadOptions
from model.texts import TEXTS, Download
from webapp import downloads
from webapp.errors import Conflict, NotFound
from webapp.questions import Answer
from webapp.scheduler.pool import Lane, Pool
from webapp.scheduler.workers import Supply
from webapp.store import Store
from webapp.store.records import EVERYONE, DatasetRecord, Person, TextRecord

QUICK_BYTES = 300_000  # a text that a worker gets through in an instant


def lane_for(size: int) -> Lane:
    return "now" if size <= QUICK_BYTES else "bulk"


class Library:
    def __init__(self, store: Store, pool: Pool) -> None:
        self.store, self.pool = store, pool
        self.download_folder = store.folder / "downloads"
        self._making: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._lock = threading.Lock()

    def get(self, person: Person, id: str) -> TextRecord:
        if id in TEXTS:
            return self.store.text(id) or self._make_built_in(person, id)
        record = self.store.text(id)
        if record is None or not (record.owner in (person.id, EVERYONE) or person.teacher):
            raise NotFound("There is no such text. It may have been deleted.", "corpus")
        return record

    def is_ready(self, id: str) -> bool:
        """Whether a built-in text can be used without a download."""
        source = TEXTS[id].source
        return (
            not isinstance(source, Download)
            or self.store.text(id) is not None
            or downloads.is_present(source, self.download_folder)
        )

    def add(self, person: Person, raw: bytes, options: ReadOptions, name: str) -> TextRecord:
        lane = lane_for(len(raw))
        fields, content = self.pool.call(person.id, "texts:read_upload", raw, options, lane=lane)
        record = TextRecord(owner=person.id, name=name, **fields)
        self.store.save_text(record, content)
        try:
            self.dataset(person, record, TokenizerConfig())
        except Exception:
            self.store.delete_text(record)
            raise
        return record

    def dataset(self, person: Person, text: TextRecord, config: TokenizerConfig) -> DatasetRecord:
        config = TokenizerConfig.among(dict(config))
        size = config.bpe_vocab if config.tokenizer == "bpe" else ""
        key = hashlib.sha256(f"{text.digest} {config.tokenizer}{size}".encode()).hexdigest()[:32]
        with self._only_one_makes(key):
            if record := self.store.dataset(key):
                return record
            args = self.store.text_content(text), text.mode, text.task, config
            lane = lane_for(text.size * (5 if size else 1))
            fields, content = self.pool.call(person.id, "texts:tokenize", *args, lane=lane)
            record = DatasetRecord(key=key, digest=text.digest, size=len(content), **fields)
            self.store.save_dataset(record, content)
            return record

    def count(
        self, person: Person, text: TextRecord, tokens: TokenizerConfig, job: str, *args: object
    ) -> Answer:
        """The answer of a job on the text's counts, with the text's sizes and baselines."""
        dataset = self.dataset(person, text, tokens)
        answer: Answer = self.pool.call(person.id, f"counting:{job}", self.supply(dataset), *args)
        return answer | {"facts": dataset.facts, "baselines": dataset.baselines}

    def supply(self, dataset: DatasetRecord) -> Supply:
        """The dataset as a job's argument."""
        key = dataset.key
        return Supply(key, "texts:open_dataset", lambda: (self.store.dataset_content(key),))

    def _make_built_in(self, person: Person, id: str) -> TextRecord:
        text = TEXTS[id]
        if not self.is_ready(id):
            raise Conflict(
                f"“{text.name}” is not downloaded yet. Choose it in the page's text picker, or run "
                "`lm-playground fetch`.",
                "corpus",
            )
        with self._only_one_makes(id):
            if record := self.store.text(id):
                return record
            raw = None
            if isinstance(text.source, Download):
                raw = (self.download_folder / text.source.file).read_bytes()
            fields, content = self.pool.call(person.id, "texts:make_built_in", id, raw)
            record = TextRecord(id=id, owner=EVERYONE, name=text.name, **fields)
            self.store.save_text(record, content)
            return record

    def _only_one_makes(self, key: str) -> threading.Lock:
        """A class asks for the same thing at the same moment."""
        with self._lock:
            return self._making.setdefault(key, threading.Lock())
