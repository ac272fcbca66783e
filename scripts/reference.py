"""Writes the docs' tables of settings, limits and lesson keys from their declarations."""

import inspect
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from benchmarks.report import table
from model.config import CONFIGS, CountConfig, SampleConfig, TokenizerConfig
from model.presets import PRESETS
from webapp.settings import CLASS_LIMITS, PREFIX, Limits, ServerSettings
from webapp.tutor.lesson import Step
from webapp.tutor.readings import READINGS, Model

DOCS = Path(__file__).parents[1] / "docs"
MARK = "<!-- What follows is written by `make docs`. -->"


def settings_page() -> str:
    tokens = TokenizerConfig.model_fields.keys()
    server = [
        (
            f"`--{(name := field.serialization_alias or key).replace('_', '-')}`",
            f"`{PREFIX}{name.upper()}`",
            _value(field.default) if field.default and not field.default_factory else "",
            field.description,
        )
        for key, field in ServerSettings.model_fields.items()
    ]
    limits = [
        (f"`{key}`", _value(field.default), _value(getattr(CLASS_LIMITS, key)), field.description)
        for key, field in Limits.model_fields.items()
    ]
    presets = [
        (f"`{id}`", preset.help, ", ".join(f"{k} {_value(v)}" for k, v in preset.values.items()))
        for id, preset in PRESETS.items()
    ]
    return _sections(
        {
            "Server": table(("option", "variable", "default", "meaning"), server),
            "Limits for each person": table(("limit", "alone", "in a class", "meaning"), limits),
            "GPT (`gpt.`)": _settings(CONFIGS["gpt"], tokens),
            "Presets (`preset`)": table(("preset", "meaning", "settings"), presets),
            "Neural bigram (`bigram.`)": _settings(CONFIGS["bigram"], tokens),
            "Counted bigram (`count.`)": _settings(CountConfig, tokens),
            "Tokens (`tokens.`)": _settings(TokenizerConfig),
            "Sampling (`sample.`)": _settings(SampleConfig),
        }
    )


def teaching_page() -> str:
    keys = [
        (f"`{key}`", "yes" if field.is_required() else "", field.description)
        for key, field in Step.model_fields.items()
    ]
    owners = {"count": READINGS["count"], "bigram|gpt": Model} | READINGS
    readings = [
        (_call(owner, name, member), " ".join(str(member.__doc__).split()))
        for owner, kind in owners.items()
        for name, member in vars(kind).items()
        if not name.startswith("_")
    ]
    return _sections(
        {
            "A step's keys": table(("key", "required", "meaning"), keys),
            "Numbers that a lesson can use": table(("name", "meaning"), readings),
        }
    )


PAGES = {"settings.md": settings_page, "teaching.md": teaching_page}


def current(name: str) -> str:
    """A page as it should be: its own words, then its tables."""
    return f"{(DOCS / name).read_text('utf-8').partition(MARK)[0]}{MARK}\n\n{PAGES[name]()}\n"


def _sections(bodies: dict[str, str]) -> str:
    return "\n\n".join(f"## {title}\n\n{body}" for title, body in bodies.items())


def _settings(group: type[BaseModel], skipped: Any = ()) -> str:
    rows = []
    for key, declared in group.model_json_schema()["properties"].items():
        field = declared.get("anyOf", [{}])[0] | declared
        if key not in skipped:
            meaning = field["description"] + " It can change mid-run." * field["live"]
            rows.append(
                (f"`{key}`", field["title"], _value(field["default"]), _range(field), meaning)
            )
    return table(("key", "on the page", "default", "range", "meaning"), rows)


def _range(field: dict[str, Any]) -> str:
    if "maxLength" in field:
        return f"up to {field['maxLength']:,} characters"
    if "maximum" not in field:
        return ", ".join(map(_value, field.get("enum", [True, False])))
    low = _value(field["minimum"]) if "minimum" in field else f"above {field['exclusiveMinimum']}"
    return f"{low} to {_value(field['maximum'])}"


def _value(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:,.12g}" if isinstance(value, int | float) else str(value)


def _call(owners: str, name: str, member: object) -> str:
    arguments = ""
    if inspect.isfunction(member):
        arguments = f"({', '.join(list(inspect.signature(member).parameters)[1:])})"
    return ", ".join(f"`{owner}.{name}{arguments}`" for owner in owners.split("|"))


if __name__ == "__main__":
    for name in PAGES:
        (DOCS / name).write_text(current(name), "utf-8")
