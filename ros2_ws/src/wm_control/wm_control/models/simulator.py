"""Simulators as models: the pendulum's is the ceiling for a learned one, the arm's its rival."""

import mujoco
import mujoco.rollout
import numpy as np

from wm_control.arrays import Array
from wm_control.models.dynamics import Dynamics
from wm_control.models.model import Model
from wm_control.system import System, load_system
from wm_sim.pendulum import Pendulum
from wm_sim.so101 import MOTOR, Build, So101


class _PendulumSimulator(Dynamics):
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


class ArmSimulator(Dynamics):
    """The twin in free space. It is led through the history, to settle its ramps and backlash."""

    history = 8
    dtype = np.float64

    def __init__(self, system: System, build: Build) -> None:
        super().__init__(system, {})
        self._twin, flags = So101(build), mujoco.mjtDisableBit
        self._twin.model.opt.disableflags |= int(flags.mjDSBL_CONTACT)
        self._twin.model.jnt_limited[MOTOR] = False  # A real arm's stops and table lie elsewhere.

    def start(self, observations: Array, actions: Array) -> Array:
        return np.concatenate([observations, actions]).reshape(-1, observations.shape[2])

    def advance(self, state: Array, actions: Array) -> Array:
        """For validation only: `state` is the history itself, and does not move on."""
        twin, period, outputs = self._twin, self.system.period, np.empty_like(actions)
        for k in range(state.shape[1]):
            angles, goals = np.split(state[:, k].reshape(-1, actions.shape[1]), [self.history])
            twin.place(angles[0], (angles[1] - angles[0]) / period, goals[0])
            for goal, angle in zip(goals, angles[1:], strict=True):
                twin.step(goal, period)
                twin.data.qpos[MOTOR] += angle - twin.angles
            for t, goal in enumerate(actions[:, :, k]):
                twin.step(goal, period)
                outputs[t, :, k] = twin.angles
        return outputs


def true_pendulum() -> Model:
    return Model("simulator", _PendulumSimulator())
