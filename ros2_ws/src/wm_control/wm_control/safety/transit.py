"""Slow moves between poses: unfolding, parking, and going to the start of a path."""

from itertools import pairwise, product

import numpy as np

from wm_control.arrays import Array
from wm_control.safety.clearance import Scene, path_margins
from wm_control.system import System

COMFORT = 0.03  # m of margin, short of which a route starts to cost
DETOUR_COST = 1e-6  # A straight route wins a tie.


def ease(progress: Array) -> Array:
    """From 0 to 1 with no jump in speed. Its steepest slope is π/2."""
    return 0.5 - 0.5 * np.cos(np.pi * np.clip(progress, 0, 1))


def transit(system: System, scene: Scene, start: Array, end: Array) -> Array:
    """Poses (N, J), one a period, from just after `start` to `end`.

    Either end may lie on the table, so this takes the route that keeps clearest of all hazards:
    straight, or with some joints moving before the others.
    """
    routes = [[start, end]]
    if system.geometry.links:
        vias = (np.where(first, end, start) for first in product((False, True), repeat=len(start)))
        routes += [[start, via, end] for via in vias]

    def risk(route: list[Array]) -> float:
        total = DETOUR_COST * len(route)
        for a, b in pairwise(route):
            spare = path_margins(scene, np.linspace(a, b, 24))
            # Touching what is solid outweighs any discomfort, and the workspace's walls are not.
            solid = (
                np.minimum(spare[:, :3] - COMFORT, 0) ** 2 + np.minimum(spare[:, :3], 0) ** 2 * 10
            )
            total += (solid.sum() + (np.minimum(spare[:, 3], 0) ** 2).sum()) * np.abs(b - a).max()
        return total

    straight_is_safe = path_margins(scene, np.linspace(start, end, 48)).min() >= 0
    legs = [end[None]]
    for a, b in pairwise(routes[0] if straight_is_safe else min(routes, key=risk)):
        steps = system.steps(np.pi / 2 * np.abs(b - a).max() / system.limits.transit_speed)
        legs.insert(-1, a + ease(np.linspace(0, 1, steps + 2)[1:, None]) * (b - a))
    return np.concatenate(legs)
