"""Whether a log can teach dynamics, judged as a whole."""

import warnings
from dataclasses import dataclass

import numpy as np

from wm_control.arrays import Array
from wm_control.errors import InputError
from wm_control.logs.episode import Episode, period_of
from wm_control.system import System

STILL = 0.01  # A channel whose range is smaller than this, in its own unit, does not move.
LONGEST_LAG = 0.5  # s
COVERAGE_BINS = 20


@dataclass(frozen=True)
class Health:
    system: System
    episodes: int
    frames: int
    period: float  # s
    jitter: float  # s, standard deviation
    gaps: int
    ranges: Array  # (2, n_obs)
    fastest: Array  # (n_obs,) per s, 99th percentile
    coverage: Array  # (n_obs,) share of the allowed range that was visited; NaN if unbounded
    lags: Array  # (n_obs,) s behind the goal; NaN where there is none
    problem: str | None
    warnings: list[str]

    def __str__(self) -> str:
        lines = [
            f"{self.episodes} episodes, {self.frames} frames, {self.frames * self.period:.1f} s at "
            f"{1 / self.period:.2f} Hz; jitter {self.jitter * 1e3:.2f} ms, {self.gaps} gaps",
            f"{'':15}{'from':>8}{'to':>8} {'':6}{'coverage':>9}{'p99 speed':>11}{'lag, ms':>9}",
        ]
        for i, (name, channel) in enumerate(self.system.observations.items()):
            coverage = "" if np.isnan(self.coverage[i]) else f"{self.coverage[i]:.0%}"
            lag = "" if np.isnan(self.lags[i]) else f"{self.lags[i] * 1e3:.0f}"
            lines.append(
                f"{name:15}{self.ranges[0, i]:8.2f}{self.ranges[1, i]:8.2f} {channel.unit:6}"
                f"{coverage:>9}{self.fastest[i]:11.2f}{lag:>9}".rstrip()
            )
        return "\n".join(lines)


def assess(episodes: list[Episode]) -> Health:
    if not episodes:
        raise InputError("The log holds no episode: it ended before the motion began. Log again.")
    system, period = episodes[0].system, period_of(episodes)
    states = np.concatenate([e.observations[:-1] for e in episodes])
    steps = system.difference(np.concatenate([e.observations[1:] for e in episodes]), states)
    actions = np.concatenate([e.actions[:-1] for e in episodes])
    ranges = np.array([states.min(axis=0), states.max(axis=0)])
    coverage, lags, notes = np.full(len(states.T), np.nan), np.full(len(states.T), np.nan), []
    for j, name in enumerate(system.observations if system.is_arm else ()):
        visits, _ = np.histogram(states[:, j], COVERAGE_BINS, tuple(system.bounds[:, j]))
        coverage[j] = np.count_nonzero(visits) / COVERAGE_BINS
        if np.ptp(actions[:, j]) < STILL:
            notes.append(f"{name} is never told to move, so a model cannot learn it.")
        elif np.std(actions[:, j] - states[:, j]) > max(0.9 * np.std(actions[:, j]), 5 * STILL):
            notes.append(f"{name} does not follow its goal. Is it blocked, or its torque off?")
        elif np.ptp(states[:, j]) >= STILL:
            lags[j] = period * _lag(actions[:, j], states[:, j], round(LONGEST_LAG / period))
    return Health(
        system,
        len(episodes),
        sum(map(len, episodes)),
        period,
        float(np.std(np.concatenate([np.diff(e.time) for e in episodes]))),
        sum(e.after_gap for e in episodes),
        ranges,
        np.percentile(np.abs(steps), 99, axis=0) / period,
        coverage,
        lags,
        _problem(system, period, states, steps, actions),
        notes,
    )


def check_health(episodes: list[Episode]) -> Health:
    """Refuse a log that cannot teach dynamics, and warn of what it cannot teach."""
    health = assess(episodes)
    if health.problem:
        raise InputError(f"{describe(episodes)}: {health.problem}")
    for note in health.warnings:
        warnings.warn(note, stacklevel=2)
    return health


def describe(episodes: list[Episode]) -> str:
    sources = list(dict.fromkeys(episode.source or "The log" for episode in episodes))
    return sources[0] + (f" and {len(sources) - 1} more" if sources[1:] else "")


def wrong_units(system: System, states: Array) -> str | None:
    for j, (name, channel) in enumerate(system.observations.items()):
        largest = np.abs(states[:, j]).max()
        # A joint may pass its nominal range, but not by a full turn.
        limit = np.abs(channel.range).max() + 2 * np.pi if channel.range else np.inf
        if channel.unit == "rad" and largest > limit:
            return f"{name} reaches {largest:.1f}, which cannot be radians. Pass --units."
    return None


def _lag(goals: Array, angles: Array, longest: int) -> int:
    goals, angles = goals[:200_000], angles[:200_000]
    shifts = range(min(longest, len(goals) // 2) + 1)
    return int(np.argmin([np.var(angles[k:] - goals[: len(goals) - k]) for k in shifts]))


def _problem(
    system: System, period: float, states: Array, steps: Array, actions: Array
) -> str | None:
    if period > 1:
        return f"Its frames are {period:g} s apart. Is `time` in seconds?"
    if not steps.any():
        return "Nothing moves: every frame has the same state. Record it again."
    if not np.ptp(actions, axis=0).any():
        return "The commands never change, so their effect cannot be learned. Log real commands."
    if not system.is_arm:
        return None
    if problem := wrong_units(system, states) or wrong_units(system, actions):
        return problem
    spread, asked = (np.ptp(values, axis=0).max() for values in (states, actions))
    if spread < STILL:
        return f"Nothing moves by more than {spread:.4f} rad. Check --units, or record it again."
    if not 0.1 < spread / asked < 10:
        return f"States span {spread:.3g} but goals {asked:.3g}. Are their units the same?"
    moving = np.abs(steps) > 0.002
    for error, when in ((actions - states, "same"), (actions - states - steps, "next")):
        if moving.any() and np.mean(np.abs(error[moving]) < 1e-4) > 0.9:
            return f"The goals only copy the {when} frame's state. Log the goals that were sent."
    return None
