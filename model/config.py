"""Every setting of a model, of its training and of sampling, each declared once."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, model_validator

from model.errors import InputError
from model.setting import Settings, setting

MAX_STEPS = 100_000
MAX_SEED = 2**31 - 1
MAX_PROMPT = 5_000
MAX_HEADER = 2_000_000  # bytes of a model file beside its weights: room for the largest vocabulary

# fmt: off
STEP_STOPS = (50, 100, 150, 200, 300, 400, 600, 800, 1000, 1500, 2000, 3000, 5000, 10_000, 20_000)


class Architecture(Settings):
    """The shape of a GPT. The defaults are the textbook block."""

    n_layer: int = setting(
        2, "Layers", "How many blocks are stacked; each can build on what the last one found.",
        ge=1, le=24, stops=(1, 2, 3, 4, 6, 8))
    n_head: int = setting(
        4, "Heads", "How many separate places each block can look back at.",
        ge=1, le=16, stops=(1, 2, 3, 4, 6, 8))
    n_embd: int = setting(
        64, "Width", "How many numbers describe each token as it moves through the model.",
        ge=2, le=1024, stops=(16, 24, 32, 48, 64, 96, 128, 192, 256))
    block_size: int = setting(
        32, "Context", "How many tokens the model can see at once.",
        ge=1, le=1024, stops=(1, 2, 4, 8, 16, 24, 32, 48, 64, 128, 256))
    dropout: float = setting(
        0.0, "Dropout", "The share of numbers zeroed at random in training, against memorising.",
        ge=0, le=0.9, stops=(0, 0.05, 0.1, 0.2, 0.3, 0.5), group="Training")
    positions: Literal["learned", "rotary", "none"] = setting(
        "learned", "Positions",
        "How the model knows order: a learned vector per place, or by turning queries and keys.",
        group="Block")
    activation: Literal["relu", "relu2", "gelu", "gelu_tanh"] = setting(
        "relu", "Activation", "The bend in the feed-forward: ReLU, its square, or a smooth GELU.",
        group="Block")
    qk_norm: bool = setting(
        False, "Normalise q and k",
        "Gives queries and keys a fixed length, which allows a higher rate.", group="Block")
    zero_init: bool = setting(
        False, "Start silent", "Output weights start at zero, so each block starts as a no-op.",
        group="Block")
    bias: bool = setting(
        True, "Biases", "Adds a learned offset after each block's outputs and in each LayerNorm.",
        group="Block")
    qkv_bias: bool = setting(
        False, "Bias on q, k and v", "Adds a learned offset to queries, keys and values, as GPT-2.",
        group="Block")
    tie_embeddings: bool = setting(
        False, "Tie embeddings", "Reuses the token embeddings as the output head, as GPT-2 does.",
        group="Block")
    causal: bool = setting(
        True, "Causal mask", "Without it a token sees the answer it is asked to predict.",
        group="Break it")
    residual: bool = setting(
        True, "Residuals", "Without them each branch replaces the stream instead of adding to it.",
        group="Break it")
    layer_norm: bool = setting(
        True, "LayerNorm", "Without it nothing keeps the numbers in a steady range.",
        group="Break it")

    @model_validator(mode="after")
    def _heads_share_the_width(self) -> Self:
        if self.n_embd % self.n_head:
            raise InputError(
                f"The width ({self.n_embd}) must be divisible by the heads ({self.n_head}).",
                "n_head")
        if self.positions == "rotary" and self.head_size % 2:
            raise InputError(
                f"Rotary positions turn pairs of numbers, so width ÷ heads ({self.head_size}) "
                "must be even.", "n_head")
        return self

    @property
    def head_size(self) -> int:
        return self.n_embd // self.n_head


class GPTConfig(Architecture):
    """An architecture fitted to a vocabulary."""

    vocab_size: int = setting(..., "Vocabulary", "How many different tokens there are.", ge=1)
    boundary: int | None = setting(
        None, "Boundary", "The token between the items of a list; attention never crosses it.")


class TokenizerConfig(Settings):
    """How a text is cut into tokens."""

    tokenizer: Literal["char", "bpe"] = setting(
        "char", "Tokens", "Single characters, or frequent pieces found by byte-pair encoding.",
        group="Tokens")
    bpe_vocab: int = setting(
        512, "Vocabulary", "How many different tokens byte-pair encoding may use.",
        ge=2, le=10_000, stops=(64, 128, 256, 512, 1000, 2000, 4000, 10_000), group="Tokens")

    @staticmethod
    def among(settings: Mapping[str, Any]) -> "TokenizerConfig":
        """The part of a flat config that is about tokens."""
        keys = settings.keys() & TokenizerConfig.model_fields.keys()
        return TokenizerConfig.model_validate({key: settings[key] for key in keys})


class TrainConfig(TokenizerConfig, Architecture):
    """Everything that decides a GPT's run."""

    learning_rate: float = setting(
        0.003, "Rate", "How far each step moves the weights: too low crawls, too high thrashes.",
        gt=0, le=1000, live=True,
        stops=(0.0001, 0.0003, 0.001, 0.003, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.3, 1, 3))
    steps: int = setting(
        300, "Steps", "How many batches the model learns from.",
        ge=1, le=MAX_STEPS, stops=STEP_STOPS, live=True)
    batch_size: int = setting(
        16, "Batch", "How many rows of text, each one context long, go into a step.",
        ge=1, le=512, stops=(1, 2, 4, 8, 12, 16, 24, 32, 48, 64), group="Training", live=True)
    optimizer: Literal["adamw", "muon"] = setting(
        "adamw", "Optimizer",
        "AdamW scales each weight's step; Muon also evens out each matrix's directions.",
        group="Training")
    embedding_rate: float = setting(
        1.0, "Embedding rate", "Multiplies the rate for everything but the blocks' matrices.",
        gt=0, le=100, stops=(0.1, 0.2, 0.4, 0.7, 1, 2, 4), group="Training", live=True)
    weight_decay: float = setting(
        0.0, "Weight decay", "Pulls the weights towards zero a little at each step.",
        ge=0, le=10, stops=(0, 0.01, 0.03, 0.1, 0.15, 0.3, 1), group="Training", live=True)
    warmup_steps: int = setting(
        20, "Warm-up", "How many steps the rate takes to rise from zero.",
        ge=0, le=MAX_STEPS, stops=(0, 5, 10, 20, 50, 100, 200), group="Training")
    cooldown: float = setting(
        0.6, "Cool-down", "The last share of the run, over which the rate falls to zero.",
        ge=0, le=1, stops=(0, 0.2, 0.4, 0.6, 0.8, 1), group="Training", live=True)
    seed: int = setting(
        1, "Seed", "Fixes the starting weights and the order of the batches.",
        ge=0, le=MAX_SEED, group="Training")

    def for_vocabulary(self, vocab_size: int, boundary: int | None) -> GPTConfig:
        shape = self.model_dump(include=set(Architecture.model_fields))
        return GPTConfig(**shape, vocab_size=vocab_size, boundary=boundary)


