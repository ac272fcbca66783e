"""How the server is set up, and the limits that it holds each person to."""

import importlib.util
import ipaddress
from pathlib import Path

import platformdirs
from pydantic import AliasChoices, Field, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from model.errors import InputError
from model.setting import Settings, setting

PREFIX = "LM_PLAYGROUND_"
NO_DASK = 'A cluster needs Dask. In the checkout, run: .venv/bin/pip install ".[cluster]"'


class ServerSettings(BaseSettings):
    """Each is an option of the command, and a variable such as LM_PLAYGROUND_PORT."""

    model_config = SettingsConfigDict(
        env_prefix=PREFIX, populate_by_name=True, env_ignore_empty=True
    )

    host: str = Field(
        "127.0.0.1", description="The address to listen on. Any but loopback means class mode."
    )
    port: int = Field(
        8000, ge=0, le=65535, description="The port to listen on; 0 picks a free one."
    )
    data_dir: Path = Field(
        default_factory=lambda: platformdirs.user_data_path("lm-playground", appauthor=False),
        description="The folder that holds texts and runs.",
    )
    no_browser: bool = Field(False, description="Do not open a browser.")
    workers: int | None = Field(
        None, ge=1, description="Worker processes. By default, as many as cores and memory allow."
    )
    classroom: bool = Field(
        False,
        validation_alias=AliasChoices("classroom", f"{PREFIX}CLASS"),
        serialization_alias="class",
        description="Serve a class: students join with a code, each into a private workspace.",
    )
    join_code: str | None = Field(
        None,
        max_length=100,
        pattern=r"\w",
        description="The code that students join with. By default, a random one that is kept.",
    )
    teacher_key: str | None = Field(
        None,
        max_length=100,
        pattern=r"^\S(.*\S)?$",
        description="The secret in the teacher's link. By default, a random one that is kept.",
    )
    behind_proxy: bool = Field(
        False,
        description="Trust one proxy's X-Forwarded-For, -Proto and -Prefix. It means class mode.",
    )
    cluster: str | None = Field(
        None, description="A Dask scheduler's address. Jobs run on its workers instead of here."
    )
    device: str = Field(
        "cpu", pattern=r"^(cpu|mps|cuda(:\d+)?)$", description="Where GPTs train: cpu, cuda or mps."
    )
    float32: bool = Field(False, description="Train in float32 even where bfloat16 is native.")

    @field_validator("cluster")
    @classmethod
    def _has_dask(cls, address: str | None) -> str | None:
        if address and not importlib.util.find_spec("distributed"):
            raise InputError(NO_DASK, "cluster")
        return address

    @property
    def class_mode(self) -> bool:
        return self.classroom or self.behind_proxy or not is_loopback(self.host)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Limits(Settings):
    """What one person may ask for. Each is checked before any work starts."""

    weights: int = setting(20_000_000, "Model size", "Weights in one model.", ge=1000)
    step_seconds: float = setting(10, "Step cost", "Estimated seconds for one training step.", gt=0)
    step_megabytes: int = setting(4000, "Step memory", "Estimated megabytes for one step.", ge=1)
    job_seconds: float = setting(
        30, "Sample cost", "Estimated seconds for one sample or inspection.", gt=0
    )
    active_runs: int = setting(24, "Runs at once", "Runs that are training or queued.", ge=1)
    disk_megabytes: int = setting(20_000, "Disk", "Megabytes of stored texts and runs.", ge=1)
    checkpoint_megabytes: int = setting(
        64, "Checkpoints", "Megabytes of checkpoints that one run keeps for rewinding.", ge=0
    )
    upload_megabytes: int = setting(1000, "Upload", "Megabytes in one text or model file.", ge=1)
    request_rate: int = setting(
        60, "Request rate", "Requests a second in a class, averaged over ten seconds.", ge=5
    )
    open_requests: int = setting(
        48, "Open requests", "Requests that wait for their answers at once, in a class.", ge=6
    )
    streams: int = setting(
        100, "Streams", "Live streams, one per visible tab. Past it, the oldest ends.", ge=1
    )


CLASS_LIMITS = Limits(
    weights=1_000_000,
    step_seconds=0.25,
    step_megabytes=200,
    job_seconds=1,
    active_runs=8,
    disk_megabytes=300,
    checkpoint_megabytes=8,
    upload_megabytes=5,
    streams=10,
)
