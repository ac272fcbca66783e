"""What can be asked of a trained model. Routes parse these, and jobs answer them."""

from typing import Annotated, Any, Literal

from pydantic import Field

from model.config import SampleConfig
from model.setting import Settings

Answer = dict[str, Any]
Index = Annotated[int, Field(ge=0, le=1_000_000)]


class Look(SampleConfig):
    """A prompt, put to a run's model as it was at some step, with some parts silenced."""

    step: Index | None = Field(None, description="A checkpoint's step. By default, the latest.")
    silence: list[tuple[Index, Index | Literal["attention", "feed_forward"]]] = Field(
        [], max_length=500, description="Pairs of a layer and a head's number or a branch's name."
    )


class Watch(SampleConfig):
    """What a run's event stream shows while it trains."""

    continue_prompt: bool = Field(False, description="Whether samples begin with the prompt.")


class TokenLook(Look):
    position: Index | None = Field(
        None, description="The token to follow. By default, or if past the end, the last."
    )


class LayerLook(Look):
    layer: Index = 0


class HeadLook(TokenLook, LayerLook):
    head: Index = 0


class Breakage(Settings):
    """Parts to switch on or off for a check-up. By default, each is as the run has it."""

    causal: bool | None = None
    residual: bool | None = None
    layer_norm: bool | None = None
    positions: bool | None = None
