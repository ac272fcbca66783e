"""A whole run in one call, for scripts. The server does the same a slice at a time."""

from dataclasses import dataclass
from typing import Any

from tqdm import tqdm

from model.calibrate import best_precision, check_device
from model.checkpoint import About, Checkpoint
from model.config import Kind, TokenizerConfig
from model.corpus import Corpus
from model.dataset import Dataset
from model.errors import InputError
from model.hardware import precision_for
from model.presets import resolve
from model.run import Recipe, Score
from model.score import accuracy, baselines, copied_share, held_out_loss
from model.train import Spread, in_turn, make_trainer
from model.verdict import Verdict, blew_up, judge

REFRESH = 0.1  # seconds between updates of the progress bar


@dataclass(frozen=True)
class Result:
    checkpoint: Checkpoint
    losses: list[float]  # on each step's batch
    scores: list[Score]  # on held-out text; the last is over all of it
    baselines: dict[str, float | None]
    verdict: Verdict | None

    @property
    def val_loss(self) -> float:
        return self.scores[-1].loss


def prepare(
    corpus: Corpus,
    kind: Kind = "gpt",
    preset: str | None = None,
    tuned: dict[str, Any] | None = None,
    device: str = "cpu",
    **settings: Any,
) -> tuple[Dataset, Recipe]:
    """A text as tokens, and a recipe for it: its defaults, then the preset, then `settings`."""
    data = Dataset.build(corpus, TokenizerConfig.among(settings))
    config = resolve(kind, data.facts, preset, settings, tuned)
    if kind == "bigram":
        return data, Recipe(config=config)
    check_device(device)
    precision = precision_for(config, best_precision(device))
    return data, Recipe(config=config, precision=precision, device=device)


def run_experiment(
    data: Dataset,
    recipe: Recipe,
    until: int | None = None,
    progress_bar: bool = False,
    spread: Spread = in_turn,
) -> Result:
    """Train to the recipe's end, or to step `until`, and score on the whole held-out part."""
    until = recipe.latest.steps if until is None else until
    trainer = make_trainer(data, recipe, spread=spread)
    losses: list[float] = []
    scores: list[Score] = []
    seconds = 0.0
    with tqdm(total=until, unit="step", disable=not progress_bar) as bar:
        while not scores or trainer.step < until:
            progress = trainer.train(until, REFRESH)
            if progress.diverged:
                reason = blew_up(recipe, trainer.step)
                raise InputError(f"{reason.text} {reason.advice}", "learning_rate")
            losses += progress.losses
            scores += [
                s.model_copy(update={"seconds": seconds + s.seconds}) for s in progress.scores
            ]
            seconds += progress.seconds
            bar.set_postfix_str(f"held-out loss {scores[-1].loss:.3f}", refresh=False)
            bar.update(len(progress.losses))

        model = trainer.model
        loss, right = held_out_loss(model, data), accuracy(model, data)
        bar.set_postfix_str(f"held-out loss {loss:.3f}")
    scores = [score for score in scores if score.step < until]
    scores.append(Score(step=until, loss=loss, accuracy=right, seconds=seconds))
    to_beat = baselines(data)
    verdict = judge(recipe, to_beat, losses, scores, copied_share(model, data), data.facts)
    checkpoint = Checkpoint(model, data.tokenizer, recipe.latest, About(step=until))
    return Result(checkpoint, losses, scores, to_beat, verdict)
