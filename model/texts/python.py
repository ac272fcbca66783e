"""English prose and source code that come with every Python."""

import inspect
import re
from importlib import import_module

from model.corpus import Corpus

# Plain Python on every platform. The last tenth is held out, so a typical module comes last.
MODULES = (
    "argparse", "calendar", "cmd", "configparser", "difflib", "ftplib", "gettext", "logging",
    "mailbox", "optparse", "pprint", "queue", "shlex", "smtplib", "tempfile", "textwrap", "wave",
)  # fmt: skip


def docs() -> Corpus:
    """The topics of help(). Many quote each other, which would leak into the held-out part."""
    from pydoc_data.topics import topics

    paragraphs: dict[str, str] = {}
    for topic in topics.values():
        for paragraph in re.split(r"\n\s*\n", topic):
            # The same words may be wrapped or indented in another way.
            paragraphs.setdefault(" ".join(paragraph.split()), paragraph.strip("\n"))
    return Corpus("\n\n".join(filter(str.strip, paragraphs.values())) + "\n", "prose")


def code() -> Corpus:
    return Corpus("\n".join(inspect.getsource(import_module(name)) for name in MODULES), "prose")
