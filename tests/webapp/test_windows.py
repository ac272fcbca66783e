"""The way that Windows takes through the server, as far as another system can follow it."""

import signal

from tests.class_harness import TINY
from tests.harness import Server

# Loaded by every Python process of the server.
LIKE_WINDOWS = """
import mimetypes, signal, sys
if "--no-browser" in sys.orig_argv:
    sys.modules["gunicorn"] = None
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
    mimetypes.add_type("text/plain", ".js")  # as many a registry says
    from webapp import server
    server._serve_with_gunicorn = server._serve_with_waitress
"""


def test_waitress_serves_modules_and_streams_and_stops_on_ctrl_c(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(LIKE_WINDOWS)
    with Server(tmp_path / "data", "--workers", "1", env={"PYTHONPATH": str(tmp_path)}) as server:
        headers = server.client.get("/static/js/main.js").headers
        assert headers["Server"] == "waitress"
        assert headers["Content-Type"].startswith("text/javascript")
        id = server.client.start(TINY, paused=True)
        stream = server.client.events(id)
        assert next(stream)[1]["run"]["state"] == "paused"  # it is not held back in a buffer
        server.client.ok("POST", f"/api/runs/{id}/resume")
        assert list(stream)[-1][0] == "end"
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(20) == 0
        assert "Traceback" not in server.log
