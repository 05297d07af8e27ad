"""The two ways in which a command ends badly. Each message names the cause and the cure."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Input was refused, and nothing has moved. Exit status 2."""


class Fault(RuntimeError):
    """A run failed or was stopped. Exit status 1."""


def unknown(what: str, name: str, choices: Iterable[str]) -> InputError:
    choices = list(choices)
    close = difflib.get_close_matches(name, choices, n=1)
    cure = f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(choices)}."
    return InputError(f"Unknown {what} {name!r}. {cure}")
