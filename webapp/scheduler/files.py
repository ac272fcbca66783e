"""A run as files to take home, and a model file as a run."""

import secrets
from contextlib import suppress
from typing import Any

from model.config import MAX_HEADER
from model.errors import InputError
from model.run import Recipe, Score, State
from model.texts import TEXTS
from webapp.errors import Conflict
from webapp.scheduler import costs
from webapp.scheduler.library import lane_for
from webapp.scheduler.run import Run
from webapp.scheduler.runs import Runs
from webapp.store.records import EVERYONE, Curve, DatasetRecord, Person, RunRecord, TextRecord


class Files:
    def __init__(self, runs: Runs) -> None:
        self.runs, self.store, self.planner = runs, runs.store, runs.planner
        self.viewer, self.pool = runs.coach.viewer, runs.coach.pool
        self.library = self.planner.library

    @property
    def max_bytes(self) -> int:
        limits = self.planner.limits
        return min(4 * limits.weights + MAX_HEADER, limits.upload_megabytes * 1_000_000)

    def model_file(self, person: Person, run: Run, step: int | None) -> bytes:
        record = run.record
        _require_own_weights(run)
        step, model = self.viewer.model(run, step)
        about = record.model_dump(include={"name", "corpus_name"}) | {
            "step": step,
            "corpus": record.corpus if record.corpus in TEXTS else "",
            "text_digest": record.dataset.digest,
        }
        args = model, self.viewer.dataset(run), record.recipe.latest, about
        return self._pack(person, "exporting:model_file", args, record.state_size // 10)

    def transformers_folder(self, person: Person, run: Run, step: int | None) -> bytes:
        _require_own_weights(run)
        args = self.viewer.model(run, step)[1], self.viewer.dataset(run)
        return self._pack(person, "exporting:transformers_folder", args, run.record.state_size // 3)

    def project(self, person: Person, run: Run) -> bytes:
        """A run that is not finished is repeated up to its current weights."""
        run.require_own_training()
        with run.changed:
            record = run.record
            end = (
                (None, record.val_loss) if record.state == "finished" else (record.head or 0, None)
            )
            args = self.viewer.dataset(run), record.recipe, *end
        return self._pack(person, "project:project", args, record.dataset.size)

    def obstacles(self, person: Person, run: Run) -> dict[str, str | None]:
        """Why each kind of file cannot be made of this run, or None where it can."""
        reasons: dict[str, str | None] = {"model": None, "project": None}
        for kind, check in ("model", _require_own_weights), ("project", Run.require_own_training):
            try:
                check(run)
            except InputError as error:
                reasons[kind] = error.message
        reasons["transformers"] = (
            reasons["model"] or self.viewer.ask(person.id, run, "exporting:gpt2_obstacle")["reason"]
        )
        return reasons

    def import_model(self, person: Person, saved: bytes, name: str | None) -> Run:
        """A file's own claims of quality are never believed: it is scored here, or not at all."""
        self.planner.check_room(person, len(saved))
        limit, lane = self.planner.limits.weights, lane_for(len(saved) // 10)
        file = self.pool.call(person.id, "exporting:read_model_file", saved, limit, lane=lane)
        about, curve = file["about"], Curve()
        fields: dict[str, Any] = {
            "corpus": "",
            "corpus_name": about["corpus_name"] or "Unknown text",
        }
        if (text := self._its_text(person, about)) and (
            scored := self._score(person, saved, text, file["config"])
        ):
            dataset, score = scored
            curve.scores.append(score)
            fields = {"corpus": text.id, "corpus_name": text.name}
            fields |= {"val_loss": score.loss, "accuracy": score.accuracy}
        else:
            described, content = file["dataset"]
            key = secrets.token_hex(16)  # as a digest, it is unlike any text's
            dataset = DatasetRecord(key=key, digest=key, size=len(content), **described)
            self.store.save_dataset(dataset, content)
        record = RunRecord(
            owner=person.id,
            name=name or f"{about['name'][:109] or 'Model'} (imported)",
            dataset=dataset,
            recipe=Recipe(config=file["config"]),
            origin="imported",
            state="finished",
            step=about["step"],
            **fields,
        )
        try:
            return self.runs.add(person, record, curve, State(record.step, file["weights"], b""))
        except InputError:
            self.store.delete_run(record)  # and with it, a dataset that nothing else uses
            raise

    def _its_text(self, person: Person, about: dict[str, Any]) -> TextRecord | None:
        """The text that a model says it learned from, if this person has the very same one."""
        if about["corpus"] in TEXTS and self.library.is_ready(about["corpus"]):
            self.library.get(person, about["corpus"])  # stores it, if this is its first use
        texts = [*self.store.texts(person.id), *self.store.texts(EVERYONE)]
        return next((text for text in texts if text.digest == about["text_digest"]), None)

    def _score(
        self, person: Person, saved: bytes, text: TextRecord, config: Any
    ) -> tuple[DatasetRecord, Score] | None:
        dataset = self.library.dataset(person, text, config)
        facts = dataset.facts
        with suppress(InputError):  # too long to score: the model still works without its text
            costs.check_reading(self.planner.limits, config, facts, 1, facts.val_tokens, "file")
            args = "exporting:score_model_file", saved, self.library.supply(dataset)
            if facts.val_tokens and (score := self.pool.call(person.id, *args, lane="bulk")):
                return dataset, score
        return None

    def _pack(self, person: Person, job: str, args: tuple[Any, ...], work: int) -> bytes:
        content: bytes = self.pool.call(person.id, job, *args, lane=lane_for(work))
        return content


def _require_own_weights(run: Run) -> None:
    if run.record.origin == "pretrained":
        raise Conflict("This model was trained elsewhere. Get its files from Hugging Face.")
