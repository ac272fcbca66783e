"""How a setting is declared. Validation, sliders, links and the docs all read this."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class Settings(BaseModel):
    """An immutable group of settings that refuses unknown keys, wrong types and NaN."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)


def setting(
    default: Any,
    label: str,
    help: str,
    *,
    group: str = "main",
    stops: Sequence[float] = (),
    live: bool = False,
    **bounds: Any,
) -> Any:
    """Declare a setting.

    `bounds` (ge, le, ...) say what is valid, and `stops` are the positions of its slider, which
    give it its scale. `group` is its heading on the page. A `live` setting may change mid-run.
    """
    extra: dict[str, Any] = {"group": group, "stops": list(stops), "live": live}
    return Field(default, title=label, description=help, json_schema_extra=extra, **bounds)
