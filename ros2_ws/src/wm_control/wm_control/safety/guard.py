"""The guard, through which every command passes, whoever sent it.

Each rule compares a command with the one before, so repeating a command is always allowed:
whatever state the arm is in, it can hold, and it can move towards safety.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from wm_control.arrays import JIT, Array
from wm_control.safety.clearance import HAZARDS, Scene, margins, path_margins, settled
from wm_control.safety.kinematics import frames_at, tip_of, tips
from wm_control.system import System

HALVINGS = 8  # A step that is still unsafe at this depth is not taken.


class Rules(NamedTuple):
    scene: Scene
    low: Array
    high: Array
    step: float  # rad a period
    tip_step: float  # m a period
    lead: float  # rad


class Guard:
    def __init__(self, system: System) -> None:
        self.system, self.scene, limits = system, Scene.of(system), system.limits
        step, tip_step = limits.speed * system.period, limits.tip_speed * system.period
        low, high = system.bounds
        self._rules = Rules(self.scene, low, high, step, tip_step, float(limits.lead))

    def admit(self, wanted: Array, last: Array, measured: Array) -> Array:
        """The command to apply in place of `wanted`. A malformed one repeats `last`."""
        if np.shape(wanted) != last.shape or not np.isfinite(wanted).all():
            return last
        return self.admit_plan(np.array([wanted], float), last, measured[None])[0]

    def admit_plan(self, plan: Array, last: Array, expected: Array) -> Array:
        """What `admit` will make of a finite plan (H, J), if the arm is where `expected` says."""
        return _admit_plan(self._rules, plan, last, expected)

    def objection(self, times: Array, poses: Array) -> str | None:
        """Why the arm may not follow these poses (N, J) at these times, if it may not."""
        limits, (low, high) = self.system.limits, self.system.bounds
        names, intervals = list(self.system.observations), np.diff(times)[:, None]

        def when(i: int) -> str:
            return f"at {times[i]:.2f} s it" if len(times) > 1 else "it"

        for i, j in np.argwhere((poses < low) | (poses > high))[:1]:
            return (
                f"{when(i)} takes {names[j]} to {poses[i, j]:.3f} rad, outside "
                f"{low[j]:.3f} to {high[j]:.3f} (the action's range, limits.margin)"
            )
        for i, hazard in np.argwhere(path_margins(self.scene, poses) < 0)[:1]:
            return f"{when(i)} {HAZARDS[hazard]}"
        speeds = np.abs(np.diff(poses, axis=0)) / intervals
        for i, j in np.argwhere((speeds > limits.speed) & ~self.system.grippers)[:1]:
            return f"{when(i)} turns {names[j]} at {speeds[i, j]:.2f} rad/s (limits.speed)"
        moves = np.diff(tips(self.scene.chain, poses), axis=0)
        speeds = np.linalg.norm(moves / intervals, axis=1)
        for i in np.flatnonzero(speeds > limits.tip_speed)[:1]:
            return f"{when(i)} moves the tip at {speeds[i]:.2f} m/s (limits.tip_speed)"
        return None


@njit(**JIT)
def _no_worse(scene: Scene, before: Array, after: Array, sag: bool) -> bool:
    spare = margins(scene, settled(scene, after, 0.0) if sag else after)
    if min(spare) >= 0:
        return True
    previous, allowed = margins(scene, settled(scene, before, 0.0) if sag else before), True
    for h in range(len(spare)):
        allowed &= spare[h] >= min(previous[h], 0.0)
    return allowed


@njit(**JIT)
def _admit_plan(rules: Rules, plan: Array, last: Array, expected: Array) -> Array:
    scene, joints = rules.scene, len(last)
    admitted, moved = np.empty_like(plan), np.empty(joints)
    start = end = tip_of(scene.chain, frames_at(scene.chain, last))
    for t in range(len(plan)):
        goal, measured = admitted[t], expected[t]
        for j in range(joints):
            low = max(rules.low[j], measured[j] - rules.lead, last[j] - rules.step)
            high = min(rules.high[j], measured[j] + rules.lead, last[j] + rules.step)
            goal[j] = min(max(plan[t, j], min(low, last[j])), max(high, last[j]))
        for attempt in range(HALVINGS + 1):
            end = tip_of(scene.chain, frames_at(scene.chain, goal))
            x, y, z = end[0] - start[0], end[1] - start[1], end[2] - start[2]
            travel = np.sqrt(x * x + y * y + z * z)
            for j in range(joints):
                moved[j] = measured[j] + goal[j] - last[j]
            if travel > rules.tip_step:
                share = 0.99 * rules.tip_step / travel
            # The measured pose shows a sag that the chain does not know of, such as a payload's.
            elif _no_worse(scene, last, goal, True) and _no_worse(scene, measured, moved, False):
                break
            else:
                share = 0.5
            for j in range(joints):
                goal[j] = last[j] + (share if attempt < HALVINGS else 0.0) * (goal[j] - last[j])
        else:
            end = start
        last, start = goal, end
    return admitted
