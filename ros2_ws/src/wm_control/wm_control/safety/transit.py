"""Slow moves between poses: unfolding, parking, and going to the start of a path."""

from itertools import pairwise, product

import numpy as np

from wm_control.arrays import Array
from wm_control.safety.clearance import Scene, path_margins, settled
from wm_control.safety.kinematics import tips
from wm_control.system import System

# Metres of each margin, short of which a route starts to cost. The table's allows for wrong zeros.
COMFORT = np.array([0.08, 0.0, 0.03, 0.0])
WEIGHTS = np.array([1.0, 3.0, 30.0, 0.1])
DETOUR_COST = 1e-5  # for each rad of a route's length
LIFT = 0.5  # rad, at most, of rising straight up
SAMPLES = 16  # along a leg


def ease(progress: Array) -> Array:
    """From 0 to 1 with no jump in speed. Its steepest slope is π/2."""
    return 0.5 - 0.5 * np.cos(np.pi * np.clip(progress, 0, 1))


def transit(system: System, scene: Scene, start: Array, end: Array) -> Array:
    """Poses (N, J), one a period, from just after `start` to `end`."""
    legs = []
    for a, b in pairwise(_route(system, scene, start, end)):
        steps = system.steps(np.pi / 2 * np.abs(b - a).max() / system.limits.transit_speed)
        legs.append(a + ease(np.linspace(0, 1, steps + 2)[1:, None]) * (b - a))
    return np.concatenate([*legs, end[None]])


def _route(system: System, scene: Scene, start: Array, end: Array) -> list[Array]:
    """Either end may lie on the table, so this is the route that keeps clearest of all hazards:
    straight, or with some joints before the others, and perhaps rising first or sinking last."""
    straight = path_margins(scene, np.linspace(start, end, 3 * SAMPLES))
    if straight.min() >= 0 and straight[:, 0].min() >= COMFORT[0] / 2:
        return [start, end]

    def risk(a: Array, b: Array) -> float:
        poses = np.linspace(a, b, SAMPLES)
        spare = path_margins(scene, poses)
        spare[:, 0] = np.minimum(spare[:, 0], tips(scene.chain, poses)[:, 2] - scene.floor)
        shortfall = (np.minimum(spare - COMFORT, 0) ** 2 @ WEIGHTS).mean()
        return (shortfall + DETOUR_COST) * np.linalg.norm(b - a)

    lower_is_first = straight[0, 0] <= straight[-1, 0]
    low, high = (start, end) if lower_is_first else (end, start)
    pitching, routes = _pitching(system, scene), []
    for departure in ([low], [low, _raised(system, scene, low)]):
        for first in product(*([False, True] if pitches else [False] for pitches in pitching)):
            for moved_first in (np.array(first), np.array(first) | ~pitching):
                routes.append([*departure, np.where(moved_first, high, departure[-1]), high])
    best = min(routes, key=lambda route: sum(risk(a, b) for a, b in pairwise(route)))
    return best if lower_is_first else best[::-1]


def _pitching(system: System, scene: Scene) -> Array:
    """Which joints raise and lower the arm."""
    middle = system.bounds.mean(axis=0)
    return (np.abs(settled(scene, middle, 1.0) - middle) > 0.005) & ~system.grippers


def _raised(system: System, scene: Scene, pose: Array) -> Array:
    """The pose with its lowest point lifted straight up, as far as the joints' travel allows."""
    low, high = np.minimum(system.bounds[0], pose), np.maximum(system.bounds[1], pose)
    nudges, pitching = 0.05 * np.eye(len(pose)), _pitching(system, scene)
    for _ in range(10):
        probes = pose + np.vstack([nudges, -nudges])
        spare = path_margins(scene, probes)
        heights = spare[:, 0] + np.minimum(spare[:, 1], 0) + tips(scene.chain, probes)[:, 2]
        slope = (heights[: len(pose)] - heights[len(pose) :]) * pitching
        pose = np.clip(pose + slope / (np.abs(slope).max() + 1e-9) * LIFT / 10, low, high)
    return pose
