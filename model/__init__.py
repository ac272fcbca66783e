"""Language models small enough to read: a counted bigram, a neural bigram and a GPT.

Names load on first use, so that settings and texts can be used without waiting for torch.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "BigramConfig": "config",
    "Checkpoint": "checkpoint",
    "Corpus": "corpus",
    "CountedBigram": "bigram",
    "Dataset": "dataset",
    "GPT": "gpt",
    "GPTConfig": "config",
    "InputError": "errors",
    "NeuralBigram": "bigram",
    "Recipe": "run",
    "SampleConfig": "config",
    "TrainConfig": "config",
    "draw_samples": "sample",
    "make_trainer": "train",
    "prepare": "experiment",
    "run_experiment": "experiment",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'model' has no attribute {name!r}")
    return getattr(import_module(f"model.{_HOMES[name]}"), name)
