"""Flags that several commands share are declared once, as the parameters of a function."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any

Command = Callable[..., None]


def flag_groups(**groups: Callable[..., Any]) -> Callable[[Command], Command]:
    """Typer sees each group's parameters; the command gets the group's result under the given name."""
    flags = {name: signature(group).parameters for name, group in groups.items()}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def expanded(**given: Any) -> None:
            built = {name: groups[name](**{flag: given.pop(flag) for flag in flags[name]}) for name in groups}
            command(**given, **built)

        parameters = [
            flag.replace(kind=Parameter.KEYWORD_ONLY)
            for name, parameter in signature(command).parameters.items()
            for flag in (flags[name].values() if name in groups else [parameter])
        ]
        expanded.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        expanded.__annotations__ = {flag.name: flag.annotation for flag in parameters}
        return expanded

    return decorate
