"""Serving the app: gunicorn with one threaded process, or waitress on Windows."""

import errno
import os
import signal
import socket
import sys
import threading
import time
import webbrowser
from typing import Any
from urllib.parse import quote

from model.errors import InputError
from webapp.settings import ServerSettings

THREADS = 2000  # each open event stream holds one; gunicorn starts them as they are needed
WAITRESS_THREADS = 400  # it starts them all at once


def serve(settings: ServerSettings) -> None:
    from webapp.store.database import require_sqlite
    from webapp.store.folder import lock_folder

    # Refuse here, where the message is not a traceback. It also waits for a server that is ending.
    require_sqlite()
    lock_folder(settings.data_dir).release()
    listener = _listen(settings)
    settings = settings.model_copy(update={"port": listener.getsockname()[1]})
    (_serve_with_waitress if sys.platform == "win32" else _serve_with_gunicorn)(settings, listener)


def _listen(settings: ServerSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=1024)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {settings.port} is in use. If that is the playground, it is already "
                f"running. If not, choose another: --port {settings.port + 1}, or make run "
                f"PORT={settings.port + 1}"
            ) from None
        raise InputError(
            f"Cannot listen on {settings.host}:{settings.port}: {error.strerror}"
        ) from None


def _start(settings: ServerSettings) -> tuple[Any, Any]:
    """The workers start first: they take longest, and Flask can load meanwhile."""
    from webapp.playground import Playground

    playground = Playground(settings)
    from webapp.app import create_app

    app = create_app(playground)
    host = {"0.0.0.0": "localhost", "::": "localhost", "127.0.0.1": "localhost"}.get(
        settings.host, settings.host
    )
    url = f"http://{f'[{host}]' if ':' in host else host}:{settings.port}/"
    lines = [f"LM Playground is at {url}  (Ctrl-C stops it)"]
    if room := playground.classroom:
        url += f"teacher#key={quote(room.roster.teacher_key, safe='')}"
        lines += [f"Teacher's link (keep it private): {url}", f"Join code: {room.roster.join_code}"]
    print("\n".join(lines), flush=True)
    if not settings.no_browser:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    return playground, app


def _serve_with_gunicorn(settings: ServerSettings, listener: socket.socket) -> None:
    import resource

    from gunicorn.app.base import BaseApplication

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)  # often 1024, or 256 on macOS
    wanted = 5 * THREADS if hard == resource.RLIM_INFINITY else min(5 * THREADS, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))

    if sys.platform == "darwin":  # asking the system for its proxies can crash a forked process
        os.environ.setdefault("no_proxy", "localhost")

    class Server(BaseApplication):
        def load_config(self) -> None:
            options = {
                "bind": f"fd://{listener.detach()}",
                "worker_class": "webapp.gunicorn_worker.PatientWorker",
                "sendfile": False,  # it would wait for ever on a client that stops reading
                "forwarded_allow_ips": "",  # --behind-proxy decides that
                "threads": THREADS,
                "worker_connections": 4 * THREADS,
                "keepalive": 30,
                "graceful_timeout": 4,
                "loglevel": "warning",
                "control_socket_disable": True,
                "post_worker_init": lambda worker: self.stop_with(worker),
            }
            for key, value in options.items():
                self.cfg.set(key, value)

        def load(self) -> Any:
            self.playground, app = _start(settings)
            return app

        def stop_with(self, worker: Any) -> None:
            """Save and leave as soon as gunicorn is told to stop, or its master is killed.

            Left alone, it would wait for open streams and idle connections to end.
            """

            def watch() -> None:
                while worker.alive and os.getppid() == worker.ppid:
                    time.sleep(0.05)
                self.playground.close()
                os._exit(0)

            for quick_exit in (signal.SIGINT, signal.SIGQUIT):
                signal.signal(quick_exit, worker.handle_exit)
            threading.Thread(target=watch).start()

    Server().run()


def _serve_with_waitress(settings: ServerSettings, listener: socket.socket) -> None:
    import waitress

    playground, app = _start(settings)
    try:
        waitress.serve(
            app,
            sockets=[listener],
            threads=WAITRESS_THREADS,
            connection_limit=WAITRESS_THREADS,
            clear_untrusted_proxy_headers=False,  # --behind-proxy decides that
            _quiet=True,
        )
    finally:
        playground.close()
