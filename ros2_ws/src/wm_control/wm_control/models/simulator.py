"""The pendulum's own simulator as a model: the ceiling for any learned one."""

import mujoco
import mujoco.rollout
import numpy as np

from wm_control.arrays import Array
from wm_control.models.dynamics import Dynamics
from wm_control.models.model import Model
from wm_control.system import load_system
from wm_sim.pendulum import Pendulum


class _Simulator(Dynamics):
    history = 1
    dtype = np.float64

    def __init__(self) -> None:
        super().__init__(load_system("pendulum"), {})
        self._twin = Pendulum()
        self._substeps = round(self.system.period / self._twin.model.opt.timestep)

    def start(self, observations: Array, actions: Array) -> Array:
        return observations[-1].copy()

    def advance(self, state: Array, actions: Array) -> Array:
        initial = np.column_stack([np.zeros(state.shape[1]), state.T])  # time, qpos, qvel
        controls = np.repeat(actions.transpose(2, 0, 1), self._substeps, axis=1)
        states, _ = mujoco.rollout.rollout(self._twin.model, self._twin.data, initial, controls)
        outputs = self.cast(states[:, self._substeps - 1 :: self._substeps, 1:].transpose(1, 2, 0))
        state[:] = outputs[-1]
        return outputs


def true_pendulum() -> Model:
    return Model("simulator", _Simulator())
