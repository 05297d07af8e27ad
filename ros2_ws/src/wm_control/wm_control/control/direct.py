"""What MPC is compared with: the path sent straight to the servos."""

import numpy as np

from wm_control.arrays import Array
from wm_control.control.controller import Controller
from wm_control.errors import InputError


class Direct(Controller):
    """Each goal is the path's pose at the moment that it is applied."""

    def act(
        self, observation: Array, applied: Array | None = None, time: float | None = None
    ) -> Array:
        self._observe(observation, applied, time)
        times = self.time + self.system.period * (self.delay + np.arange(self.horizon))
        if (poses := self.objective.target(times)) is None:
            raise InputError("This goal has no path to send straight to the servos.")
        self.plan = poses
        return poses[0]

    def imagine(self) -> Array:
        return self.plan
