"""Open-loop error by horizon, on logs, beside the baselines that a model has to beat."""

import warnings
from itertools import groupby

import numpy as np

from wm_control.arrays import Array
from wm_control.errors import InputError
from wm_control.logs.episode import Episode, period_of
from wm_control.logs.health import assess, describe, wrong_units
from wm_control.logs.windows import Windows, frame_hashes
from wm_control.models.model import BATCH, Model
from wm_control.models.table import AT_GOAL, LINEAR, MODEL, STILL, Errors, Row, Score, Table
from wm_control.system import System, same_period
from wm_control.validation.crashes import score_crashes

ROW_STEPS, ROW_SECONDS = (1, 2, 5, 10, 20, 40, 60, 100), (0.1, 0.5, 1.0)
MOST_WINDOWS = 50_000  # Beyond this, the starts are spread more thinly.
SEEN_SHARE = 0.4  # of a log's frames, from which it counts as training data


def validate(model: Model, episodes: list[Episode], horizon: int | None = None) -> Table:
    """The table to `horizon` steps: by default the system's, or what the episodes allow."""
    check_match(model, episodes)
    system, windows = model.system, validation_windows(model, episodes, horizon)
    horizon, n_obs = windows.after, len(system.observations)
    steps = {*ROW_STEPS, *map(system.steps, ROW_SECONDS), horizon}
    at = np.array(sorted(step - 1 for step in steps if 0 < step <= horizon))

    squares: dict[str, Array] = {}
    errors: dict[str, list[Array]] = {}  # each (position and velocity, rows, joints, K)
    covered, is_scored = np.zeros(horizon), np.isin(system.positions, system.scored)
    with np.errstate(all="ignore"):
        for k in range(0, len(windows), BATCH):
            observations, actions = windows[k : k + BATCH]
            past, future = observations[: windows.before], observations[windows.before :]
            for name, outputs in _predictions(model, past, actions).items():
                position, velocity = _errors(system, outputs[:, :n_obs], future)
                scored = position[:, is_scored]
                squares[name] = squares.get(name, 0) + np.einsum("hjk,hjk->h", scored, scored)
                errors.setdefault(name, []).append(np.abs([position[at], velocity[at]], dtype="f4"))
                if name == MODEL and model.dynamics.extra == "spread":
                    spread = outputs[:, n_obs:][:, system.scored]
                    covered += (np.abs(scored) <= 2 * spread).sum(axis=(1, 2))
        count = len(windows) * len(system.scored)
        joined = {name: np.concatenate(parts, axis=-1) for name, parts in errors.items()}
        shares = covered / count if model.dynamics.extra == "spread" else [None] * horizon
        rows = [_row(system, int(h + 1), i, joined, shares[h]) for i, h in enumerate(at)]
    rms = {name: np.sqrt(total / count) for name, total in squares.items()}
    units = [channel.unit for channel in system.observations.values()]
    return Table(
        period=system.period,
        units={list(system.observations)[i]: units[i] for i in system.positions},
        unit=units[system.scored[0]],
        windows=len(windows),
        tolerance=system.tolerance,
        trusted_horizon=int(np.logical_and.accumulate(rms[MODEL] <= system.tolerance).sum()),
        rows=rows,
        rms={name: [_finite(error) for error in curve] for name, curve in rms.items()},
        crashes=score_crashes(model.dynamics, episodes, horizon),
        trained_on=_trained_on(model, episodes),
    )


