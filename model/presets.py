"""Settings that work: a default for any text, and named presets on top of it."""

from dataclasses import dataclass
from typing import Any

from model.config import CONFIGS, STEP_STOPS, Kind, RunConfig
from model.dataset import Facts
from model.errors import InputError

Values = dict[str, Any]

PASSES = 5  # over a small text; with more, a model starts to learn it by heart

MODERN: Values = {
    "positions": "rotary",
    "qk_norm": True,
    "activation": "relu2",
    "zero_init": True,
    "bias": False,
    "qkv_bias": True,
    "optimizer": "muon",
    "learning_rate": 0.02,
    "embedding_rate": 0.7,
    "warmup_steps": 5,
    "cooldown": 0.8,
}
CLASSIC: Values = {
    "positions": "learned",
    "qk_norm": False,
    "activation": "relu",
    "zero_init": False,
    "bias": True,
    "qkv_bias": False,
    "optimizer": "adamw",
    "learning_rate": 0.003,
    "embedding_rate": 1.0,
    "warmup_steps": 20,
    "cooldown": 0.6,
}


@dataclass(frozen=True)
class Preset:
    label: str
    help: str
    values: Values


def _size(layers: int, heads: int, width: int, context: int, batch: int, steps: int) -> Values:
    keys = ("n_layer", "n_head", "n_embd", "block_size", "batch_size", "steps")
    return dict(zip(keys, (layers, heads, width, context, batch, steps), strict=True))


PRESETS = {
    "classic": Preset("Classic", "The textbook block, trained with AdamW.", CLASSIC),
    "gpt2": Preset(
        "GPT-2 style",
        "GPT-2's block, which the transformers library can load.",
        CLASSIC | {"activation": "gelu_tanh", "qkv_bias": True, "tie_embeddings": True},
    ),
    "one-block": Preset(
        "One block",
        "One textbook block of 12,608 weights, with heads that are easy to read.",
        CLASSIC | _size(1, 2, 32, 16, 32, 300) | {"optimizer": "muon", "learning_rate": 0.02},
    ),
    "list-quick": Preset(
        "Long list",
        "For tens of thousands of short items.",
        MODERN
        | _size(2, 4, 64, 32, 32, 450)
        | {"qk_norm": False, "learning_rate": 0.01, "embedding_rate": 2.0},
    ),
    "prose-quick": Preset(
        "Prose, quick",
        "Word-like text in a few seconds.",
        MODERN
        | _size(2, 2, 64, 64, 16, 230)
        | {"learning_rate": 0.025, "embedding_rate": 1.0, "cooldown": 0.7},
    ),
    "prose-best": Preset(
        "Prose, best",
        "The best that a minute or two can buy on a megabyte of text.",
        MODERN
        | _size(4, 4, 128, 128, 16, 1700)
        | {"learning_rate": 0.015, "weight_decay": 0.15, "embedding_rate": 0.5, "cooldown": 0.9},
    ),
}


def default_values(kind: Kind, facts: Facts) -> Values:
    """Settings that suit a text: a small one gets a small model and a short run."""
    if kind == "bigram":  # unseen pairs fade slowly, and a larger table has more of them
        return {
            "steps": 1000 if facts.vocab_size <= 32 else 3000 if facts.vocab_size <= 80 else 5000
        }
    tokens, context = facts.train_tokens, 32
    if facts.mode == "lines":
        context = next((size for size in (16, 32, 64) if size >= facts.longest_item), 128)
    if tokens > 100_000 and facts.mode == "prose":
        return dict(PRESETS["prose-quick"].values)
    if tokens > 100_000:
        return PRESETS["list-quick"].values | {"block_size": context, "batch_size": 1024 // context}

    per_step = 128 if tokens < 5_000 else 256 if tokens < 20_000 else 384  # tokens
    batch = max(2, per_step // context)
    wanted = min(300, PASSES * tokens / (batch * context))
    steps = min(STEP_STOPS, key=lambda stop: abs(stop - wanted))
    width = 48 if tokens >= 20_000 and context > 16 else 32
    return MODERN | _size(2, 2, width, context, batch, steps)


def resolve(
    kind: Kind, facts: Facts, preset: str | None, overrides: Values, tuned: Values | None = None
) -> RunConfig:
    """The size's default, what is `tuned` for this text, the preset, then the overrides."""
    if kind not in CONFIGS:
        raise InputError(f"There is no kind “{kind}”. There are: {', '.join(CONFIGS)}.", "kind")
    if preset is not None and (preset not in PRESETS or kind != "gpt"):
        known = ", ".join(PRESETS) if kind == "gpt" else "none"
        raise InputError(f"There is no {kind} preset “{preset}”. There are: {known}.", "preset")
    values = default_values(kind, facts) | (tuned if tuned and kind == "gpt" else {})
    values |= (PRESETS[preset].values if preset else {}) | overrides
    config = CONFIGS[kind].model_validate(values)
    if facts.train_tokens < 2 or facts.val_tokens < 1 or facts.vocab_size < 2:
        need = "two different items" if facts.mode == "lines" else "11 characters, not all alike"
        raise InputError(
            f"This text is too short to train on: holding some out takes at least {need}. "
            "Counting still works. Add more text to train.",
            "corpus",
        )
    if getattr(config, "block_size", 0) > facts.train_tokens:
        return config.model_copy(update={"block_size": facts.train_tokens})
    return config
