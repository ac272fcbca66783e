"""What a run's numbers say, in plain words, and one thing to try."""

from dataclasses import dataclass
from statistics import fmean

from model.dataset import Facts
from model.run import Recipe, Score

NOISE = 0.04  # nats: a smaller rise in held-out loss may be the estimate's own


@dataclass(frozen=True)
class Verdict:
    kind: str
    text: str
    advice: str


def judge(
    recipe: Recipe,
    baselines: dict[str, float | None],
    losses: list[float],
    scores: list[Score],
    copied: float | None,
    facts: Facts,
) -> Verdict | None:
    """None while there is too little to go on. `copied` is the share of samples in the text."""
    if not getattr(recipe.config, "causal", True):
        return Verdict(
            "cheating",
            "This model can see the token that it must predict, so its loss means nothing.",
            "Turn the causal mask back on.",
        )
    if len(scores) < 4 or len(losses) < 10:
        return None
    last, best = scores[-1], min(scores, key=lambda score: score.loss)
    tenth = max(3, len(losses) // 10) if recipe.kind == "gpt" else 1
    recent = fmean(losses[-tenth:])
    stretches = [fmean(losses[i : i + tenth]) for i in range(0, len(losses) - tenth + 1, tenth)]

    if recent > min(stretches) + 0.2 or recent > losses[0] + 0.1:
        return Verdict(
            "rate",
            f"Rate too high: the training loss went back up, to {recent:.2f}.",
            f"Try a rate of {recipe.latest.learning_rate / 3:.2g}.",
        )
    if max(losses) > losses[0] + 0.5 and recent > (baselines["counted_train"] or 0) - 0.1:
        return Verdict(
            "rate",
            "Rate too high: the loss jumped above where it began, and has not caught up.",
            f"Try a rate of {recipe.latest.learning_rate / 10:.2g}.",
        )
    if copied is not None and copied >= 0.5 and last.loss > recent + 0.1:
        return Verdict(
            "memorising",
            f"Memorising: {copied:.0%} of its samples are copied from the training part.",
            "Try a longer text, or fewer steps.",
        )
    if last.loss > best.loss + NOISE and last.loss > recent + 0.1:
        return Verdict(
            "overfitting",
            f"Overfitting since step {best.step}: held-out loss rose from {best.loss:.2f} to "
            f"{last.loss:.2f} while the training loss fell.",
            "Try some weight decay."
            if recipe.kind == "bigram"
            else f"Try {max(1, best.step)} steps.",
        )
    if facts.task and (last.accuracy or 0) >= 0.98:
        return Verdict(
            "solved",
            f"Solved: {last.accuracy:.0%} of unseen problems are answered exactly.",
            "Look inside to see how.",
        )
    earlier = min(scores, key=lambda score: abs(score.step - 0.7 * last.step))
    if (gain := earlier.loss - last.loss) > 0.01:
        return Verdict(
            "improving",
            f"Still improving: held-out loss fell {gain:.2f} since step {earlier.step}.",
            "Train for longer.",
        )
    return Verdict(
        "levelled",
        f"Levelled off: held-out loss has hardly moved since step {earlier.step}.",
        "Try a GPT, which sees more than one token."
        if recipe.kind == "bigram"
        else "Try other settings, or more text.",
    )
