"""From episodes to a model with its held-out table."""

import warnings
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

import msgspec
import numpy as np

from wm_control.errors import Fault, InputError, unknown
from wm_control.logs.episode import Episode
from wm_control.logs.health import check_health, describe
from wm_control.logs.windows import frame_hashes
from wm_control.models.kinds import KINDS
from wm_control.models.model import Model
from wm_control.models.polynomial import Polynomial
from wm_control.robots.origin import Origin
from wm_control.system import System, load_system
from wm_control.training.job import Job
from wm_control.training.polynomial import fit_linear
from wm_control.training.split import split
from wm_control.validation.validate import validate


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
    rng = np.random.default_rng(seed)
    job = Job(system, training, rng, degree, steps, rollout, tensors, progress)
    tensors = resolve_name(KINDS[kind].fit)(job)
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise Fault(f"{describe(episodes)}: Training diverged. Check the log with `wm inspect`.")
    seen = np.union1d(frame_hashes(training), start.seen) if start else frame_hashes(training)
    linear = Polynomial(system, fit_linear(job))
    dynamics = resolve_name(KINDS[kind].dynamics)(system, tensors)
    model = Model(kind, dynamics, linear, _origin(episodes), seen=seen)
    table = validate(model, held_out)
    # A scripted motion may repeat itself exactly, but these frames were held out all the same.
    return replace(model, table=msgspec.structs.replace(table, trained_on=[]))


def _choose_kind(system: System, kind: str | None, degree: int | None, start: Model | None) -> str:
    if start and kind not in (None, start.kind):
        raise InputError(f"A {start.kind} model cannot continue as {kind}. Leave out --kind.")
    default = system.model.kind or ("servo" if system.is_arm else "sparse")
    kind = start.kind if start else kind or ("poly" if degree else default)
    if kind not in KINDS:
        raise unknown("kind of model", kind, KINDS)
    if degree is not None and (KINDS[kind].dynamics != KINDS["poly"].dynamics or degree < 1):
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
