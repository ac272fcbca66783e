"""Text to token ids and back: single characters, or pieces learned by byte-pair encoding."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
import tokenizers
from numpy.typing import NDArray

from model.corpus import BOUNDARY, Mode
from model.errors import InputError

Ids = NDArray[np.int32]

MAX_VOCABULARY = 20_000
# A token never spans two of these, so the boundary and a task's "=" always stand alone.
WORDS = r"\n|=| ?[\p{L}\p{M}]{1,24}| ?\p{N}| ?[^\s\p{L}\p{M}\p{N}=]{1,8}|[^\S\n]{1,16}"
BPE_SAMPLE = 250  # chunks of the training part that merges are learned from
CHUNK = re.compile(r".{1,5000}(?:(?<=\S)(?= )|(?<=\n)|\Z)|.{1,5000}", re.DOTALL)


class Tokenizer:
    """One token per character. In a list, token 0 is the boundary between items."""

    def __init__(self, tokens: list[str], mode: Mode) -> None:
        self.tokens = tokens
        self.mode = mode
        self.boundary = 0 if mode == "lines" else None

    @classmethod
    def of_characters(cls, text: str, mode: Mode) -> "Tokenizer":
        first = [BOUNDARY] if mode == "lines" else []
        tokens = first + sorted(set(text).difference(first))
        if len(tokens) > MAX_VOCABULARY:
            raise InputError(
                f"This text has {len(tokens):,} different characters; the limit is "
                f"{MAX_VOCABULARY:,}. Use a part of it."
            )
        return cls(tokens, mode)

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def labels(self) -> list[str]:
        """The tokens as shown. The boundary is "." unless the text has a real one."""
        if self.boundary is None:
            return self.tokens
        return [next(m for m in (".", "∎", "⟨end⟩") if m not in self.tokens), *self.tokens[1:]]

    @cached_property
    def start(self) -> int:
        """The token that stands in for an empty prompt."""
        return next((self.tokens.index(t) for t in (BOUNDARY, " ") if t in self.tokens), 0)

    def encode(self, text: str) -> Ids:
        self._refuse_unknown(text)
        codes = np.frombuffer(text.encode("utf-32-le"), dtype=np.uint32)
        return self._id_of_code[codes]

    def decode(self, ids: Iterable[int]) -> str:
        return "".join([self.tokens[i] for i in ids])

    def decode_all(self, ids: Ids) -> str:
        """Like `decode`, for a whole text: millions of ids are too many for a loop."""
        codes = np.array([ord(token) for token in self.tokens], dtype="<u4")
        return codes[ids].tobytes().decode("utf-32-le")

    def encode_prompt(self, prompt: str) -> list[int]:
        """Ids for what a user typed. An item begins at a boundary; prose needs one token."""
        prompt = unicodedata.normalize("NFC", prompt).replace("\r\n", "\n")
        if self.boundary is not None and BOUNDARY in prompt:
            raise InputError("This text is a list, so a prompt is one line.", "prompt")
        ids: list[int] = self.encode(prompt).tolist()
        return [self.start, *ids] if self.boundary is not None or not ids else ids

    def to_json(self) -> str:
        return json.dumps({"mode": self.mode, "characters": self.tokens})

    @staticmethod
    def from_json(saved: str) -> "Tokenizer":
        fields = json.loads(saved)
        if "bpe" in fields:
            return PieceTokenizer(tokenizers.Tokenizer.from_str(fields["bpe"]), fields["mode"])
        return Tokenizer(fields["characters"], fields["mode"])

    @cached_property
    def _id_of_code(self) -> Ids:
        codes = [ord(token) for token in self.tokens]
        table = np.zeros(max(codes) + 1, dtype=np.int32)
        table[codes] = np.arange(len(codes))
        return table

    def _refuse_unknown(self, text: str) -> None:
        if unknown := set(text).difference(self.tokens):
            char = min(unknown, key=text.index)
            shown = f"“{char}”" if char.isprintable() and char != " " else ""
            name = unicodedata.name(char, "line break" if char == "\n" else f"U+{ord(char):04X}")
            hint = "Try lower case." if char.lower() in self.tokens else "Leave it out."
            what = f"{shown} ({name.lower()})" if shown else f"a {name.lower()}"
            raise InputError(f"The model has never seen {what}. {hint}", "prompt")


class PieceTokenizer(Tokenizer):
    """Byte-pair encoding: the most frequent neighbours are merged, again and again."""

    def __init__(self, bpe: tokenizers.Tokenizer, mode: Mode) -> None:
        self.bpe = bpe
        super().__init__(bpe.decode_batch([[i] for i in range(bpe.get_vocab_size())], False), mode)

    @classmethod
    def learn(cls, characters: Tokenizer, training_part: str, size: int) -> "PieceTokenizer":
        """Every character stays a token, so any text made of them can be encoded."""
        bpe = _word_by_word(tokenizers.models.BPE())
        trainer = tokenizers.trainers.BpeTrainer(
            vocab_size=size,
            min_frequency=2,
            initial_alphabet=characters.tokens,
            special_tokens=[BOUNDARY] if characters.mode == "lines" else [],
            show_progress=False,
        )
        chunks = list(_chunks(training_part))
        bpe.train_from_iterator(chunks[:: 1 + len(chunks) // BPE_SAMPLE], trainer)
        return cls(bpe, characters.mode)

    @classmethod
    def from_merges(
        cls, tokens: list[str], merges: list[tuple[str, str]], mode: Mode
    ) -> "PieceTokenizer":
        ids = {token: i for i, token in enumerate(tokens)}
        bpe = _word_by_word(tokenizers.models.BPE(ids, merges))
        bpe.add_special_tokens([BOUNDARY] if mode == "lines" else [])
        return cls(bpe, mode)

    def encode(self, text: str) -> Ids:
        if not isinstance(self.bpe.pre_tokenizer, tokenizers.pre_tokenizers.ByteLevel):
            self._refuse_unknown(text)  # pieces of bytes, as GPT-2 has, can spell anything
        parts = [self.bpe.encode_batch_fast([chunk], False)[0].ids for chunk in _chunks(text)]
        return np.concatenate([np.array(part, dtype=np.int32) for part in [[], *parts]])

    def decode(self, ids: Iterable[int]) -> str:
        return str(self.bpe.decode(list(ids), skip_special_tokens=False))

    def decode_all(self, ids: Ids) -> str:
        return "".join(np.array(self.tokens, dtype=object)[ids].tolist())

    def to_json(self) -> str:
        return json.dumps({"mode": self.mode, "bpe": self.bpe.to_str()})


def _word_by_word(model: tokenizers.models.BPE) -> tokenizers.Tokenizer:
    bpe = tokenizers.Tokenizer(model)
    bpe.pre_tokenizer = tokenizers.pre_tokenizers.Split(tokenizers.Regex(WORDS), "isolated")
    bpe.decoder = tokenizers.decoders.Fuse()
    return bpe


def _chunks(text: str) -> Iterator[str]:
    """Pieces cut between words. The library holds some 100 bytes for each character, so it is
    quickest on pieces that fit the CPU's cache."""
    return (match.group() for match in CHUNK.finditer(text))
