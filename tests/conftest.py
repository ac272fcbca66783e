import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.class_harness import ClassServer
from tests.harness import Server

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def reference_texts():
    folder = os.environ.get("LM_PLAYGROUND_REFERENCE_TEXTS")
    if not folder or not Path(folder, "names.txt").exists():
        pytest.skip(
            "set LM_PLAYGROUND_REFERENCE_TEXTS to a folder with names.txt and tinyshakespeare.txt"
        )
    return Path(folder)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One real server for all tests that leave it running. It must log no traceback."""
    with Server(tmp_path_factory.mktemp("server") / "data") as running:
        yield running
        assert "Traceback" not in running.log, running.log


@pytest.fixture
def api(server):
    return server.client


@pytest.fixture(scope="session")
def class_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class") / "data"
    with ClassServer(folder, "--workers", "2", "--behind-proxy") as running:
        yield running
        assert "Traceback" not in running.log, running.log


@pytest.fixture
def school(class_server):
    """The shared server in class mode, with nobody but its teacher."""
    class_server.reset()
    yield class_server
    class_server.reset()
