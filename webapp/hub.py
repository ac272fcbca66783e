"""The real GPT-2s that can be loaded, and their files on Hugging Face, pinned to a commit."""

import importlib.util
import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from model.errors import InputError

Repo = Literal["distilbert/distilgpt2", "openai-community/gpt2"]

NOT_INSTALLED = 'A GPT-2 needs an extra. In the checkout, run: .venv/bin/pip install ".[gpt2]"'
WEIGHTS = "model.safetensors"
FILES = ("config.json", "tokenizer.json", WEIGHTS)


@dataclass(frozen=True)
class Published:
    name: str
    revision: str
    size: int  # bytes of weights


MODELS: dict[Repo, Published] = {
    "distilbert/distilgpt2": Published(
        "DistilGPT2", "2290a62682d06624634c1f46a6ad5be0f47f38aa", 352_824_413
    ),
    "openai-community/gpt2": Published(
        "GPT-2", "607a30d783dfa663caf39e06633721c8d4cfcd7e", 548_105_171
    ),
}


def is_installed() -> bool:
    return importlib.util.find_spec("huggingface_hub") is not None


def is_present(repo: Repo) -> bool:
    from huggingface_hub import try_to_load_from_cache

    found = (try_to_load_from_cache(repo, f, revision=MODELS[repo].revision) for f in FILES)
    return all(isinstance(path, str) for path in found)


def fetch(repo: Repo, report: Callable[[int], None] = lambda done: None) -> Path:
    """The folder in Hugging Face's cache with the model's files. `report` is told the bytes."""
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Reporting(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"file": io.StringIO(), "disable": False})

        def display(self, *_: Any, **__: Any) -> None:
            report(min(int(self.n), MODELS[repo].size))

    try:
        paths = [
            hf_hub_download(repo, file, revision=MODELS[repo].revision, tqdm_class=Reporting)
            for file in FILES
        ]
    except OSError as error:  # the library's own errors are among these
        raise InputError(
            f"Could not download {repo} from Hugging Face. Check the network and the free disk "
            "space, then try again."
        ) from error
    return Path(paths[0]).parent
