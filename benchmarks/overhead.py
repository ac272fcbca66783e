"""What slicing, streaming, live views and the held-out curve add to a bare training loop."""

import time
from statistics import median
from typing import Any

import torch

from benchmarks.options import Options
from benchmarks.product import bare_worker, corpus_of, serving, time_run
from benchmarks.report import met, table
from model.dataset import Dataset
from model.run import Recipe
from model.texts import TEXTS
from model.train import make_trainer
from webapp.jobs.lanes import side_by_side

TARGET = 0.15
ROUNDS = 5  # of each seed: a run is so short that one hiccup outweighs what is measured


def run(options: Options) -> str:
    rows = []
    with serving(options.float32) as api, bare_worker() as worker:
        for text in ("names", "shakespeare"):
            served, bare = [], []
            for seed in [*options.each_seed] * (1 if options.short else ROUNDS):
                timing = time_run(
                    api, text, {"seed": seed} | ({"steps": 30} if options.short else {})
                )
                served.append(timing.seconds)
                bare.append(worker.submit(_bare_loop, text, timing.run).result())
            more = median(served) / median(bare) - 1
            times = (f"{median(seconds):.2f} s" for seconds in (bare, served))
            rows.append([TEXTS[text].name, *times, f"{more:.0%}", met(more <= TARGET)])
    return table(["default run on", "bare loop", "through HTTP", "more", "at most 15%"], rows)


def _bare_loop(text: str, run: dict[str, Any]) -> float:
    """The same steps, with no scores, checkpoints or views."""
    recipe = Recipe(**{key: run[key] for key in ("config", "precision", "threads")})
    torch.set_num_threads(recipe.threads)
    trainer = make_trainer(
        Dataset.build(corpus_of(text)), recipe, spread=side_by_side(recipe.threads)
    )
    began = time.perf_counter()
    while trainer.step < recipe.config.steps:
        trainer.learn()
        trainer.step += 1
    return time.perf_counter() - began
