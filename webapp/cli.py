"""The `lm-playground` command. Each command imports what it needs, so the server starts fast."""

from pathlib import Path
from typing import Any

import click
from pydantic import ValidationError

from model.errors import InputError
from webapp import dask_worker, scripting
from webapp.options import server_options, settings_from


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ValidationError as error:
            raise click.ClickException(InputError.from_validation(error).message) from None
        except InputError as error:
            raise click.ClickException(error.message) from None


@click.group(cls=Commands, invoke_without_command=True)
@server_options()
@click.version_option(package_name="lm-playground")
@click.pass_context
def main(context: click.Context, /, **options: Any) -> None:
    """Count bigrams, train a GPT live and look inside it. With no command, serves the page."""
    if context.invoked_subcommand is None:
        from webapp.server import serve

        serve(settings_from(options))


main.add_command(scripting.train)
main.add_command(scripting.sample)
main.add_command(dask_worker.worker)


@main.command()
@server_options("data_dir")
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Take the files from this folder instead of the network.",
)
def fetch(source: Path | None, data_dir: str | None) -> None:
    """Get the downloadable texts ahead of time."""
    from tqdm import tqdm

    from model.texts import TEXTS, Download
    from webapp import downloads

    folder = settings_from({"data_dir": data_dir}).data_dir / "downloads"
    for text in TEXTS.values():
        if isinstance(download := text.source, Download):
            if source:
                downloads.take(download, source, folder)
            else:
                with tqdm(total=download.size, unit="B", unit_scale=True, leave=False) as bar:
                    downloads.fetch(download, folder, lambda done: bar.update(done - bar.n))
            click.echo(f"{text.name}: {folder / download.file}")
