"""Jobs that turn a model into files, and a file into a model."""

import io
import json
import zipfile
from collections.abc import Mapping
from typing import Any

import safetensors.torch
import tokenizers

from model.bigram import NeuralBigram
from model.checkpoint import About, Checkpoint, Vocabulary
from model.config import RunConfig
from model.corpus import BOUNDARY
from model.dataset import Dataset
from model.errors import InputError
from model.gpt import GPT
from model.gpt2 import to_gpt2
from model.run import Score
from model.score import accuracy, baselines, counted, held_out_loss
from model.tokenizer import PieceTokenizer, Tokenizer


def model_file(
    model: GPT | NeuralBigram, data: Dataset, config: RunConfig, about: dict[str, Any]
) -> bytes:
    return Checkpoint(model, data.tokenizer, config, About(**about)).to_bytes()


def read_model_file(saved: bytes, max_weights: int) -> dict[str, Any]:
    checkpoint = Checkpoint.from_bytes(saved, max_weights)
    data = Dataset.without_text(checkpoint.tokenizer)
    return {
        "about": checkpoint.about.model_dump(),
        "config": checkpoint.config,
        "weights": safetensors.torch.save(checkpoint.model.state_dict()),
        "dataset": ({"facts": data.facts, "baselines": baselines(data)}, data.to_bytes()),
    }


def score_model_file(saved: bytes, data: Dataset) -> Score | None:
    """The file's score on a text, unless the two have different tokens."""
    checkpoint = Checkpoint.from_bytes(saved)
    if Vocabulary.of(checkpoint.tokenizer) != Vocabulary.of(data.tokenizer):
        return None
    model, step = checkpoint.model, checkpoint.about.step
    return Score(step=step, loss=held_out_loss(model, data), accuracy=accuracy(model, data))


def gpt2_obstacle(model: GPT | NeuralBigram, data: Dataset) -> dict[str, str | None]:
    try:
        _as_gpt2(model)
    except InputError as error:
        return {"reason": error.message}
    return {"reason": None}


def transformers_folder(model: GPT | NeuralBigram, data: Dataset) -> bytes:
    """A zip of what `AutoModelForCausalLM` and `AutoTokenizer` load."""
    config, weights = _as_gpt2(model)
    options = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "model_max_length": config["n_positions"],
        "model_input_names": ["input_ids", "attention_mask"],
        "clean_up_tokenization_spaces": False,
    } | {f"{role}_token": BOUNDARY for role in ("bos", "eos", "pad") if data.is_list}
    # The library does not slide a full context: it must stop before the end of it.
    generation = {key: value for key, value in config.items() if key.endswith("_token_id")}
    generation["max_length"] = config["n_positions"]
    return zipped(
        {
            "config.json": json.dumps(config, indent=2),
            "generation_config.json": json.dumps(generation, indent=2),
            "model.safetensors": safetensors.torch.save(weights, {"format": "pt"}),
            "tokenizer.json": _library_tokenizer(data.tokenizer).to_str(pretty=True),
            "tokenizer_config.json": json.dumps(options, indent=2),
        }
    )


def count_rows(data: Dataset, max_rows: int) -> dict[str, Any]:
    """Every pair of the whole text, with its count and the second token's probability."""
    bigram, labels = counted(data, "whole"), data.tokenizer.labels
    pairs, counts = bigram.pairs[:-1], bigram.tallies[:-1]
    if len(pairs) > max_rows:
        raise InputError(
            f"This text has {len(pairs):,} different pairs, and the limit is {max_rows:,} rows. "
            "Use a smaller vocabulary.",
            "bpe_vocab",
        )
    first, second = pairs // len(labels), pairs % len(labels)
    columns = first, second, counts, bigram.probability(first, second)
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return {"rows": [(labels[a], labels[b], count, p) for a, b, count, p in rows]}


def zipped(files: Mapping[str, str | bytes]) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", compresslevel=1) as writer:
        for name, content in files.items():
            text = isinstance(content, str)  # weights hardly shrink, and take seconds to try
            writer.writestr(name, content, zipfile.ZIP_DEFLATED if text else zipfile.ZIP_STORED)
    return archive.getvalue()


def _as_gpt2(model: GPT | NeuralBigram) -> tuple[dict[str, Any], dict[str, Any]]:
    if not isinstance(model, GPT):
        raise InputError("This is a neural bigram. Only a GPT can be loaded as a GPT-2.", "kind")
    return to_gpt2(model)


def _library_tokenizer(ours: Tokenizer) -> tokenizers.Tokenizer:
    """Characters are byte-pair encoding with no merges. An item begins with the boundary."""
    merges = Vocabulary.of(ours).merges or []
    theirs = PieceTokenizer.from_merges(ours.tokens, merges, ours.mode).bpe
    if ours.boundary is not None:
        theirs.post_processor = tokenizers.processors.TemplateProcessing(
            single="boundary $A",
            special_tokens=[{"id": "boundary", "ids": [ours.boundary], "tokens": [BOUNDARY]}],
        )
    return theirs