def check_match(model: Model, episodes: list[Episode]) -> None:
    if not episodes:
        assess(episodes)
    system, log, period = model.system, describe(episodes), period_of(episodes)
    for episode in episodes:
        if list(episode.system.observations) != list(system.observations):
            raise InputError(f"{log}: It is of {episode.system.name}, the model of {system.name}.")
        if problem := wrong_units(system, episode.observations):
            raise InputError(f"{episode.source}: {problem}")
        if episode.origin.nominal_ranges != model.origin.nominal_ranges:
            which = "model" if model.origin.nominal_ranges else "log"
            raise InputError(
                f"{log}: Only the {which} has its angles scaled by nominal ranges. "
                "Give both the same --units and --calibration."
            )
    if not same_period(period, model.period):
        raise InputError(
            f"{log}: Its period is {period * 1e3:.1f} ms, but the model's is "
            f"{model.period * 1e3:.1f} ms. Train a model at that period."
        )
    if {e.origin.servo for e in episodes} - {None, model.origin.servo} and model.origin.servo:
        warnings.warn(f"{log}: Its servo settings are not the model's.", stacklevel=2)


def context_frames(system: System, *histories: int) -> int:
    return max(system.steps(system.validation.context) + 1, *histories)


def validation_windows(model: Model, episodes: list[Episode], horizon: int | None) -> Windows:
    system = model.system
    before = context_frames(system, model.history, model.linear.history if model.linear else 1)
    lengths = np.sort([len(episode) for episode in episodes])
    typical = lengths[np.searchsorted(lengths.cumsum(), lengths.sum() / 2)]  # of a median frame
    horizon = horizon or min(max(system.steps(system.validation.horizon), 1), int(typical) - before)
    if horizon < 1 or lengths[-1] < before + horizon:
        raise InputError(
            f"{describe(episodes)}: Its episodes are too short to validate on: about {typical} "
            f"frames, where {before + max(horizon, 1)} are needed. Log for longer."
        )
    stride = max(system.validation.stride, int(lengths.sum()) // MOST_WINDOWS)
    return Windows(episodes, before, horizon, stride)


def _predictions(model: Model, past: Array, actions: Array) -> dict[str, Array]:
    """By each predictor, (H, n_obs or more, K)."""
    future = actions[len(past) - 1 :]
    result = {
        MODEL: model.dynamics.rollout(past, actions),
        STILL: np.broadcast_to(past[-1], (len(future), *past.shape[1:])),
    }
    if model.system.is_arm:
        result[AT_GOAL] = future
    if model.linear:
        result[LINEAR] = model.linear.rollout(past, actions)
    return result


def _errors(system: System, predicted: Array, actual: Array) -> tuple[Array, Array]:
    """Of each position and of its velocity, measured or else differenced; each (H, joints, K)."""
    error = system.difference(predicted.swapaxes(1, 2), actual.swapaxes(1, 2)).swapaxes(1, 2)
    position = error[:, system.positions]
    velocity = np.diff(position, axis=0, prepend=0) / system.period
    names = list(system.observations)
    for i, channel in enumerate(system.observations.values()):
        if channel.rate_of:
            velocity[:, system.positions.index(names.index(channel.rate_of))] = error[:, i]
    return position, velocity


def _row(system: System, steps: int, i: int, errors: dict[str, Array], share: float | None) -> Row:
    def scores(channels: list[int]) -> dict[str, Score]:
        joints = np.isin(system.positions, channels)
        return {name: Score(*map(_statistics, e[:, i, joints])) for name, e in errors.items()}

    joints = {list(system.observations)[j]: scores([j]) for j in system.positions}
    share = None if share is None else float(share)
    return Row(steps, round(steps * system.period, 6), scores(system.scored), joints, share)


def _statistics(errors: Array) -> Errors:
    errors = np.fmin(errors, np.inf).ravel().astype(float)  # A NaN counts as the worst error.
    rms = np.sqrt(errors @ errors / len(errors))
    return Errors(*map(_finite, (errors.mean(), np.median(errors), rms)))


def _finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def _trained_on(model: Model, episodes: list[Episode]) -> list[str]:
    sources = []
    for source, group in groupby(episodes, lambda episode: episode.source):
        hashes = frame_hashes(list(group))
        if np.isin(hashes, model.seen).sum() > SEEN_SHARE * len(hashes):
            sources.append(source or "these episodes")
    return sources
