"""What an arm's paths and streams share: the cost of not being at a target."""

import numpy as np

from wm_control.arrays import Array
from wm_control.control.goals.goal import Goal
from wm_control.system import System


class Tracking(Goal):
    """Be where `target` says. The grippers' targets go straight to their servos."""

    is_linear = True

    def __init__(self, system: System) -> None:
        self.system = system
        self._joints = np.flatnonzero(~system.grippers)
        self.residuals = self._residuals

    def target(self, times: Array) -> Array:
        raise NotImplementedError

    def error(self, observation: Array, time: float) -> Array | None:
        return (observation - self.target(np.array([time]))[0]).take(self._joints)

    def _residuals(self, observations: Array, actions: Array, times: Array) -> Array:
        misses = observations.transpose(1, 2, 0) - self.target(times)[..., None]
        return misses.take(self._joints, axis=1).reshape(-1, len(observations)).T
