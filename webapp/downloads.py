"""Getting the texts that are too large to ship, from the network or from a folder."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from model.errors import InputError
from model.texts import Download

TIMEOUT = 15  # seconds of silence
CHUNK = 16_384
WAY_OUT = (
    "Run `lm-playground fetch` where there is a network, or put the file in a folder and run "
    "`lm-playground fetch --from FOLDER`."
)


def is_present(download: Download, folder: Path) -> bool:
    """Whether the folder holds the file, whole and unchanged."""
    path = folder / download.file
    try:
        if path.stat().st_size != download.size:
            return False
        return hashlib.sha256(path.read_bytes()).hexdigest() == download.sha256
    except OSError:
        return False


def fetch(download: Download, folder: Path, progress: Callable[[int], None] | None = None) -> Path:
    """The file, downloaded unless it is there already. `progress` is told the bytes so far."""
    import pooch

    bar = _Bar(progress, download.size) if progress else False
    downloader = pooch.HTTPDownloader(progressbar=bar, chunk_size=CHUNK, timeout=TIMEOUT)
    try:
        return _retrieve(download, folder, downloader)
    except OSError as error:  # the errors of the requests library are among these
        raise InputError(f"Could not download {download.file}: {_why(error)}. {WAY_OUT}") from error
    except ValueError as error:
        raise InputError(
            f"The download of {download.file} has the wrong hash, so it was thrown away. A proxy "
            f"or a sign-in page may have replaced it. {WAY_OUT}"
        ) from error


def take(download: Download, source_folder: Path, folder: Path) -> Path:
    """The file, copied from another folder."""
    source = source_folder / download.file
    if not source.is_file():
        raise InputError(
            f"There is no {download.file} in {source_folder}. Save {download.url} there under "
            "that name."
        )
    if not is_present(download, source_folder):
        raise InputError(
            f"{source} has the wrong hash: it is another file, or was changed. Save "
            f"{download.url} in its place."
        )
    try:
        return _retrieve(download, folder, lambda url, to, _: shutil.copyfile(source, to))
    except OSError as error:
        raise InputError(f"Could not copy {source} to {folder}: {error.strerror}.") from error


def _retrieve(download: Download, folder: Path, downloader: Callable[..., Any]) -> Path:
    """pooch writes to a temporary file, and gives it its name only if the hash is right."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    pooch.retrieve(download.url, download.sha256, download.file, folder, downloader=downloader)
    return folder / download.file


def _why(error: OSError) -> str:
    if (response := getattr(error, "response", None)) is not None:
        return f"the server answered {response.status_code}"
    return error.strerror or "this machine seems to be offline"


@dataclass
class _Bar:
    """A function, in the shape that pooch expects of a progress bar."""

    report: Callable[[int], None]
    size: int
    done: int = 0

    def update(self, amount: int) -> None:
        self.done = min(self.size, self.done + amount)  # pooch counts a short last chunk as whole
        self.report(self.done)

    def reset(self) -> None:
        """pooch resets a finished bar to fill it again, which would show as a step back."""

    def close(self) -> None:
        pass
