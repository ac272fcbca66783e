"""The lines of model/ that compute each part of the map, found by name in the files themselves."""

import ast
import functools
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files


@dataclass
class Excerpt:
    file: str
    within: str  # the function
    line: int
    code: str


@functools.cache
def excerpts() -> dict[str, list[Excerpt]]:
    """By the part's name, which is its tap's name where it has one."""
    add, norm = _body("gpt.py", "Block.add"), _body("gpt.py", "layer_norm")
    return {
        "tokens": [_body("tokenizer.py", "Tokenizer.encode_prompt")],
        "embedding": [_tapped("token_embedding", "embedding")],
        "norm_1": [_tapped("norm_1"), norm],
        "attention": [_tapped("scores", "heads")],
        "add_1": [_tapped("attention", "add_1"), add],
        "norm_2": [_tapped("norm_2"), norm],
        "feed_forward": [_body("gpt.py", _tapped("neurons").within)],
        "add_2": [_tapped("feed_forward", "add_2"), add],
        "final_norm": [_tapped("final_norm"), norm],
        "logits": [_tapped("final_norm", "logits")],
        "sampling": [_body("sample.py", "next_probabilities")],
    }


def _body(file: str, name: str) -> Excerpt:
    """A function without its signature and docstring."""
    function = dict(_functions(file))[name]
    return _cut(file, name, function.body[bool(ast.get_docstring(function)) :])


def _tapped(*taps: str) -> Excerpt:
    """The statements of gpt.py from the first of these taps to the last."""
    for name, function in _functions("gpt.py"):
        found = [i for i, statement in enumerate(function.body) if _taps(statement) & {*taps}]
        if found:
            return _cut("gpt.py", name, function.body[found[0] : found[-1] + 1])
    raise LookupError(f"model/gpt.py has no tap named {taps}")


def _taps(statement: ast.stmt) -> set[object]:
    names: set[object] = set()
    for node in ast.walk(statement):
        match node:
            case ast.Call(ast.Name("tap"), [ast.Constant(name), *_]):
                names.add(name)
    return names


def _cut(file: str, within: str, statements: list[ast.stmt]) -> Excerpt:
    first, last = statements[0].lineno, statements[-1].end_lineno
    lines = _read(file).splitlines()[first - 1 : last]
    return Excerpt(f"model/{file}", within, first, textwrap.dedent("\n".join(lines)))


def _functions(file: str) -> Iterator[tuple[str, ast.FunctionDef]]:
    for node in ast.parse(_read(file)).body:
        prefix, members = (
            (f"{node.name}.", node.body) if isinstance(node, ast.ClassDef) else ("", [node])
        )
        yield from ((prefix + f.name, f) for f in members if isinstance(f, ast.FunctionDef))


def _read(file: str) -> str:
    return files("model").joinpath(file).read_text("utf-8")
