"""Fits the SO-101 twin's physical parameters to logs, by least squares on its rollouts."""

from dataclasses import replace

import numpy as np
from scipy.optimize import least_squares
from tqdm import tqdm

from wm_control.arrays import Array
from wm_control.logs.episode import Episode
from wm_control.logs.health import check_health
from wm_control.models.simulator import ArmSimulator
from wm_control.training.job import Job
from wm_control.training.split import split
from wm_sim.so101 import Build

# Each one's lowest and highest value.
RANGES = {
    "strength": (0.6, 1.8),
    "payload": (0.0, 0.15),
    "friction": (0.0, 4.0),
    "stiction": (0.0, 1.0),
    "load_friction": (0.0, 0.6),
    "weight_friction": (0.0, 1.5),
    "damping": (0.0, 8.0),
    "armature": (0.15, 2.5),
    "backlash": (0.001, 0.03),
    "dead_zone": (0.0, 6.0),
    "latency": (0.0, 0.04),
}
SECONDS, WINDOWS, ITERATIONS = 0.5, 300, 12
PROBE = 0.06  # of a range. Friction and the encoder make finer differences meaningless.
KNEE = 0.01  # rad of error, past which the loss grows only linearly


def fit_twin(
    episodes: list[Episode], supply: float = 7.4, seed: int = 0, *, progress: bool = False
) -> tuple[dict[str, float], float, float]:
    """The parameters, and the held-out RMS error in rad of the data sheet's twin and of this."""
    system = episodes[0].system.replace(period=check_health(episodes).period)
    rng, history = np.random.default_rng(seed), ArmSimulator.history

    def sample(part: list[Episode]) -> tuple[Array, Array]:
        windows = Job(system, part, rng).windows(history, system.steps(SECONDS))
        return windows[rng.permutation(len(windows))[:WINDOWS]]

    training, held_out = map(sample, split(system, episodes))
    bar = tqdm(desc="Fitting", unit=" trials", disable=None if progress else True, leave=False)

    def errors(build: Build, windows: tuple[Array, Array] = training) -> Array:
        bar.update()
        angles, goals = windows
        predicted = ArmSimulator(system, build).rollout(angles[:history], goals)
        return (predicted - angles[history:])[:, system.scored]

    first = Build(supply=supply)
    low, high = np.transpose(list(RANGES.values()))

    def values(shares: Array) -> dict:
        fitted = (low + shares * (high - low)).tolist()
        return {"supply": supply} | dict(zip(RANGES, fitted, strict=True))

    def residuals(shares: Array) -> Array:
        return errors(Build(**values(shares)))[::3].ravel()

    def jacobian(shares: Array) -> Array:
        here, steps = residuals(shares), np.diag(np.where(shares > 0.5, -PROBE, PROBE))
        return np.transpose([(residuals(shares + step) - here) / step.sum() for step in steps])

    data_sheet = np.array([getattr(first, name) for name in RANGES])
    start = np.clip((data_sheet - low) / (high - low), 0.1, 0.9)
    with bar:
        result = least_squares(
            residuals, start, jacobian, (0, 1), loss="soft_l1", f_scale=KNEE, max_nfev=ITERATIONS
        )
    fitted = {name: round(value, 4) for name, value in values(result.x).items()}
    before, after = (errors(b, held_out)[-1] for b in (first, replace(first, **fitted)))
    return fitted, float(np.sqrt(np.mean(before**2))), float(np.sqrt(np.mean(after**2)))
