"""An episode: frames one period apart, with no gap."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from wm_control.arrays import Array
from wm_control.errors import InputError
from wm_control.robots.origin import Origin
from wm_control.system import System, same_period

GAP = 1.5  # periods between two frames, from which one is missing
MOST_FRAMES = 20_000_000  # 111 hours at 50 Hz


@dataclass(frozen=True, eq=False)
class Episode:
    system: System = field(repr=False)
    time: Array  # (T,) s
    observations: Array  # (T, n_obs)
    actions: Array  # (T, n_act); each applies from its frame until the next
    terminated: bool = False  # whether the last frame is a failure; a time-out is none
    source: str = ""  # the file that it was read from
    origin: Origin = field(default_factory=Origin)
    after_gap: bool = False  # whether it is the rest of an episode that lost frames

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, frames: slice) -> "Episode":
        return replace(
            self,
            time=self.time[frames],
            observations=self.observations[frames],
            actions=self.actions[frames],
            terminated=self.terminated and frames.indices(len(self))[1] == len(self),
        )

    def without_gaps(self) -> list["Episode"]:
        """Split wherever a frame is missing or holds no number."""
        whole = np.isfinite(self.observations.sum(axis=1) + self.time)
        commanded = np.isfinite(self.actions.sum(axis=1))
        commanded[-1:] = True  # The last action is never applied, and may be left out.
        whole &= commanded
        intervals = np.diff(self.time)
        forward = intervals[intervals > 0]
        period = np.median(forward) if len(forward) else np.inf
        joined = whole[1:] & whole[:-1] & (intervals > 0) & (intervals < GAP * period)
        cuts = [0, *(np.flatnonzero(~joined) + 1), len(self)]
        parts = [self[a:b] for a, b in pairwise(cuts) if b - a > 1]
        return parts[:1] + [replace(part, after_gap=True) for part in parts[1:]]


def check_size(frames: int) -> None:
    if frames > MOST_FRAMES:
        raise InputError(f"More than {MOST_FRAMES:,} frames, the limit for one log. Split it.")


def period_of(episodes: list[Episode]) -> float:
    """The mean period, which all the files must share."""
    spans: dict[str, Array] = {}
    for e in episodes:
        spans[e.source] = spans.get(e.source, 0) + np.array([e.time[-1] - e.time[0], len(e) - 1])
    seconds, steps = sum(spans.values(), np.zeros(2))
    first = next(iter(spans))
    for source, (its_seconds, its_steps) in spans.items():
        period, expected = its_seconds / its_steps, spans[first][0] / spans[first][1]
        if not same_period(period, expected):
            raise InputError(
                f"{source}: Its period is {period * 1e3:.1f} ms, but that of {first} is "
                f"{expected * 1e3:.1f} ms. Use logs of one period."
            )
    return round(float(seconds / steps), 7)
