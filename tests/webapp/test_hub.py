import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest

from model import InputError
from webapp import hub

REPO = "distilbert/distilgpt2"
CONTENT = b"x" * 5000


@pytest.fixture
def mock_hub(tmp_path, monkeypatch):
    """A stand-in for Hugging Face on loopback, and an empty cache."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(server.status)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.send_header("ETag", hashlib.sha256(self.path.encode()).hexdigest())
            self.send_header("X-Repo-Commit", self.path.split("/")[-2])
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(CONTENT)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status = 200
        path = "{repo_id}/resolve/{revision}/{filename}"
        url = f"http://127.0.0.1:{server.server_port}/{path}"
        monkeypatch.setattr(huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", url)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
        huggingface_hub.close_session()


def test_a_download_reports_its_bytes_and_is_not_needed_twice(mock_hub):
    assert not hub.is_present(REPO)
    reports = []
    folder = hub.fetch(REPO, reports.append)
    assert (folder / hub.WEIGHTS).read_bytes() == CONTENT
    assert (reports[0], reports[-1]) == (0, len(CONTENT))
    mock_hub.status = 403
    assert hub.is_present(REPO) and hub.fetch(REPO) == folder


def test_a_refused_download_says_what_to_check(mock_hub):
    mock_hub.status = 403
    with pytest.raises(InputError, match="Check the network"):
        hub.fetch(REPO)
    assert not hub.is_present(REPO)
