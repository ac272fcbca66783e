"""Sweeps: several runs on one text that differ in one thing, started together."""

from typing import Annotated

from pydantic import Field, ValidationError

from model.config import CONFIGS, TokenizerConfig
from model.errors import InputError
from model.presets import Values
from model.sweep import trick_by_trick
from webapp.scheduler.planner import Order, Plan
from webapp.scheduler.run import Run
from webapp.scheduler.runs import Runs
from webapp.store.records import Person, Swept, Value, new_id

MAX_VALUES = 6
TRICKS = "tricks"


class SweepOrder(Order):
    """A run as it is asked for, and what varies between its copies."""

    setting: str = Field(
        max_length=100,
        description=f"A key of `config`, or “{TRICKS}” to go from `classic` to the text's default.",
    )
    values: Annotated[list[Value], Field(description=f"Two to {MAX_VALUES}; none for tricks.")] = []


def start_sweep(runs: Runs, person: Person, order: SweepOrder, pace: float) -> list[Run]:
    """Start all of the runs or, if any is refused, none."""
    variants = _tricks(runs, person, order) if order.setting == TRICKS else _values(order)
    if order.setting in TokenizerConfig.model_fields:  # other tokens would get other defaults
        rest = runs.plan(person, order).recipe.config.model_dump()
        variants = [(value, rest | values) for value, values in variants]
    plans = [(value, _plan(runs, person, order, value, values)) for value, values in variants]
    if len({plan.recipe.config for _, plan in plans}) < len(plans):
        raise InputError("Two of these values give the same run. Choose different ones.", "values")
    sweep = new_id()
    return runs.start_together(
        person,
        [
            (
                plan,
                {"sweep": sweep, "swept": Swept(setting=order.setting, value=value), "pace": pace},
            )
            for value, plan in plans
        ],
    )


def _values(order: SweepOrder) -> list[tuple[Value, Values]]:
    if order.setting not in CONFIGS[order.kind].model_fields:
        raise InputError(f"There is no setting “{order.setting}” to sweep.", "setting")
    if not 2 <= len(order.values) <= MAX_VALUES:
        raise InputError(
            f"A sweep takes 2 to {MAX_VALUES} values, and this has {len(order.values)}.", "values"
        )
    needed = {"tokenizer": "bpe"} if order.setting == "bpe_vocab" else {}
    return [(value, needed | {order.setting: value}) for value in order.values]


def _tricks(runs: Runs, person: Person, order: SweepOrder) -> list[tuple[Value, Values]]:
    if order.kind != "gpt" or order.values:
        raise InputError("The sweep of tricks is for a GPT, and takes no values.", "values")
    default = runs.plan(person, Order(corpus=order.corpus)).recipe.config
    return list(trick_by_trick(default.model_dump()).items())


def _plan(runs: Runs, person: Person, order: SweepOrder, value: Value, values: Values) -> Plan:
    single = Order(
        corpus=order.corpus, kind=order.kind, preset=order.preset, config=order.config | values
    )
    try:
        return runs.plan(person, single, alone=False)
    except ValidationError as error:
        refusal = InputError.from_validation(error)
    except InputError as error:
        refusal = error
    if refusal.field not in ("corpus", "preset"):
        refusal.message = f"With {value}: {refusal.message}"
    raise refusal
