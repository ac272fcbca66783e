"""What a run's numbers say, in plain words, and one thing to try."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import fmean, median

from model.config import CONFIGS
from model.dataset import Facts
from model.presets import MODERN
from model.run import Recipe, Score

# In nats.
RISE = 0.04  # of held-out loss: a smaller one may be the estimate's own noise
GAIN = 0.01  # less than this is no progress
GAP = 0.1  # between held-out and training loss

RECENT = 0.7  # progress is judged from this share of the steps on


@dataclass(frozen=True)
class Verdict:
    kind: str  # cheating, solved, rate, memorising, overfitting, improving, stuck or levelled
    text: str
    advice: str


@dataclass(frozen=True)
class _Evidence:
    recipe: Recipe
    losses: list[float]
    scores: list[Score]
    counted: float  # the counted bigram's training loss

    @property
    def is_gpt(self) -> bool:
        return self.recipe.kind == "gpt"

    @property
    def finished(self) -> bool:
        return len(self.losses) >= self.recipe.latest.steps

    @cached_property
    def ends(self) -> list[Score]:
        """A GPT's scores on all held-out text: one for each time that it finished."""
        return [
            s for s in self.scores if self.is_gpt and s.step == self.recipe.at(s.step - 1).steps
        ]

    @cached_property
    def trend(self) -> list[Score]:
        """The other scores. They are on a sample, so they compare only with each other."""
        ends = {score.step for score in self.ends}
        return [score for score in self.scores if score.step not in ends]

    @property
    def trained_longer(self) -> bool:
        """Whether it has finished again, far enough from its last end to compare the two."""
        steps = [score.step for score in self.ends]
        return len(steps) > 1 and steps[-1] == len(self.losses) and steps[-2] <= RECENT * steps[-1]

    @cached_property
    def stretch(self) -> int:
        return max(3, len(self.losses) // 10) if self.is_gpt else 1

    @cached_property
    def recent(self) -> float:
        return self.training(len(self.losses))

    @cached_property
    def noise(self) -> float:
        """How much the training loss differs from one batch to the next."""
        return median(abs(a - b) for a, b in pairwise(self.losses[-40:]))

    def training(self, step: int) -> float:
        """The mean training loss over the stretch that ends at a step."""
        end = max(step, self.stretch)
        return fmean(self.losses[end - self.stretch : end])


def judge(
    recipe: Recipe,
    baselines: dict[str, float | None],
    losses: list[float],
    scores: list[Score],
    copied: float | None,
    facts: Facts,
) -> Verdict | None:
    """None while there is too little to go on. `copied` is the share of samples in the text."""
    if recipe.sees_future:
        return Verdict(
            "cheating",
            "This model can see the token that it must predict, so its loss means nothing.",
            "Turn the causal mask back on.",
        )
    if len(scores) < 4 or len(losses) < 10:
        return None
    if facts.task and (right := scores[-1].accuracy or 0) >= 0.98:
        text = f"Solved: {right:.0%} of unseen problems are answered exactly."
        return Verdict("solved", text, "Look inside to see how.")
    run = _Evidence(recipe, losses, scores, baselines["counted_train"] or 0)
    return _rate_too_high(run) or _by_heart(run, copied) or _progress(run)


def _rate_too_high(run: _Evidence) -> Verdict | None:
    losses, steps = run.losses, len(run.losses)
    tenths = [run.training(steps * i // 10) for i in range(1, 11)]
    if not run.is_gpt:  # every step sees the same text, so a good rate gives a smooth curve
        moves = [b - a for a, b in pairwise(losses[-10:])]
        unsteady = min(moves) < -0.002 and max(moves) > 0.002
        sign = unsteady and "the training loss goes up and down instead of settling"
    elif max(losses) > losses[0] + max(0.2, 6 * run.noise):
        sign = f"the training loss shot up to {max(losses):.1f}, above where it began"
    elif run.recent > min(tenths) + 0.2 + 3 * run.noise / run.stretch**0.5:
        sign = f"the training loss went back up, from {min(tenths):.2f} to {run.recent:.2f}"
    else:
        cooled = run.finished and getattr(run.recipe.latest, "cooldown", 0) > 0
        stalled = tenths[4] - run.recent > max(0.1, 1.5 * (tenths[1] - tenths[4]))
        poor = run.recent > run.counted and run.noise < 0.12  # a small batch stalls by itself
        sign = cooled and stalled and poor and "the loss stalled until the rate cooled down"
    return _lower_the_rate(run.recipe, sign) if sign else None


def blew_up(recipe: Recipe, step: int) -> Verdict:
    """For a run that had to stop after `step` steps."""
    return _lower_the_rate(recipe, f"the loss blew up at step {step + 1:,}")


def _lower_the_rate(recipe: Recipe, sign: str) -> Verdict:
    lower = min(recipe.latest.learning_rate / 4, _usual_rate(recipe))
    return Verdict("rate", f"Rate too high: {sign}.", f"Try a rate of {lower:.1g}.")


def _usual_rate(recipe: Recipe) -> float:
    if getattr(recipe.config, "optimizer", None) == MODERN["optimizer"]:
        return float(MODERN["learning_rate"])
    return float(CONFIGS[recipe.kind].model_fields["learning_rate"].default)


def _by_heart(run: _Evidence, copied: float | None) -> Verdict | None:
    if run.trend[-1].loss < run.recent + GAP:
        return None
    if copied is not None and copied >= 0.5 and run.scores[-1].loss > run.recent + 2 * GAP:
        text = f"Memorising: {copied:.0%} of its samples are copied from the training part."
        return Verdict("memorising", text, "Try a longer text.")
    found = _overfitting(run, run.trend, RISE)
    return found or (_overfitting(run, run.ends, GAIN) if run.trained_longer else None)


def _overfitting(run: _Evidence, scores: list[Score], rise: float) -> Verdict | None:
    last, best = scores[-1], min(scores, key=lambda score: score.loss)
    if last.loss < best.loss + rise or run.recent > run.training(best.step) - RISE:
        return None
    return _overfit_since(run, best, last)


def _overfit_since(run: _Evidence, best: Score, last: Score) -> Verdict:
    return Verdict(
        "overfitting",
        f"Overfitting since step {best.step:,}: held-out loss rose by {last.loss - best.loss:.2f} "
        "while the training loss fell.",
        f"Try {best.step:,} steps." if run.is_gpt and best.step else "Try more weight decay.",
    )


def _progress(run: _Evidence) -> Verdict | None:
    config, first, last = run.recipe.latest, run.trend[0], run.trend[-1]
    earlier = min(run.trend[:-1], key=lambda score: abs(score.step - RECENT * last.step))
    if run.trained_longer:  # each stretch ends on a cool-down, whose gain says nothing of the next
        earlier, last = run.ends[-2:]
    remedy = None  # for what holds it back more than anything else
    if not getattr(config, "residual", True):
        remedy = "Turn the residuals back on."
    elif config.learning_rate < _usual_rate(run.recipe) / 8:
        remedy = f"Try a rate of {_usual_rate(run.recipe):g}."
    if (gain := earlier.loss - last.loss) > GAIN:
        text = f"Still improving: held-out loss fell by {gain:.2f} since step {earlier.step:,}."
        return Verdict("improving", text, remedy or "Train for longer.")
    if run.is_gpt and not run.finished:  # it may only be waiting for its rate to cool down
        return None
    if gain < -RISE:
        if run.recent < run.training(earlier.step):
            return _overfit_since(run, earlier, last)
        return _lower_the_rate(run.recipe, f"both losses rose after step {earlier.step:,}")
    more = "Try a wider model." if run.is_gpt else "Try a GPT, which sees more than one token."
    advice = remedy or more
    if run.is_gpt and last.loss > first.loss - 5 * GAIN:
        return Verdict("stuck", "Not learning: held-out loss is where it began.", advice)
    text = f"Levelled off: held-out loss has hardly moved since step {earlier.step:,}."
    return Verdict("levelled", text, advice)
