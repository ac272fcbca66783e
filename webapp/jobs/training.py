"""Jobs that train a run, a slice at a time, and give it its final score."""

from model import calibrate
from model.bigram import NeuralBigram
from model.dataset import Dataset
from model.gpt import GPT
from model.hardware import Speed
from model.run import Progress, Recipe, State
from model.score import accuracy, copied_share, total_surprise
from model.train import build_model, make_trainer
from webapp.jobs.lanes import side_by_side

open_model = build_model


def warm_up() -> None:
    """Importing this module, and so torch, is the work."""


def measure_machine(device: str, float32: bool) -> Speed:
    calibrate.check_device(device)
    return calibrate.measure(device, "float32" if float32 else calibrate.best_precision(device))


def train(
    data: Dataset, recipe: Recipe, state: State | None, until: int, seconds: float
) -> tuple[Progress, State]:
    trainer = make_trainer(data, recipe, state, side_by_side(recipe.threads))
    progress = trainer.train(until, seconds)
    return progress, trainer.state()


def score_part(
    model: GPT | NeuralBigram, data: Dataset, part: int, parts: int
) -> tuple[float, int]:
    return total_surprise(model, data, slice(part, None, parts))


def assess(model: GPT | NeuralBigram, data: Dataset) -> tuple[float | None, float]:
    """A task's accuracy, and the share of samples that is copied from the training part."""
    return accuracy(model, data), copied_share(model, data)
