"""A lesson's words: Markdown, with the learner's numbers filled in by sandboxed Jinja."""

import functools
import math
import re
import string
from typing import Any

import jinja2
from jinja2 import meta, nodes
from jinja2.sandbox import SandboxedEnvironment
from markdown_it import MarkdownIt

from webapp.tutor.readings import READINGS

PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")


def _as_text(value: object) -> str:
    """A value as Markdown that shows just that value: a learner's text stays text."""
    if isinstance(value, float):
        value = "∞" if math.isinf(value) else f"{value:.2f}"
    elif isinstance(value, int):
        value = f"{value:,}"
    return PUNCTUATION.sub(r"\\\g<0>", str(value)).replace("\n", "↵")


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.1 or not share else f"{100 * share:.2g}%"


_jinja = SandboxedEnvironment(undefined=jinja2.StrictUndefined, finalize=_as_text)
_jinja.filters |= {
    "percent": _percent,
    "digits": lambda number, digits: f"{number:.{digits}f}",
    "plain": lambda number: f"{number:g}",
}
_markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")

_template = functools.lru_cache(512)(_jinja.from_string)
_condition = functools.lru_cache(512)(_jinja.compile_expression)


def html(markdown: str) -> str:
    return str(_markdown.render(markdown))


def filled(template: str, values: dict[str, Any]) -> str:
    """As Markdown."""
    return _template(template).render(values)


def holds(condition: str, values: dict[str, Any]) -> bool:
    return bool(_condition(condition, False)(values))


def check_template(template: str) -> str:
    """Refuse broken syntax and misspelt readings now, before a class meets them."""
    try:
        tree = _jinja.parse(template)
        unknown = meta.find_undeclared_variables(tree) - {*READINGS, "page"}
        _template(template)
    except jinja2.TemplateSyntaxError as error:
        raise ValueError(f"{error.message} (in its line {error.lineno})") from None
    if unknown:
        raise ValueError(f"There is no “{min(unknown)}”. There are: page, {', '.join(READINGS)}")
    for use in tree.find_all(nodes.Getattr):
        if isinstance(use.node, nodes.Name) and use.node.name in READINGS:
            offered = [name for name in dir(READINGS[use.node.name]) if name[0] != "_"]
            if use.attr not in offered:
                raise ValueError(f"{use.node.name} has no “{use.attr}”, only {', '.join(offered)}")
    return template


def check_condition(condition: str) -> str:
    check_template(f"{{{{ {condition} }}}}")
    return condition
