"""The command that lends a machine to a cluster."""

import importlib.util
import os
import subprocess
import sys

import click

from model.errors import InputError
from model.hardware import WORKER_ENVIRONMENT
from webapp import machine
from webapp.options import server_options, settings_from
from webapp.settings import NO_DASK


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("scheduler")
@server_options("workers")
@click.argument("dask_options", nargs=-1, type=click.UNPROCESSED)
def worker(scheduler: str, workers: str | None, dask_options: tuple[str, ...]) -> None:
    """Work for the Dask scheduler at SCHEDULER. Further options go to `dask worker`."""
    if not importlib.util.find_spec("distributed"):
        raise InputError(NO_DASK)
    count = settings_from({"workers": workers}).workers or machine.workers(class_mode=True)
    command = [
        *(sys.executable, "-m", "dask", "worker", scheduler),
        *("--nworkers", str(count), "--nthreads", "1", "--no-dashboard"),
        *("--memory-limit", "0"),  # Dask would count torch itself as data, and pause the worker
        *("--preload", "webapp.jobs.training"),
        *dask_options,
    ]
    environment = WORKER_ENVIRONMENT | dict(os.environ)
    if sys.platform == "win32":  # where exec starts a second process, and returns to the prompt
        sys.exit(subprocess.run(command, env=environment).returncode)
    os.execve(sys.executable, command, environment)
