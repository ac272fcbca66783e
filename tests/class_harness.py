"""A real server in class mode, with clients that have joined it."""

import itertools
import re

from tests.harness import Client, Server, wait_for
from webapp.settings import CLASS_LIMITS

TINY = {"n_layer": 1, "n_head": 2, "n_embd": 16, "block_size": 16, "batch_size": 8, "steps": 20}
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

    def join(self, name=None, code=None):
        client = self.visitor()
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
