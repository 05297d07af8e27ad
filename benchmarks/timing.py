"""Timing, and the rows of `speed.py`'s table."""

import time
from typing import NamedTuple

import numpy as np
import torch


class Row(NamedTuple):
    what: str
    ours: str
    peer: str = ""
    result: str = ""
    target: str = ""
    met: bool | None = None


def timed(function, *arguments, **settings):
    started = time.perf_counter()
    function(*arguments, **settings)
    return time.perf_counter() - started


def take_turns(*functions, rounds=50, calls=20):
    """Each one's times in s. They take turns of a few calls, so that all meet the same machine."""
    times = np.empty((len(functions), 1 + rounds, calls))
    with torch.inference_mode(calls > 1):  # Training is timed a call at a time.
        for turn in range(1 + rounds):
            for index, function in enumerate(functions):
                times[index, turn] = [timed(function) for _ in range(calls)]
    return times[:, 1:].reshape(len(functions), -1)


def spread(seconds):
    """The median and, in brackets, the 99th percentile."""
    median, high = np.percentile(seconds, [50, 99])
    scale, unit = (1e3, "ms") if median < 0.02 else (1, "s")
    return f"{median * scale:.3g} ({high * scale:.3g}) {unit}"


def faster(what, ours, peer, target, remark="", as_good=True):
    ratio = np.median(peer) / np.median(ours)
    result = f"{ratio:.1f}×" + (f"; {remark}" if remark else "")
    met = as_good and ratio >= target
    return Row(what, spread(ours), spread(peer), result, f"≥ {target}×", met)


def within(what, seconds, limit):
    return Row(what, spread(seconds), target=f"≤ {limit:g} s", met=np.median(seconds) <= limit)
