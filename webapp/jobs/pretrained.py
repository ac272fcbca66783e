"""A real GPT-2 as our own GPT. The worker reads its files itself, so the weights never travel."""

import json
from typing import Any

import safetensors.torch
import tokenizers

from model.config import Architecture, TrainConfig
from model.dataset import Dataset
from model.gpt import GPT
from model.gpt2 import from_gpt2
from model.score import baselines
from model.tokenizer import PieceTokenizer
from webapp import hub


def open_model(repo: hub.Repo) -> GPT:
    folder = hub.fetch(repo)
    config = json.loads((folder / "config.json").read_bytes())
    return from_gpt2(config, safetensors.torch.load_file(folder / hub.WEIGHTS))


def describe(model: GPT, repo: hub.Repo) -> tuple[TrainConfig, dict[str, Any], bytes]:
    """The model's settings, and a dataset that holds only its tokenizer."""
    bpe = tokenizers.Tokenizer.from_file(str(hub.fetch(repo) / "tokenizer.json"))
    data = Dataset.without_text(PieceTokenizer(bpe, "prose"))
    shape = model.config.model_dump(include=set(Architecture.model_fields))
    fields = {"facts": data.facts, "baselines": baselines(data)}
    return TrainConfig(**shape, tokenizer="bpe"), fields, data.to_bytes()
