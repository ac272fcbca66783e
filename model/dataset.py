"""A corpus as token ids, split in two: all that a run needs to know of its text."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import safetensors.numpy

from model.config import TokenizerConfig
from model.corpus import BOUNDARY, Corpus, Mode
from model.setting import Settings
from model.tokenizer import Ids, PieceTokenizer, Tokenizer

FORMAT = 1

Result = TypeVar("Result")


class Facts(Settings):
    """The sizes of a dataset, from which default settings and costs follow."""

    mode: Mode
    task: bool
    vocab_size: int
    train_tokens: int  # tokens to predict: all but a part's first
    val_tokens: int
    chars_per_token: float  # in the held-out part
    longest_item: int  # in tokens, with one boundary; 0 for prose

    @property
    def boundary(self) -> int | None:
        return 0 if self.mode == "lines" else None


@dataclass(eq=False)
class Dataset:
    tokenizer: Tokenizer
    train: Ids
    val: Ids
    task: bool = False

    @classmethod
    def build(cls, corpus: Corpus, config: TokenizerConfig | None = None) -> "Dataset":
        train, val = corpus.split()
        tokenizer = Tokenizer.of_characters(corpus.text, corpus.mode)
        if config and config.tokenizer == "bpe":
            tokenizer = PieceTokenizer.learn(tokenizer, train, config.bpe_vocab)
        return cls(tokenizer, tokenizer.encode(train), tokenizer.encode(val), corpus.task)

    @classmethod
    def without_text(cls, tokenizer: Tokenizer) -> "Dataset":
        """For a model that was trained elsewhere."""
        return cls(tokenizer, tokenizer.encode(""), tokenizer.encode(""))

    @property
    def whole(self) -> Ids:
        """Both parts as one stream. A list's parts share the boundary where they meet."""
        return np.concatenate([self.train, self.val[1:] if self.is_list else self.val])

    @property
    def is_list(self) -> bool:
        return self.tokenizer.mode == "lines"

    @cached_property
    def train_text(self) -> str:
        return self.tokenizer.decode_all(self.train)

    @cached_property
    def val_text(self) -> str:
        return self.tokenizer.decode_all(self.val)

    @cached_property
    def whole_text(self) -> str:
        return self.tokenizer.decode_all(self.whole)

    @cached_property
    def val_items(self) -> list[str]:
        return self.val_text.split(BOUNDARY)[1:-1]

    @cached_property
    def facts(self) -> Facts:
        lengths = np.array([len(token) for token in self.tokenizer.tokens])
        gaps = np.diff(np.flatnonzero(self.whole == 0)) if self.is_list else np.array([0])
        return Facts(
            mode=self.tokenizer.mode,
            task=self.task,
            vocab_size=len(self.tokenizer),
            train_tokens=max(0, len(self.train) - 1),
            val_tokens=max(0, len(self.val) - 1),
            chars_per_token=float(lengths[self.val[1:]].mean()) if len(self.val) > 1 else 1.0,
            longest_item=int(gaps.max(initial=0)),
        )

    def to_bytes(self) -> bytes:
        about = {"format": FORMAT, "task": self.task, "tokenizer": self.tokenizer.to_json()}
        narrow = np.min_scalar_type(len(self.tokenizer))
        return safetensors.numpy.save(
            {
                "train": self.train.astype(narrow),
                "val": self.val.astype(narrow),
                "about": np.frombuffer(json.dumps(about).encode(), dtype=np.uint8),
            }
        )

    @classmethod
    def from_bytes(cls, saved: bytes) -> "Dataset":
        arrays = safetensors.numpy.load(saved)
        about = json.loads(arrays["about"].tobytes())
        train, val = (arrays[part].astype(np.int32) for part in ("train", "val"))
        return cls(Tokenizer.from_json(about["tokenizer"]), train, val, about["task"])


def per_dataset(function: Callable[..., Result]) -> Callable[..., Result]:
    """Keeps a function's results as long as their dataset. lru_cache would keep the dataset too."""
    kept: WeakKeyDictionary[Dataset, dict[Any, Result]] = WeakKeyDictionary()

    @wraps(function)
    def recall(data: Dataset, *args: Any) -> Result:
        results = kept.setdefault(data, {})
        if args not in results:
            results[args] = function(data, *args)
        return results[args]

    return recall
