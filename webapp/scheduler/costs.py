"""What a question to a model would cost. One past its asker's limits is refused unasked."""

from model.config import RunConfig, SampleConfig, TrainConfig
from model.dataset import Facts
from model.errors import InputError
from webapp.scheduler.planner import count_weights
from webapp.settings import Limits

# Rough seconds on one core.
LAYER = 1e-4  # for a pass through one layer, however few its tokens
WEIGHT = 4e-11  # for each weight and token
SCORE = 5e-9  # for each attention score
SEARCH = 2.5e-11  # for each character of a sample and of the prose in which its copies are sought


def check_reading(
    limits: Limits, config: RunConfig, facts: Facts, passes: int, tokens: int, field: str
) -> None:
    """For `tokens` in all, read in so many forward passes."""
    _check_seconds(limits, _seconds(config, facts, passes, tokens, tokens), field)


def check_sampling(limits: Limits, config: RunConfig, facts: Facts, asked: SampleConfig) -> None:
    length = asked.max_tokens  # even for a list: an untrained model may never end an item
    context = getattr(config, "block_size", 1)
    prompt = min(len(asked.prompt), context)
    window = min(prompt + length, context)
    rereads = 4 if prompt + length > context else 1  # how often each new token is read
    if not getattr(config, "causal", True):  # nothing can be cached
        rereads = window
    seconds = _seconds(config, facts, length, asked.count * (prompt + length * rereads), window)
    if facts.mode == "prose":
        characters = asked.count * (len(asked.prompt) + length * facts.chars_per_token)
        seconds += SEARCH * characters * facts.train_tokens * facts.chars_per_token
    _check_seconds(limits, seconds, "max_tokens")

    if isinstance(config, TrainConfig):
        longest = prompt if rereads == 1 else window  # of the passes
        per_token = 3 * config.n_head * longest + 12 * config.n_embd + facts.vocab_size
        if (megabytes := 4 * asked.count * longest * per_token / 1e6) > limits.step_megabytes:
            raise InputError(
                f"That would take about {megabytes:,.0f} MB with this model, and the limit is "
                f"{limits.step_megabytes:,} MB. Ask for fewer samples, or shorter ones.",
                "count",
            )


def _seconds(config: RunConfig, facts: Facts, passes: int, tokens: int, window: int) -> float:
    """Each token attends to at most `window` others."""
    layers = scores = 0
    if isinstance(config, TrainConfig):
        layers = config.n_layer
        scores = layers * config.n_head * min(window, config.block_size)
    per_token = WEIGHT * count_weights(config, facts) + SCORE * scores
    return LAYER * passes * (layers + 1) + tokens * per_token


def _check_seconds(limits: Limits, seconds: float, field: str) -> None:
    if seconds > limits.job_seconds:
        raise InputError(
            f"That would take about {seconds:.1f} s with this model, and the limit is "
            f"{limits.job_seconds:g} s. Ask for less text.",
            field,
        )
