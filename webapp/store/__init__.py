"""The data folder: one SQLite database, and files for texts, datasets and weights."""

from webapp.store.folder import Store

__all__ = ["Store"]
