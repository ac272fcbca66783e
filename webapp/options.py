"""The server's settings as options of a command."""

from collections.abc import Callable
from typing import Any

import click

from webapp.settings import PREFIX, ServerSettings


def server_options(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """An option for each of these server settings, or for all."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for name in reversed(names or list(ServerSettings.model_fields)):
            field = ServerSettings.model_fields[name]
            public = field.serialization_alias or name
            command = click.option(
                f"--{public.replace('_', '-')}",
                name,
                is_flag=field.annotation is bool,
                default=None,
                help=f"{field.description} [{PREFIX}{public.upper()}]",
            )(command)
        return command

    return decorate


def settings_from(options: dict[str, Any]) -> ServerSettings:
    """A command's options, over those given before its name, over the environment."""
    both = [*click.get_current_context().find_root().params.items(), *options.items()]
    return ServerSettings(**{name: value for name, value in both if value is not None})
