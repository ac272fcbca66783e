"""Where the folders that ship with the code are."""

from pathlib import Path


def shipped(folder: str) -> Path:
    """A wheel holds them inside `webapp`; a checkout, beside it."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder
