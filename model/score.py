"""How good a model is on text that it was not trained on."""

import math
from collections import defaultdict

import torch
import torch.nn.functional as F

from model.batches import IGNORE, held_out_batches, row_starts
from model.bigram import CountedBigram
from model.config import SampleConfig
from model.corpus import ANSWER
from model.dataset import Dataset, per_dataset
from model.gpt import GPT
from model.sample import Model, draw_samples, generate
from model.tap import Tap, untapped


@per_dataset
def counted(data: Dataset, part: str) -> CountedBigram:
    """The counts of a dataset's "train" part, its "val" part or the "whole"."""
    return CountedBigram(getattr(data, part), len(data.tokenizer))


def baseline_smoothing(data: Dataset) -> float:
    """Add-one, but at most 100 in all to a row: more would drown a large vocabulary's counts."""
    return min(1, 100 / len(data.tokenizer))


def baselines(data: Dataset) -> dict[str, float | None]:
    """The losses to beat: even guessing, and counting (on held-out text, and on its own)."""
    train, val = counted(data, "train"), counted(data, "val")
    return {
        "guessing": math.log(len(data.tokenizer)),
        "counted": train.loss(val, baseline_smoothing(data)) if len(data.val) > 1 else None,
        "counted_train": train.loss(train) if len(data.train) > 1 else None,
    }


@torch.inference_mode()
def total_surprise(
    model: Model, data: Dataset, rows: slice = slice(None), tap: Tap = untapped
) -> tuple[float, int]:
    """The summed −ln p over some rows of the held-out part, and how many tokens that is."""
    total, tokens = 0.0, 0
    length = model.config.block_size if isinstance(model, GPT) else 64
    for inputs, targets in held_out_batches(data, length, rows):
        if isinstance(model, GPT):
            logits = model(inputs.to(model.device), tap=tap).cpu()
        else:
            logits = model(inputs)
        total += float(F.cross_entropy(logits.flatten(0, 1), targets.flatten(), reduction="sum"))
        tokens += int((targets != IGNORE).sum())
    return total, tokens


def held_out_loss(
    model: Model, data: Dataset, tokens: int | None = None, tap: Tap = untapped
) -> float:
    """Nats per token over the whole held-out part, or over about `tokens` spread evenly in it."""
    rows = slice(None)
    if tokens and isinstance(model, GPT):
        length = model.config.block_size
        available = len(row_starts(data, "val", length)) - 1
        rows = slice(None, None, math.ceil(available / max(1, tokens // length)))
    total, count = total_surprise(model, data, rows, tap)
    return total / count


def copied_share(model: Model, data: Dataset) -> float:
    """How many of a model's samples stand in the training part, from 0 to 1."""
    config = SampleConfig(count=50 if data.is_list else 8, max_tokens=64)
    samples = draw_samples(model, data, config)
    return sum(bool(sample["copied"]) for sample in samples) / len(samples)


def accuracy(model: Model, data: Dataset, problems: int = 500, tap: Tap = untapped) -> float | None:
    """The share of a task's unseen problems whose answer the model writes exactly."""
    if not data.task:
        return None
    by_length = defaultdict(list)  # problems of one length can be answered in one batch
    for item in data.val_items[:problems]:
        problem, answer = item.split(ANSWER)
        prompt = data.tokenizer.encode_prompt(problem + ANSWER)
        by_length[len(prompt)].append((prompt, [*data.tokenizer.encode(answer).tolist(), 0]))
    marks = []
    for group in by_length.values():
        prompts, answers = zip(*group, strict=True)
        greedy = SampleConfig(temperature=0, max_tokens=max(map(len, answers)))
        written = torch.stack(list(generate(model, torch.tensor(prompts), greedy, tap)), dim=1)
        marks += [w[: len(a)] == a for w, a in zip(written.tolist(), answers, strict=True)]
    return sum(marks) / len(marks)
