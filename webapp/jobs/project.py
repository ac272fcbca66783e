"""The job that packs a run as a project of its own: our source, the text and the config."""

import ast
import importlib.metadata
import json
import sys
from functools import cache
from pathlib import Path

import model
from model.dataset import Dataset
from model.run import Recipe
from webapp.jobs.exporting import zipped

ROOT = Path(model.__file__).parent.parent
SCRIPT = "model/standalone.py"
README = """\
# A run of LM Playground

    pip install -r requirements.txt
    python train.py

This trains the model again, prints samples and the held-out loss, and writes `model.safetensors`,
which the playground can import. On the same machine and library versions the loss is the same as
the playground's; elsewhere, rounding moves it a little.

| file | what it holds |
| --- | --- |
| `config.json` | Every setting, changes made mid-run, precision, threads and device. Edit it. |
| `text/` | The text, cut into its training part and its held-out part. |
| `tokenizer.json` | The tokens. |
| `model/` | The playground's own source. Start with `gpt.py`, then `train.py`. |
"""


def project(data: Dataset, recipe: Recipe, stopped_at: int | None, val_loss: float | None) -> bytes:
    """A zip whose script trains as far as the run did: to its end, or to step `stopped_at`."""
    run = {"task": data.task, "stopped_at": stopped_at, "val_loss": val_loss}
    return zipped(
        {
            "README.md": README,
            "config.json": json.dumps({"recipe": recipe.model_dump()} | run, indent=2),
            "tokenizer.json": data.tokenizer.to_json(),
            "text/train.txt": data.train_text,
            "text/held-out.txt": data.val_text,
            **_source(),
        }
    )


@cache
def _source() -> dict[str, str]:
    """The script, every file of ours that it comes to import, and the libraries that those do."""
    files: dict[str, str] = {}
    libraries, wanted = set(), {SCRIPT, "model/__init__.py"}
    while wanted := wanted - files.keys():
        path = wanted.pop()
        files[path] = (ROOT / path).read_text(encoding="utf-8")
        for name in _imports(files[path]):
            if (package := name.partition(".")[0]) != "model":
                libraries.add(package)
            elif (ROOT / (file := f"{name.replace('.', '/')}.py")).exists():
                wanted.add(file)
    files["train.py"] = files.pop(SCRIPT)
    licence = importlib.metadata.distribution("lm-playground").read_text("licenses/LICENSE")
    files["model/LICENSE"] = licence or ""
    files["requirements.txt"] = "".join(
        f"{name}=={importlib.metadata.version(name).partition('+')[0]}\n"  # without torch's +cpu
        for name in sorted(libraries - sys.stdlib_module_names)
    )
    return dict(sorted(files.items()))


def _imports(source: str) -> set[str]:
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)}
    return names
