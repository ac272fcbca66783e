"""A trained model as one safetensors file: its weights, with config and tokenizer as metadata.

A file may come from anyone, so all of it is checked before a model is built from it.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self

import safetensors.torch
import torch
from pydantic import Field, ValidationError, model_validator
from torch import Tensor

from model.bigram import NeuralBigram
from model.config import CONFIGS, MAX_HEADER, MAX_STEPS, Kind, RunConfig, SampleConfig, TrainConfig
from model.corpus import BOUNDARY, Mode
from model.dataset import Dataset
from model.errors import InputError
from model.gpt import GPT
from model.run import Recipe
from model.sample import draw_samples
from model.setting import Settings
from model.tokenizer import MAX_VOCABULARY, PieceTokenizer, Tokenizer
from model.train import build_model

# Every later release opens this format. To change what a file holds or means, raise the number
# and convert older files in `_read_metadata`.
FORMAT = 1

Line = Annotated[str, Field(max_length=120, pattern=r"^[^\p{Cc}]*$")]
Token = Annotated[str, Field(min_length=1, max_length=64)]


class About(Settings):
    """Where a model comes from. Nothing that it computes depends on this."""

    kind: Kind = "gpt"
    name: Line = ""
    step: int = Field(0, ge=0, le=MAX_STEPS)
    corpus: Line = ""  # a built-in text's id
    corpus_name: Line = ""
    text_digest: Line = ""


class Vocabulary(Settings):
    """A tokenizer as plain lists. The library's own format could carry any regular expression."""

    mode: Mode
    tokens: list[Token] = Field(min_length=2, max_length=MAX_VOCABULARY)
    merges: list[tuple[Token, Token]] | None = None  # None: one token per character

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        known = set(self.tokens)
        if len(known) < len(self.tokens):
            raise ValueError("a token is listed twice")
        if self.mode == "lines" and self.tokens[0] != BOUNDARY:
            raise ValueError("a list's first token must be the boundary")
        if not all({a, b, a + b} <= known for a, b in self.merges or []):
            raise ValueError("a merge uses a token that is not listed")
        if {token for token in known if len(token) > 1} - {a + b for a, b in self.merges or []}:
            raise ValueError("a token is neither a character nor a merge")
        return self

    @classmethod
    def of(cls, tokenizer: Tokenizer) -> Self:
        merges = None
        if isinstance(tokenizer, PieceTokenizer):
            merges = [(a, b) for a, b in json.loads(tokenizer.bpe.to_str())["model"]["merges"]]
        return cls(mode=tokenizer.mode, tokens=tokenizer.tokens, merges=merges)

    def tokenizer(self) -> Tokenizer:
        if self.merges is None:
            return Tokenizer(self.tokens, self.mode)
        return PieceTokenizer.from_merges(self.tokens, self.merges, self.mode)


@dataclass(frozen=True)
class Checkpoint:
    """All that it takes to use a model, without the text that it learned from."""

    model: GPT | NeuralBigram
    tokenizer: Tokenizer
    config: RunConfig
    about: About = field(default_factory=About)

    def sample(self, **settings: Any) -> list[str]:
        """Draw text. The settings are `SampleConfig`'s: prompt, count, temperature, seed …"""
        data = Dataset.without_text(self.tokenizer)
        return [drawn["text"] for drawn in draw_samples(self.model, data, SampleConfig(**settings))]

    def save(self, path: str | Path) -> None:
        Path(path).write_bytes(self.to_bytes())

    @classmethod
    def load(cls, path: str | Path) -> Self:
        return cls.from_bytes(Path(path).read_bytes())

    def to_bytes(self) -> bytes:
        about = self.about.model_copy(update={"kind": Recipe(config=self.config).kind})
        metadata = {
            "lm_playground_format": str(FORMAT),
            "config": self.config.model_dump_json(),
            "tokenizer": Vocabulary.of(self.tokenizer).model_dump_json(),
            "about": about.model_dump_json(),
        }
        return safetensors.torch.save(self.model.state_dict(), metadata)

    @classmethod
    def from_bytes(cls, saved: bytes, max_weights: float = math.inf) -> Self:
        """Raises an InputError that says what is wrong with the file."""
        header = _read_header(saved)
        about, config, vocabulary = _read_metadata(header.pop("__metadata__", None))
        shapes = weight_shapes(config, len(vocabulary.tokens))
        if (count := sum(map(math.prod, shapes.values()))) > max_weights:
            raise _refusal(
                f"This model is too large: {count:,} weights, where the limit is {max_weights:,}."
            )
        _check_layout(header, shapes)
        try:
            _check_values(safetensors.torch.load(saved))
        except safetensors.SafetensorError as error:
            raise _refusal("This file is cut short or damaged. Copy it again.") from error

        tokenizer = vocabulary.tokenizer()
        model = build_model(Dataset.without_text(tokenizer), Recipe(config=config), saved)
        with torch.inference_mode():
            some = torch.arange(min(32, getattr(config, "block_size", 32))) % len(tokenizer)
            if not model(some[None]).isfinite().all():
                raise _refusal("This model's weights are so large that its answers overflow.")
        return cls(model, tokenizer, config, about)


