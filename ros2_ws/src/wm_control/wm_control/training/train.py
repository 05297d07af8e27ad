"""From episodes to a model with its held-out table."""

import importlib
import warnings
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from wm_control.errors import Fault, InputError, unknown
from wm_control.logs.episode import Episode
from wm_control.logs.health import check_health, describe
from wm_control.logs.windows import frame_hashes
from wm_control.models.model import KINDS, Model
from wm_control.models.polynomial import Polynomial
from wm_control.robots.origin import Origin
from wm_control.system import System, load_system
from wm_control.training.job import Job
from wm_control.training.polynomial import fit_linear
from wm_control.validation.validate import context_frames, validate

HELD_OUT = 0.1
LONG_EPISODE = 30.0  # s
SHORTEST_HORIZON = 10  # steps that a held-out episode must allow


def train(
    episodes: list[Episode],
    system: System | Path | str | None = None,
    *,
    kind: str | None = None,
    degree: int | None = None,
    start: Model | None = None,
    seed: int = 0,
    steps: int | None = None,
    rollout: int | None = None,
    progress: bool = False,
) -> Model:
    """Fit a model, continuing from `start` if given, and validate it on a held-out tenth.

    `steps` is the number of optimiser steps, and `rollout` the number of its own predictions
    that a network's loss covers; each kind has its own defaults.
    """
    period = check_health(episodes).period
    system = load_system(system or episodes[0].system).replace(period=period)
    for other in [episode.system for episode in episodes] + ([start.system] if start else []):
        if list(other.observations) != list(system.observations):
            raise InputError(f"{describe(episodes)}: Cannot train {system.name} on {other.name}.")
    kind = _choose_kind(system, kind, degree, start)
    if origin_servo := episodes[0].origin.servo:
        system = system.replace(servo=msgspec.to_builtins(origin_servo))

    training, held_out = split(system, episodes)
    tensors = dict(start.dynamics.tensors) if start else None
    job = Job(
        system, training, np.random.default_rng(seed), degree, steps, rollout, tensors, progress
    )
    module, function = KINDS[kind].fitter.split(".")
    tensors = getattr(importlib.import_module(f"wm_control.training.{module}"), function)(job)
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise Fault(f"{describe(episodes)}: Training diverged. Check the log with `wm inspect`.")
    seen = np.union1d(frame_hashes(training), start.seen) if start else frame_hashes(training)
    linear = Polynomial(system, fit_linear(job))
    model = Model(
        kind, KINDS[kind].dynamics(system, tensors), linear, _origin(episodes), None, seen
    )
    table = validate(model, held_out)
    # A scripted motion may repeat itself exactly, but these frames were held out all the same.
    return replace(model, table=msgspec.structs.replace(table, trained_on=[]))


def split(system: System, episodes: list[Episode]) -> tuple[list[Episode], list[Episode]]:
    """Training and held-out data: the middle of each long episode, and the last of the short ones.

    Never shuffled frames, whose neighbours would give the answer away.
    """
    context = context_frames(system, system.model.history)
    window = context + system.steps(system.validation.horizon)
    long = [e for e in episodes if len(e) * system.period >= LONG_EPISODE]
    short = [e for e in episodes if len(e) * system.period < LONG_EPISODE]
    short.sort(key=lambda e: len(e) >= context + SHORTEST_HORIZON)  # Scraps between gaps go first.
    if len(short) >= 1 / HELD_OUT or (len(short) > 1 and not long and len(short[-1]) >= window):
        count = max(1, round(HELD_OUT * len(short)))
        training, held_out = short[:-count], short[-count:]
    elif long:
        training, held_out = short, []
    else:
        training, held_out = sorted(short, key=len), []
        long = [training.pop()]
    for episode in long:
        block = max(round(HELD_OUT * len(episode)), min(2 * window, len(episode) // 3), 2)
        first = (len(episode) - block) // 2  # A sweep's extremes, at its ends, are trained on.
        training += [episode[:first], episode[first + block :]]
        held_out.append(episode[first : first + block])
    return training, held_out


def _choose_kind(system: System, kind: str | None, degree: int | None, start: Model | None) -> str:
    if start and kind not in (None, start.kind):
        raise InputError(f"A {start.kind} model cannot continue as {kind}. Leave out --kind.")
    default = system.model.kind or ("servo" if system.is_arm else "sparse")
    kind = start.kind if start else kind or ("poly" if degree else default)
    if kind not in KINDS:
        raise unknown("kind of model", kind, KINDS)
    if degree is not None and (KINDS[kind].dynamics is not Polynomial or degree < 1):
        raise InputError("--degree takes 1 or more, and is for the kinds poly and sparse.")
    if kind == "servo" and not system.is_arm:
        raise InputError(f"The servo kind needs position goals, and {system.name} has none.")
    return kind


def _origin(episodes: list[Episode]) -> Origin:
    """That of all the logs, if they agree. A table of mixed logs says nothing of any one arm."""
    first = episodes[0].origin
    if any(e.origin.nominal_ranges != first.nominal_ranges for e in episodes):
        raise InputError(
            f"{describe(episodes)}: Only some have calibrated angles. Do not mix them."
        )
    if all(msgspec.structs.replace(e.origin, voltage=first.voltage) == first for e in episodes):
        return first
    warnings.warn(
        "The logs differ in their arm, calibration or servo settings, so a real arm will not "
        "accept this model until `wm train --from` has continued it on that arm's logs.",
        stacklevel=3,
    )
    return Origin()
