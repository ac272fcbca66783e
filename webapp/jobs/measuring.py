"""Jobs that measure a GPT: what silencing costs, its surprise at a text, its checks and speed."""

import statistics
import time
from itertools import pairwise

import torch

from model import checkup, probe
from model.config import GPTConfig, SampleConfig
from model.corpus import BOUNDARY
from model.dataset import Dataset
from model.errors import InputError
from model.gpt import GPT
from model.sample import generate
from model.score import accuracy, baseline_smoothing, counted, held_out_loss
from model.size import operations_per_token
from model.tap import Tap, silencing, untapped
from webapp.questions import Answer, LayerLook, Look

SCORED_TOKENS = 8192  # of held-out text, at most
SCORED_OPERATIONS = 5e8  # so a larger model is scored on fewer
PROMPT_TOKENS = 24  # scored instead, for a model that came without its text
PROBLEMS = 100
TIMED_SECONDS = 0.06


def silence_effect(model: GPT, data: Dataset, look: Look) -> Answer:
    """Loss, and a task's accuracy, `before` and `after` silencing. `on` says what was scored."""
    taps: list[Tap] = [untapped]
    if look.silence:
        taps.append(silencing(look.silence))
    scores = [
        {"loss": loss, "accuracy": accuracy(model, data, PROBLEMS, tap)}
        for tap, loss in zip(taps, _losses(model, data, look, taps), strict=True)
    ]
    return {"before": scores[0], "after": scores[-1], "on": _scored_on(data)}


def silence_each(model: GPT, data: Dataset, look: LayerLook) -> Answer:
    """How much the loss rises when each part of one layer is silenced alone."""
    parts: list[int | str] = [*range(model.config.n_head), "attention", "feed_forward"]
    taps = [silencing([(look.layer, part)]) for part in parts]
    whole, *losses = _losses(model, data, look, [untapped, *taps])
    costs = [
        {"layer": look.layer, "part": part, "cost": loss - whole}
        for part, loss in zip(parts, losses, strict=True)
    ]
    return {"costs": costs, "on": _scored_on(data)}


def _losses(model: GPT, data: Dataset, look: Look, taps: list[Tap]) -> list[float]:
    if len(data.val) > 1:
        affordable = int(SCORED_OPERATIONS / operations_per_token(model.config))
        tokens = max(1, min(SCORED_TOKENS, affordable))
        return [held_out_loss(model, data, tokens, tap) for tap in taps]
    ids = data.tokenizer.encode_prompt(look.prompt)[:PROMPT_TOKENS]
    if len(ids) < 2:
        raise InputError(
            "This model came without a text, so it is scored on the prompt. Type a longer one.",
            "prompt",
        )
    return probe.losses_under(model, ids[: model.config.block_size + 1], taps)


def _scored_on(data: Dataset) -> str:
    return "held-out" if len(data.val) > 1 else "prompt"


def surprise(model: GPT, data: Dataset, look: Look) -> Answer:
    """Each token's surprise for the GPT and the counted bigram. The default is held-out text."""
    tokenizer = data.tokenizer
    text = look.prompt or _held_out_example(data)
    if data.is_list:
        items = [item for item in text.splitlines() if item]
        ids = [i for item in items for i in tokenizer.encode_prompt(item)] + [0]
        texts = [[*tokenizer.encode_prompt(item), 0] for item in items]
    else:
        texts = [ids := tokenizer.encode_prompt(text)]
    if len(ids) < 2:
        raise InputError("Type a longer text: its first token is given, not guessed.", "prompt")
    gpt = torch.cat([probe.surprise(model, part, silencing(look.silence)) for part in texts])
    bigram = None
    if len(data.train) > 1:
        bigram = counted(data, "train").surprise(torch.tensor(ids), baseline_smoothing(data))
    return {
        "text": text,
        "ids": ids,
        "tokens": [tokenizer.labels[i] for i in ids],
        "gpt": gpt.tolist(),
        "bigram": None if bigram is None else bigram.tolist(),
    }


def _held_out_example(data: Dataset) -> str:
    if not data.is_list:
        text = data.tokenizer.decode(data.val[:240].tolist())[:400]
        return text.partition(" ")[2].strip() or text  # the split may have cut a word in two
    lines = data.tokenizer.decode(data.val[1:200].tolist()).split(BOUNDARY)
    return BOUNDARY.join(lines[:-1][:12] or lines)


def check_config(config: GPTConfig, seed: int, seconds: float) -> Answer:
    return {"checks": checkup.check_config(config, seed, seconds)}


def check_wiring(model: GPT, data: Dataset) -> Answer:
    return {"checks": checkup.check_wiring(model)}


def speed(model: GPT, data: Dataset) -> Answer:
    """Tokens a second for one sample, from a context that is half full, or holds 48 tokens."""
    given = max(1, min(48, model.config.block_size // 2))
    prompt = torch.full((1, given), len(data.tokenizer) - 1)
    config = SampleConfig(max_tokens=1 + min(given, 3))
    times: dict[bool, list[float]] = {True: [], False: []}
    deadline = time.perf_counter() + TIMED_SECONDS
    while len(times[True]) < 3 or time.perf_counter() < deadline:
        for cached, taken in times.items():  # in turns, so that a busy moment slows both
            tokens = generate(model, prompt, config, cached=cached)
            next(tokens)  # reading the prompt costs the same either way
            clock = [time.perf_counter(), *(time.perf_counter() for _ in tokens)]
            taken += [end - start for start, end in pairwise(clock)]
    cached_rate, uncached_rate = (1 / statistics.median(taken) for taken in times.values())
    return {"speed": {"given": given, "cached": cached_rate, "uncached": uncached_rate}}
