"""Reading and writing texts, datasets and runs.

A file is written whole before the row that names it, and deleted after, so a crash at any moment
leaves no row without its file.
"""

import errno
import os
import shutil
import threading
from pathlib import Path

import filelock

from model.errors import InputError
from model.run import Score, State
from webapp.errors import DiskFull, NotFound
from webapp.store.database import DISK_FULL, Database
from webapp.store.records import Curve, DatasetRecord, RunRecord, TextRecord, new_id

SPARE_DATASETS = 9  # per text, kept although no run uses them: one for each stop of the slider
SPARE_BYTES = 500_000_000  # of all such datasets: they count towards nobody's limit
DATABASE_ROOM = 5_000_000  # bytes that files leave free: even deleting a run writes to it
TEXT_GONE = "That text is gone. Choose a text again."


def lock_folder(folder: Path) -> filelock.BaseFileLock:
    """Claim a data folder. The wait covers a server that is still shutting down."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / "lock", thread_local=False)
    try:
        lock.acquire(timeout=2)
    except filelock.Timeout:
        raise InputError(
            f"Another LM Playground is using {folder}. Stop it, or choose another --data-dir."
        ) from None
    return lock


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._claim = lock_folder(folder)
        self._tidying = threading.RLock()  # so that a file is not swept between write and row
        self.db = Database(folder / "playground.sqlite")
        if self.db.run("SELECT 1 FROM texts"):  # with a lost database, the files are all there is
            self._drop_strays()

    def close(self) -> None:
        self.db.close()
        self._claim.release()

    def meta(self, key: str) -> str | None:
        rows = self.db.run("SELECT value FROM meta WHERE key = ?", key)
        return rows[0][0] if rows else None

    def set_meta(self, key: str, value: str) -> None:
        self.db.put("meta", key=key, value=value)

    def erase(self, owner: str) -> None:
        """Delete all that is stored about a person."""
        for run in self.runs(owner):
            self.delete_run(run)
        for text in self.texts(owner):
            self.delete_text(text)
        with self._tidying:  # a dataset may have been made while its text was being deleted
            for (digest,) in self.db.run(
                "SELECT digest FROM datasets EXCEPT SELECT digest FROM texts"
            ):
                self._sweep(digest)
        self.db.erase(owner)

    def usage(self, owner: str) -> int:
        """Bytes of a person's texts and runs, and of the datasets that their runs keep."""
        [(size,)] = self.db.run(
            """SELECT (SELECT total(size) FROM texts WHERE owner = ?)
                    + (SELECT total(size) FROM runs WHERE owner = ?)
                    + (SELECT total(size) FROM datasets
                       WHERE key IN (SELECT dataset FROM runs WHERE owner = ?))""",
            *[owner] * 3,
        )
        return int(size)

    # Texts

    def save_text(self, record: TextRecord, content: bytes | None = None) -> None:
        with self._tidying:
            path = self._text_path(record.digest)
            if not path.exists():  # Windows cannot replace a file that someone is reading
                if content is None:
                    raise NotFound(TEXT_GONE, "corpus")
                _write(path, content)
            row = record.model_dump(include={"id", "owner", "digest", "size"})
            self.db.put("texts", **row, record=record.model_dump_json())

    def rename_text(self, record: TextRecord, name: str) -> None:
        """Unlike saving it again, this cannot bring back a text that was deleted meanwhile."""
        record.name = name
        self.db.run("UPDATE texts SET record = ? WHERE id = ?", record.model_dump_json(), record.id)

    def text(self, id: str) -> TextRecord | None:
        rows = self.db.run("SELECT record FROM texts WHERE id = ?", id)
        return TextRecord.model_validate_json(rows[0][0]) if rows else None

    def texts(self, owner: str) -> list[TextRecord]:
        rows = self.db.run("SELECT record FROM texts WHERE owner = ? ORDER BY rowid", owner)
        return [TextRecord.model_validate_json(record) for (record,) in rows]

    def text_content(self, record: TextRecord) -> bytes:
        return _read(self._text_path(record.digest), TEXT_GONE, "corpus")

    def delete_text(self, record: TextRecord) -> None:
        with self._tidying:
            self.db.run("DELETE FROM texts WHERE id = ?", record.id)
            if not self.db.run("SELECT 1 FROM texts WHERE digest = ?", record.digest):
                self._text_path(record.digest).unlink(missing_ok=True)
            self._sweep(record.digest)

    # Datasets

    def save_dataset(self, record: DatasetRecord, content: bytes) -> None:
        with self._tidying:
            _write(self._dataset_path(record.key), content)
            self._sweep(record.digest)
            self._drop_datasets(
                self.db.run(
                    """SELECT key FROM (
                           SELECT key, sum(size) OVER (ORDER BY rowid DESC) AS with_newer
                           FROM datasets WHERE key NOT IN (SELECT dataset FROM runs))
                       WHERE with_newer > ?""",
                    SPARE_BYTES,
                )
            )
            row = record.model_dump(include={"key", "digest", "size"})
            self.db.put("datasets", **row, record=record.model_dump_json())

    def dataset(self, key: str) -> DatasetRecord | None:
        rows = self.db.run("SELECT record FROM datasets WHERE key = ?", key)
        return DatasetRecord.model_validate_json(rows[0][0]) if rows else None

    def dataset_content(self, key: str) -> bytes:
        return _read(self._dataset_path(key), TEXT_GONE, "corpus")

    def require_dataset(self, key: str) -> None:
        """Only a stored run holds on to its dataset: a plan's may have been swept."""
        with self._tidying:
            if self.dataset(key) is None:
                raise NotFound(TEXT_GONE, "corpus")

    # Runs

    def save_run(self, record: RunRecord, curve: Curve, states: list[State]) -> None:
        """Store a run with its new states, and drop the states that it no longer keeps."""
        for state in states:
            _write(self._state_path(record.id, state.step, "weights"), state.weights)
            _write(self._state_path(record.id, state.step, "optimizer"), state.optimizer)
        saved = curve.model_dump_json()
        self.db.put(
            "runs",
            id=record.id,
            owner=record.owner,
            dataset=record.dataset.key,
            size=record.size + len(saved),
            active=record.active,
            record=record.model_dump_json(),
            curve=saved,
        )
        for path in (self.folder / "runs" / record.id).glob("*.safetensors"):
            step = path.name.partition(".")[0]  # macOS leaves files such as ._0.weights.safetensors
            if step.isdecimal() and int(step) not in record.kept_steps:
                path.unlink()

    def run(self, id: str) -> tuple[RunRecord, Curve] | None:
        for record, curve in self.db.run("SELECT record, curve FROM runs WHERE id = ?", id):
            return RunRecord.model_validate_json(record), Curve.model_validate_json(curve)
        return None

    def runs(self, owner: str) -> list[RunRecord]:
        rows = self.db.run("SELECT record FROM runs WHERE owner = ? ORDER BY rowid", owner)
        return [RunRecord.model_validate_json(record) for (record,) in rows]

    def runs_on(self, digest: str) -> list[RunRecord]:
        """Everyone's runs on one text that are not training."""
        rows = self.db.run(
            "SELECT record FROM runs WHERE NOT active "
            "AND dataset IN (SELECT key FROM datasets WHERE digest = ?)",
            digest,
        )
        return [RunRecord.model_validate_json(record) for (record,) in rows]

    def latest_runs(self) -> list[tuple[RunRecord, list[Score]]]:
        """Each person's newest run, with its held-out scores."""
        rows = self.db.run(
            "SELECT record, json_remove(curve, '$.losses') FROM runs "
            "WHERE rowid IN (SELECT max(rowid) FROM runs GROUP BY owner)"
        )
        return [
            (RunRecord.model_validate_json(record), Curve.model_validate_json(curve).scores)
            for record, curve in rows
        ]

    def run_counts(self) -> dict[str, int]:
        return dict(self.db.run("SELECT owner, count(*) FROM runs GROUP BY owner"))

    def next_run_number(self, owner: str) -> int:
        """Counts on past deleted runs, so that default names do not repeat."""
        [(number,)] = self.db.run(
            "INSERT INTO run_numbers VALUES (?, 1) "
            "ON CONFLICT DO UPDATE SET latest = latest + 1 RETURNING latest",
            owner,
        )
        return int(number)

    def active_run_ids(self) -> list[str]:
        return [id for (id,) in self.db.run("SELECT id FROM runs WHERE active ORDER BY rowid")]

    def state(self, run_id: str, step: int) -> State:
        gone = f"This run's weights of step {step} are gone."
        paths = (self._state_path(run_id, step, part) for part in ("weights", "optimizer"))
        return State(step, *(_read(path, gone) for path in paths))

    def delete_run(self, record: RunRecord) -> None:
        with self._tidying:
            self.db.run("DELETE FROM runs WHERE id = ?", record.id)
            shutil.rmtree(self.folder / "runs" / record.id, ignore_errors=True)
            self._sweep(record.dataset.digest)

    def _sweep(self, digest: str) -> None:
        """Drop a text's datasets that no run uses: the older ones, or all if the text is gone."""
        spare = SPARE_DATASETS if self.db.run("SELECT 1 FROM texts WHERE digest = ?", digest) else 0
        unused = self.db.run(
            "SELECT key FROM datasets WHERE digest = ? AND key NOT IN (SELECT dataset FROM runs) "
            "ORDER BY rowid DESC",
            digest,
        )
        self._drop_datasets(unused[spare:])

    def _drop_datasets(self, rows: list[tuple[str]]) -> None:
        for (key,) in rows:
            self.db.run("DELETE FROM datasets WHERE key = ?", key)
            self._dataset_path(key).unlink(missing_ok=True)

    def _drop_strays(self) -> None:
        """Delete the files that a crash left without a row."""
        named = {
            *(self._text_path(digest) for (digest,) in self.db.run("SELECT digest FROM texts")),
            *(self._dataset_path(key) for (key,) in self.db.run("SELECT key FROM datasets")),
            *(self.folder / "runs" / id for (id,) in self.db.run("SELECT id FROM runs")),
        }
        # Only names that this store gives: the folder may be one that holds other things too.
        hex = "[0-9a-f]"
        for pattern in (
            f"texts/{hex * 64}.txt",
            f"datasets/{hex * 32}.safetensors",
            f"runs/{hex * 12}",
            f"*/{hex * 12}.partial",
            f"runs/*/{hex * 12}.partial",
        ):
            for path in set(self.folder.glob(pattern)) - named:
                if path.is_dir():
                    shutil.rmtree(path)
                else:
                    path.unlink()

    def _text_path(self, digest: str) -> Path:
        return self.folder / "texts" / f"{digest}.txt"

    def _dataset_path(self, key: str) -> Path:
        return self.folder / "datasets" / f"{key}.safetensors"

    def _state_path(self, run_id: str, step: int, part: str) -> Path:
        return self.folder / "runs" / run_id / f"{step}.{part}.safetensors"


def _read(path: Path, gone: str, field: str | None = None) -> bytes:
    """Its owner may have deleted it since its row was read."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise NotFound(gone, field) from None


def _write(path: Path, content: bytes) -> None:
    """The file appears whole or not at all."""
    partial = path.with_name(f"{new_id()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if shutil.disk_usage(path.parent).free < len(content) + DATABASE_ROOM:
            raise DiskFull(DISK_FULL)
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise DiskFull(DISK_FULL) from error
        raise
