import hashlib
import socket
import threading
from dataclasses import replace
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner

from model.errors import InputError
from model.texts import TEXTS, Download
from tests.harness import wait_for
from webapp import downloads
from webapp.app import create_app
from webapp.cli import main
from webapp.playground import Playground
from webapp.scheduler.fetcher import Fetcher
from webapp.settings import ServerSettings

CONTENT = b"emma\nolivia\nava\n" * 5000
PAGES = {"/names.txt": CONTENT, "/sign-in": b"<html>Please sign in</html>"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        body = PAGES.get(self.path.partition("?")[0], b"")
        self.send_response(200 if body else 404)
        if "?no-length" not in self.path:
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:20_000] if "?cut" in self.path else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as site:
        site.asked = []
        threading.Thread(target=site.serve_forever, args=(0.01,)).start()
        yield site
        site.shutdown()


def at(port, path="/names.txt"):
    digest = hashlib.sha256(CONTENT).hexdigest()
    return Download("names.txt", f"http://127.0.0.1:{port}{path}", digest, len(CONTENT))


@pytest.fixture
def offline(monkeypatch):
    """A download from a port that is ours, and on which nothing listens."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        yield at(silent.getsockname()[1])


def offer(monkeypatch, download):
    """Make this the only text that can be downloaded."""
    monkeypatch.delitem(TEXTS, "shakespeare", raising=False)
    monkeypatch.setitem(TEXTS, "us-names", replace(TEXTS["us-names"], source=download))


@pytest.fixture(autouse=True)
def catalogue_in_order():
    before = dict(TEXTS)
    yield
    TEXTS.clear()
    TEXTS.update(before)


@pytest.mark.parametrize("path", ["/names.txt", "/names.txt?no-length"])
def test_a_download_reports_rising_progress_and_happens_once(site, tmp_path, path):
    download, progress = at(site.server_port, path), []
    assert downloads.fetch(download, tmp_path, progress.append).read_bytes() == CONTENT
    assert progress == sorted(progress)
    assert 0 < progress[0] < progress[-1] == len(CONTENT)
    downloads.fetch(download, tmp_path)
    assert len(site.asked) == 1


def test_a_damaged_copy_is_downloaded_again(site, tmp_path):
    download = at(site.server_port)
    (tmp_path / "names.txt").write_bytes(CONTENT[::-1])
    assert not downloads.is_present(download, tmp_path)
    downloads.fetch(download, tmp_path)
    assert downloads.is_present(download, tmp_path)


@pytest.mark.parametrize(
    ("path", "cause"),
    [("/sign-in", "wrong hash"), ("/gone", "answered 404"), ("/names.txt?cut", "offline")],
)
def test_a_failed_download_says_why_and_keeps_nothing(site, tmp_path, path, cause):
    with pytest.raises(InputError, match=f"{cause}.*lm-playground fetch --from"):
        downloads.fetch(at(site.server_port, path), tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_download_that_is_going_on_is_not_started_twice():
    fetcher, release = Fetcher(), threading.Event()

    def download(report):
        report(4)
        release.wait(30)

    start = partial(fetcher.start, "text", 10, download)
    transfer = start()
    wait_for(lambda: transfer.done == 4)
    assert start() is transfer
    release.set()
    wait_for(lambda: not transfer.running)


def test_the_picker_says_when_it_is_offline_and_can_try_again(site, offline, tmp_path, monkeypatch):
    playground = Playground(ServerSettings(data_dir=tmp_path, workers=1))
    client = create_app(playground).test_client()

    def download(source):
        offer(monkeypatch, source)
        client.post("/api/corpora/us-names/download")
        wait_for(lambda: not playground.fetcher.transfers["us-names"].running)
        return next(t for t in client.get("/api/corpora").json["corpora"] if t["id"] == "us-names")

    try:
        failed = download(offline)
        assert not failed["ready"]
        assert "offline. Run `lm-playground fetch`" in failed["transfer"]["error"]
        refusal = client.get("/api/corpora/us-names/bigram")
        assert (refusal.status_code, "not downloaded" in refusal.text) == (409, True)

        fetched = download(at(site.server_port))
        assert (fetched["ready"], fetched["transfer"]["done"]) == (True, len(CONTENT))
        assert client.get("/api/corpora/us-names").json["items"] == 15_000
        assert client.post("/api/corpora/names/download").status_code == 404
    finally:
        playground.close()


def fetch_command(data_dir, *args):
    return CliRunner().invoke(main, ["fetch", "--data-dir", *map(str, (data_dir, *args))])


def test_the_command_fetches_ahead_of_time(site, offline, tmp_path, monkeypatch):
    offer(monkeypatch, offline)
    result = fetch_command(tmp_path)
    assert (result.exit_code, "offline" in result.output) == (1, True)
    offer(monkeypatch, at(site.server_port))
    assert fetch_command(tmp_path).exit_code == 0
    assert (tmp_path / "downloads" / "names.txt").read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("content", "code", "said"),
    [(CONTENT, 0, "US names"), (b"other", 1, "wrong hash"), (None, 1, "There is no names.txt")],
    ids=["right", "changed", "missing"],
)
def test_the_command_takes_a_file_from_a_folder(
    offline, tmp_path, monkeypatch, content, code, said
):
    offer(monkeypatch, offline)
    if content:
        (tmp_path / "names.txt").write_bytes(content)
    result = fetch_command(tmp_path / "data", "--from", tmp_path)
    assert (result.exit_code, said in result.output) == (code, True)
    assert downloads.is_present(offline, tmp_path / "data" / "downloads") == (code == 0)


def test_the_pinned_hashes_are_those_of_the_reference_texts(reference_texts, tmp_path):
    assert fetch_command(tmp_path, "--from", reference_texts).exit_code == 0
    for id in ("us-names", "shakespeare"):
        assert downloads.is_present(TEXTS[id].source, tmp_path / "downloads")
