from types import SimpleNamespace

import pytest

from webapp.errors import DiskFull
from webapp.store import Store, folder
from webapp.store.records import TextRecord


def test_files_leave_the_database_room_so_that_deleting_still_works(tmp_path, monkeypatch):
    def text(digest):
        sizes = {"size": 2, "characters": 2, "items": 1}
        return TextRecord(owner="a", name="", digest=digest, mode="lines", **sizes)

    store, kept = Store(tmp_path), text("kept")
    store.save_text(kept, b"ab")
    monkeypatch.setattr(folder.shutil, "disk_usage", lambda _: SimpleNamespace(free=1_000_000))
    with pytest.raises(DiskFull):
        store.save_text(text("refused"), b"cd")
    assert store.texts("a") == [kept]
    store.delete_text(kept)
    assert not list((tmp_path / "texts").iterdir())
    store.close()
