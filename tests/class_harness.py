"""A real server in class mode, with clients that have joined it."""

import itertools
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.harness import Client, Server, wait_for
from webapp.settings import CLASS_LIMITS

TINY = {"n_layer": 1, "n_head": 2, "n_embd": 16, "block_size": 16, "batch_size": 8, "steps": 20}
MANUAL = Path(__file__).parents[1] / "docs" / "classroom.md"
_numbers = itertools.count(1)


class ClassServer(Server):
    def __init__(self, data_dir, *args, **options):
        super().__init__(data_dir, "--class", *args, **options)
        self.clients = []
        self.code = wait_for(lambda: re.search(r"Join code: (.+)", self.log))[1]
        self.teacher_link = re.search(r"Teacher's link.*: (\S+)", self.log)[1]
        self.key = self.teacher_link.partition("#key=")[2]
        self.teacher = self.join(code=self.key)

    def visitor(self, **options):
        """A client with cookies of its own. It speaks plain HTTP, so needs no certificates."""
        self.clients.append(Client(self.url, verify=False, **options))
        return self.clients[-1]

    def join(self, name=None, code=None, **options):
        client = self.visitor(**options)
        body = {"code": code or self.code, "name": name or f"Student {next(_numbers)}"}
        client.me = client.ok("POST", "/api/join", body)["me"]
        return client

    def on_board(self, student):
        students = self.teacher.ok("GET", "/api/teacher/board")["students"]
        return next((row for row in students if row["id"] == student.me["id"]), None)

    def reset(self):
        """End the class, and put its limits back."""
        self.teacher.ok("DELETE", "/api/teacher/class")
        self.teacher.ok("PATCH", "/api/teacher/limits", CLASS_LIMITS.model_dump())
        self.code = self.teacher.ok("GET", "/api/teacher/board")["code"]

    def __exit__(self, *error):
        for client in self.clients:
            client.close()
        super().__exit__(*error)


def upload(client, text, name="mine.txt"):
    return client.ok("POST", "/api/corpora", params={"name": name}, content=text.encode())["id"]


def word_list(word, count=200):
    """Distinct items that all hold `word`."""
    return "\n".join(f"{word}{number}" for number in range(count))


@contextmanager
def nginx(server, folder):
    """A real nginx in front of `server`, set up as the manual says. Yields the class's address."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    files = "-out playground.crt -keyout playground.key"
    subprocess.run(
        ["openssl", *certificate.split(), *files.split()],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    site = re.search(r"```nginx\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1]
    site = site.replace(":8000", f":{server.port}").replace("/etc/ssl", str(folder))
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {} "
        f"http {{ access_log access.log; {paths} {site} }}"
    )
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    with subprocess.Popen(
        [program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]
    ) as process:
        try:
            wait_for(lambda: (folder / "nginx.pid").exists(), 10)
            yield f"https://127.0.0.1:{port}/lm/"
        finally:
            process.terminate()
