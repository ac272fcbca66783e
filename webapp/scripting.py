"""The commands that train and sample without a server. torch loads only once one of them runs."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from model.config import CONFIGS, BigramConfig, Kind, SampleConfig, TrainConfig
from model.errors import InputError
from model.presets import PRESETS
from model.setting import Settings
from webapp import machine
from webapp.options import server_options, settings_from

if TYPE_CHECKING:
    from model.corpus import Corpus, Mode

Command = Callable[..., None]
TYPES = {"boolean": click.BOOL, "integer": click.INT, "number": click.FLOAT, "string": click.STRING}


def setting_options(*groups: type[Settings]) -> Callable[[Command], Command]:
    """An option for each setting of these groups. One that is not given arrives as None."""

    def decorate(command: Command) -> Command:
        schemas = [group.model_json_schema()["properties"] for group in reversed(groups)]
        declared = {key: about for schema in schemas for key, about in schema.items()}
        for key in reversed(dict.fromkeys(key for group in groups for key in group.model_fields)):
            about, name = declared[key], key.replace("_", "-")
            kind = about.get("anyOf", [about])[0]["type"]
            command = click.option(
                f"--{name}/--no-{name}" if kind == "boolean" else f"--{name}",
                type=click.Choice(about["enum"]) if "enum" in about else TYPES[kind],
                default=None,
                help=about["description"],
            )(command)
        return command

    return decorate


@click.command()
@click.argument("text", default="names")
@click.option(
    "--out",
    "-o",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Where to save the model. By default, model.safetensors, or model-2 … if that exists.",
)
@click.option("--kind", type=click.Choice(list(CONFIGS)), default="gpt", help="Which model.")
@click.option("--preset", type=click.Choice(list(PRESETS)), help="Overrides the text's defaults.")
@click.option("--mode", type=click.Choice(["lines", "prose"]), help="How to read a file.")
@click.option("--column", help="Which column of a table to read: its header or number.")
@server_options("data_dir", "device")
@setting_options(TrainConfig, BigramConfig)
def train(
    text: str,
    out: Path | None,
    kind: Kind,
    preset: str | None,
    mode: "Mode | None",
    column: str | None,
    data_dir: str | None,
    device: str | None,
    **options: Any,
) -> None:
    """Train a model on TEXT: a file, or a built-in text such as names, shakespeare or reverse."""
    server = settings_from({"data_dir": data_dir, "device": device})
    folder = out.parent if out else Path()
    with _saving_in(folder):  # find out now, not after training
        tempfile.TemporaryFile(dir=folder).close()
    if out and out.exists():
        if Path(text).exists() and out.samefile(text):
            raise InputError("The model would overwrite its own text. Choose another --out.")
        if out.suffix != ".safetensors":
            raise InputError(f"The model would overwrite {out}. Choose another --out.")
    if options["bpe_vocab"]:
        options["tokenizer"] = options["tokenizer"] or "bpe"
    corpus, about, tuned = _read(text, mode, column, server.data_dir / "downloads")

    from dataclasses import replace

    from model.experiment import prepare, run_experiment
    from model.hardware import threads_for
    from webapp.jobs.lanes import side_by_side

    data, recipe = prepare(corpus, kind, preset, tuned, server.device, **_given(options))
    if kind == "gpt":
        threads = threads_for(recipe.config, len(data.tokenizer), machine.cores())
        recipe = recipe.model_copy(update={"threads": threads})
    result = run_experiment(data, recipe, progress_bar=True, spread=side_by_side(recipe.threads))
    about |= {"text_digest": corpus.digest}
    checkpoint = replace(result.checkpoint, about=result.checkpoint.about.model_copy(update=about))
    with _saving_in(folder):
        checkpoint.save(out := out or _claim_name())

    counted, guessing = result.baselines["counted"], result.baselines["guessing"]
    click.echo(
        f"Held-out loss: {result.val_loss:.4f} (counting {counted:.4f}, guessing {guessing:.4f})"
    )
    if result.verdict:
        click.echo(f"{result.verdict.text} {result.verdict.advice}")
    click.echo(f"Saved {out}")


@click.command()
@click.argument(
    "file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    default="model.safetensors",
)
@setting_options(SampleConfig)
def sample(file: Path, **options: Any) -> None:
    """Draw text from FILE: a model saved by `train`, or downloaded from the page."""
    SampleConfig(**_given(options))  # refuse a bad option before the wait for torch

    import torch

    from model.checkpoint import Checkpoint

    torch.set_num_threads(1)  # as the server does, so that both give the same samples
    checkpoint = Checkpoint.load(file)
    between = "\n" if checkpoint.tokenizer.mode == "lines" else "\n\n---\n\n"
    click.echo(between.join(checkpoint.sample(**_given(options))))


def _read(
    text: str, mode: "Mode | None", column: str | None, download_folder: Path
) -> tuple["Corpus", dict[str, str], dict[str, Any]]:
    """A text, what a model file says about it, and the settings that are tuned for it."""
    from model.reading import MAX_BYTES, ReadOptions, read
    from model.texts import TEXTS, Download
    from webapp import downloads

    path, about, tuned = Path(text), {}, {}
    if not path.exists() or path.is_dir():
        if text not in TEXTS:
            raise InputError(f"There is no file “{text}”. Built in are: {', '.join(TEXTS)}.")
        if mode or column:
            raise InputError(f"--mode and --column are for files, and “{text}” is built in.")
        built_in = TEXTS[text]
        about, tuned = {"corpus": text, "corpus_name": built_in.name}, built_in.tuned
        if not isinstance(source := built_in.source, Download):
            return source(), about, tuned
        if not downloads.is_present(source, download_folder):
            raise InputError(f"“{built_in.name}” is not downloaded. Run `lm-playground fetch`.")
        path, mode = download_folder / source.file, built_in.mode
    with click.open_file(path, "rb") as file:
        raw = file.read(MAX_BYTES + 1)
    reading = read(raw, ReadOptions(name=path.name, mode=mode, column=column))
    for note in reading.notes:
        click.echo(note, err=True)
    name = "".join(filter(str.isprintable, path.name))[:120]
    return reading.corpus, {"corpus_name": name} | about, tuned


@contextmanager
def _saving_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"The model cannot be saved in {folder}: {error.strerror}.") from error


def _claim_name() -> Path:
    """Creating the file keeps its name from another command that ends at the same moment."""
    path, number = Path("model.safetensors"), 1
    while True:
        with suppress(FileExistsError):
            path.touch(exist_ok=False)
            return path
        path = Path(f"model-{(number := number + 1)}.safetensors")


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in options.items() if value is not None}
