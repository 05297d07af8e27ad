"""How a command or a node ends: with a line or two, and an exit status."""

import contextlib
import sys
import warnings
from collections.abc import Iterator

from wm_control.errors import Fault, InputError


def say(message: object) -> None:
    with contextlib.suppress(OSError):  # The terminal may have closed, and the arm must still park.
        print(message, file=sys.stderr, flush=True)


@contextlib.contextmanager
def plain_errors() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
        try:
            yield
        except (InputError, Fault) as error:
            say(f"Error: {error}")
            sys.exit(2 if isinstance(error, InputError) else 1)