def weight_shapes(config: RunConfig, V: int) -> dict[str, list[int]]:
    """The name and shape of every tensor that a file with this config holds."""
    if not isinstance(config, TrainConfig):
        return {"W": [V, V]}
    C = config.n_embd
    parts = {"token_embedding": ([V, C], False)}  # each with whether it has a bias
    if config.positions == "learned":
        parts["position_embedding"] = [config.block_size, C], False
    if not config.tie_embeddings:
        parts["head"] = [V, C], False
    norms = ["final_norm"]
    for block in (f"blocks.{layer}" for layer in range(config.n_layer)):
        norms += [f"{block}.norm_1", f"{block}.norm_2"]
        parts[f"{block}.attention.qkv"] = [3 * C, C], config.qkv_bias
        parts[f"{block}.attention.out"] = [C, C], config.bias
        parts[f"{block}.feed_forward.up"] = [4 * C, C], config.bias
        parts[f"{block}.feed_forward.out"] = [C, 4 * C], config.bias
    parts |= {name: ([C], config.bias) for name in norms if config.layer_norm}
    weights = {f"{name}.weight": shape for name, (shape, _) in parts.items()}
    return weights | {f"{name}.bias": shape[:1] for name, (shape, bias) in parts.items() if bias}


def _read_header(saved: bytes) -> dict[str, Any]:
    """A safetensors file is 8 bytes that give its header's length, the header, and the numbers.

    The library reads metadata only from a path, and an upload has none.
    """
    length = int.from_bytes(saved[:8], "little")
    if saved[8:9] != b"{" or length > MAX_HEADER:
        raise _refusal("This is not a model file. Choose a .safetensors file saved from here.")
    if len(saved) < 8 + length:
        raise _refusal("This file is cut short: it ends inside its header. Copy it again.")
    try:
        return dict(json.loads(saved[8 : 8 + length]))
    except (ValueError, RecursionError):
        raise _refusal("This file is damaged: its header cannot be read. Copy it again.") from None


def _read_metadata(metadata: Any) -> tuple[About, RunConfig, Vocabulary]:
    if not isinstance(metadata, dict) or "lm_playground_format" not in metadata:
        raise _refusal("This file holds weights, but no LM Playground config or tokenizer.")
    if metadata["lm_playground_format"] != str(FORMAT):
        raise _refusal("This model was saved by a newer LM Playground. Upgrade to open it.")

    def read(key: str, kind: type[Settings]) -> Any:
        if key not in metadata:
            raise _refusal(f"This file is damaged: its metadata has no “{key}”.")
        try:
            return kind.model_validate_json(metadata[key])
        except ValidationError as error:
            reason = InputError.from_validation(error).message.replace("Value error, ", "")
            raise _refusal(f"This file's “{key}” is not valid: {reason[:200]}") from None

    about = read("about", About)
    return about, read("config", CONFIGS[about.kind]), read("tokenizer", Vocabulary)


def _check_layout(header: Mapping[str, Any], shapes: Mapping[str, list[int]]) -> None:
    mismatch = "This file's weights do not match its config:"
    if spare := sorted(header.keys() - shapes.keys()):
        raise _refusal(f"{mismatch} there is no place for {spare[0]!a:.80}.")
    for name, shape in shapes.items():
        if not isinstance(found := header.get(name), dict):
            raise _refusal(f"{mismatch} {name} is missing.")
        if found.get("shape") != shape:
            raise _refusal(f"{mismatch} {name} has shape {found.get('shape')!a:.80}, not {shape}.")
        if found.get("dtype") != "F32":
            raise _refusal(f"{mismatch} {name} is not made of 32-bit floats.")


def _check_values(weights: Mapping[str, Tensor]) -> None:
    for name, weight in weights.items():
        if not weight.isfinite().all():
            raise _refusal(f"This model is broken: {name} holds NaN or infinity.")


def _refusal(message: str) -> InputError:
    return InputError(message, "file")
