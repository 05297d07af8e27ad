"""When Python collects garbage in our own processes. Its defaults cost 0.3 s of each command."""

import atexit
import gc

USUAL = gc.get_threshold()


def collect_rarely() -> None:
    """For a process that is starting: little of what imports make ever becomes garbage."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def settle_memory() -> None:
    """Put all that exists beyond the collector, whose passes then take microseconds."""
    gc.freeze()
    gc.set_threshold(*USUAL)
