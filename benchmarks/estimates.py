"""The time shown before Train against the time taken, on other texts and at the sliders' ends."""

import math
from collections.abc import Iterator
from typing import Any, cast

from benchmarks.options import Options
from benchmarks.product import serving, time_run
from benchmarks.report import met, table
from model.config import TrainConfig
from model.presets import Values
from model.texts import TEXTS
from tests.harness import Client

TARGET = 0.3
SECONDS = 2  # a corner trains for about this long: its steps are cut down to fit
SIZES = ("n_layer", "n_head", "n_embd", "block_size", "batch_size")
# The low (0) or high (−1) end of each of SIZES. Any two sliders meet in all four ways.
CORNERS = (
    (0, 0, 0, 0, 0),
    (0, 0, 0, -1, -1),
    (0, -1, -1, 0, 0),
    (0, -1, -1, -1, -1),
    (-1, 0, -1, 0, -1),
    (-1, 0, -1, -1, 0),
    (-1, -1, 0, 0, -1),
    (-1, -1, 0, -1, 0),
    (-1, -1, -1, -1, -1),
)
DEFAULTS: tuple[tuple[str, str, str | None, Values], ...] = (
    ("names", "gpt", None, {}),
    ("names", "gpt", "classic", {}),
    ("names", "bigram", None, {}),
    ("names-is", "gpt", None, {}),
    ("stories", "gpt", None, {}),
    ("sort", "gpt", None, {}),
    ("python-docs", "gpt", "prose-quick", {}),
    ("python-code", "gpt", "prose-quick", {}),
    ("python-code", "gpt", None, {"tokenizer": "bpe", "bpe_vocab": 1000}),
)


def run(options: Options) -> str:
    every = 4 if options.short else 1
    texts, corners = [], []
    with serving(options.float32) as api:
        for text, kind, preset, config in DEFAULTS[::every]:
            name = ", ".join([TEXTS[text].name, preset or kind, *["1,000 pieces"] * bool(config)])
            texts.append([name, *_measured(api, text, config, preset, kind)])
        for config in list(_corners(api))[::every]:
            corners.append([*config.values(), *_measured(api, "python-docs", config)])
    columns = ["held-out loss", "counting's", "shown", "taken", "error", "within 30%"]
    sliders = [str(TrainConfig.model_fields[key].title) for key in (*SIZES, "steps")]
    return f"{table(['run', *columns], texts)}\n\n{table([*sliders, *columns], corners)}"


def _corners(api: Client) -> Iterator[Values]:
    for corner in CORNERS:
        config = {key: _stops(key)[end] for key, end in zip(SIZES, corner, strict=True)}
        order = {"corpus": "python-docs", "config": config | {"steps": 1000}}
        seconds = api.ok("POST", "/api/plan", order)["estimate"]
        yield config | {"steps": max(3, math.ceil(1000 * SECONDS / seconds))}


def _stops(key: str) -> list[int]:
    return list(cast(dict[str, Any], TrainConfig.model_fields[key].json_schema_extra)["stops"])


def _measured(
    api: Client, text: str, config: Values, preset: str | None = None, kind: str = "gpt"
) -> list[str]:
    timing = time_run(api, text, config, preset, kind)
    error = timing.estimate / timing.finished - 1
    return [
        *(f"{loss:.2f}" for loss in (timing.loss, timing.run["baselines"]["counted"])),
        *(f"{seconds:.1f} s" for seconds in (timing.estimate, timing.finished)),
        f"{error:+.0%}",
        met(abs(error) <= TARGET),
    ]
