"""A real GPT-2 as a run that has already finished."""

import hashlib
import threading

from model.run import Recipe
from webapp import hub
from webapp.scheduler.run import Run
from webapp.scheduler.runs import Runs
from webapp.scheduler.viewer import PRETRAINED_WORKER, Viewer, pretrained_model
from webapp.store.records import Curve, DatasetRecord, Person, RunRecord

_adding = threading.Lock()  # or a double click would add it twice


def add_pretrained(runs: Runs, viewer: Viewer, person: Person, repo: hub.Repo) -> Run:
    """The person's run of this model, which is added unless they have it."""
    with _adding:
        for record in runs.records(person.id):
            if record.origin == "pretrained" and record.corpus == repo:
                return runs.get(person, record.id)
        config, fields, content = viewer.pool.call(
            person.id,
            "pretrained:describe",
            pretrained_model(repo),
            repo,
            worker=PRETRAINED_WORKER,
            threads=viewer.planner.cores,
        )
        digest = hashlib.sha256(repo.encode()).hexdigest()
        dataset = DatasetRecord(key=digest[:32], digest=digest, size=len(content), **fields)
        runs.store.save_dataset(dataset, content)
        record = RunRecord(
            owner=person.id,
            name=hub.MODELS[repo].name,
            corpus=repo,
            corpus_name="Web pages",
            dataset=dataset,
            recipe=Recipe(config=config),
            origin="pretrained",
            state="finished",
        )
        return runs.add(person, record, Curve())