class BigramConfig(TokenizerConfig):
    """Everything that decides a neural bigram's run."""

    learning_rate: float = setting(
        3.0, "Rate", "How far each step nudges a row of W.",
        gt=0, le=1000, stops=(0.03, 0.1, 0.3, 1, 2, 3, 10, 30), live=True)
    weight_decay: float = setting(
        0.0, "Weight decay", "Pulls W towards zero, so rows even out: smoothing's counterpart.",
        ge=0, le=1000, stops=(0, 0.1, 0.3, 1, 3, 10, 30, 100), live=True)
    steps: int = setting(
        1000, "Steps", "How many times W is nudged, each time by the whole training part.",
        ge=1, le=MAX_STEPS, stops=STEP_STOPS, live=True)
    seed: int = setting(
        1, "Seed", "Fixes the random numbers that W starts with.",
        ge=0, le=MAX_SEED, group="Training")


def _well_formed(text: str) -> str:
    text.encode()  # half of a surrogate pair fails here, not deep inside a tokenizer
    return text


Text = Annotated[str, AfterValidator(_well_formed)]


class SampleConfig(Settings):
    """How to draw text from a model."""

    prompt: Text = setting("", "Prompt", "The text to continue.", max_length=MAX_PROMPT)
    count: int = setting(8, "Samples", "How many samples to draw.", ge=1, le=50)
    max_tokens: int = setting(
        200, "Length", "The most tokens that a sample may add.", ge=1, le=2000)
    temperature: float = setting(
        1.0, "Temperature",
        "Below 1 plays safe, above 1 takes risks; 0 always picks the likeliest.",
        ge=0, le=100, stops=(0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.2, 1.5, 2, 3))
    top_k: int | None = setting(
        0, "Top-k", "Keeps only this many of the likeliest tokens; 0 keeps all.",
        ge=0, le=1_000_000, stops=(0, 1, 2, 3, 5, 8, 10, 20, 40))
    top_p: float = setting(
        1.0, "Top-p", "Keeps the fewest likeliest tokens whose probabilities add up to this.",
        gt=0, le=1, stops=(0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1))
    seed: int = setting(1, "Seed", "The same seed gives the same samples.", ge=0, le=MAX_SEED)


class CountConfig(TokenizerConfig):
    """How a count table becomes probabilities."""

    smoothing: float = setting(
        0.0, "Smoothing", "Added to every count, so that no pair is impossible.",
        ge=0, le=1e6, stops=(0, 0.01, 0.1, 0.5, 1, 2, 5, 10, 30, 100, 1000))
# fmt: on

RunConfig = TrainConfig | BigramConfig
Kind = Literal["gpt", "bigram"]
CONFIGS: dict[Kind, type[RunConfig]] = {"gpt": TrainConfig, "bigram": BigramConfig}
# By the prefix of their keys in a link, such as gpt.n_layer.
GROUPS: dict[str, type[Settings]] = {
    "gpt": TrainConfig,
    "bigram": BigramConfig,
    "tokens": TokenizerConfig,
    "count": CountConfig,
    "sample": SampleConfig,
}
