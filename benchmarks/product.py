"""Timing the playground: through HTTP as a page uses it, or in a process set up like a worker."""

import multiprocessing
import os
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

import platformdirs

from model.corpus import Corpus
from model.hardware import WORKER_ENVIRONMENT
from model.presets import CLASSIC, Values
from model.reading import ReadOptions, read
from model.texts import TEXTS, Download
from tests.harness import Client, Server
from webapp import downloads

# nanoGPT's CPU run, as settings of the playground.
NANOGPT: Values = CLASSIC | {
    "n_layer": 4,
    "n_head": 4,
    "n_embd": 128,
    "block_size": 64,
    "batch_size": 12,
    "activation": "gelu",
    "bias": False,
    "tie_embeddings": True,
    "learning_rate": 0.001,
    "weight_decay": 0.1,
    "warmup_steps": 100,
}


def reference_file(download: Download) -> Path:
    folder = platformdirs.user_cache_path("lm-playground", appauthor=False)
    if source := os.environ.get("LM_PLAYGROUND_REFERENCE_TEXTS"):
        return downloads.take(download, Path(source), folder)
    return downloads.fetch(download, folder)


def corpus_of(text: str) -> Corpus:
    source = TEXTS[text].source
    if not isinstance(source, Download):
        return source()
    return read(reference_file(source).read_bytes(), ReadOptions(mode=TEXTS[text].mode)).corpus


@contextmanager
def serving(float32: bool) -> Iterator[Client]:
    """A fresh server that has the reference texts."""
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data")
        for text in TEXTS.values():
            if isinstance(text.source, Download):
                downloads.take(text.source, reference_file(text.source).parent, data / "downloads")
        with Server(data, *["--float32"] * float32) as server:
            yield server.client


@contextmanager
def bare_worker() -> Iterator[ProcessPoolExecutor]:
    """The workers' settings are read as a process starts, and the peers must not get them."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        with mock.patch.dict(os.environ, WORKER_ENVIRONMENT):
            executor.submit(os.getpid).result()
        yield executor


@dataclass(frozen=True)
class Timing:
    seconds: float  # from the request to the last step
    finished: float  # from the request to the final score
    estimate: float  # of `finished`, as shown before Train
    run: dict[str, Any]

    @property
    def loss(self) -> float:
        return float(self.run["val_loss"])


def time_run(
    api: Client, text: str, config: Values, preset: str | None = None, kind: str = "gpt"
) -> Timing:
    """One run at full speed, while a stream carries its loss, samples and attention."""
    order = {"corpus": text, "kind": kind, "preset": preset, "config": config}
    estimate = api.ok("POST", "/api/plan", order)["estimate"]  # as the page does; it trains nothing
    reached: dict[str, float] = {}
    views = []
    began = time.perf_counter()
    id = api.ok("POST", "/api/runs", order)["id"]
    for name, event in api.events(id):
        if name == "view":
            views.append(event)
        elif name == "progress":
            run, now = event["run"], time.perf_counter() - began
            reached.setdefault(run["state"], now)
            if run["step"] == run["config"]["steps"]:
                reached.setdefault("last step", now)
    assert run["state"] == "finished", f"{order} {run['state']}: {run['message']}"
    assert views and all(v["samples"] and (kind == "bigram" or v["attention"]) for v in views)
    api.ok("DELETE", f"/api/runs/{id}")
    return Timing(reached["last step"], reached["finished"], estimate, run)
