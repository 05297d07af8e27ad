"""Gymnasium's CartPole-v1 in MuJoCo, with the velocities hidden."""

import mujoco
import numpy as np

from wm_sim.twin import ASSETS, Array, Twin

FAILS_BEYOND = np.array([2.4, np.radians(12)])  # m, rad


class CartPole(Twin):
    def __init__(self, noise: float = 0.0) -> None:
        """`noise` is the sensors' standard deviation, in m and in rad."""
        super().__init__(mujoco.MjModel.from_xml_path(str(ASSETS / "cartpole.xml")))
        self._noise = noise
        self._rng = np.random.default_rng(0)

    def reset(self, rng: np.random.Generator, *, exploring: bool = False) -> None:
        self._rng = rng
        self.data.qpos[:], self.data.qvel[:] = rng.uniform(-0.05, 0.05, (2, 2))

    def observe(self) -> Array:
        return self.data.qpos + self._rng.normal(0, self._noise, 2)

    def step(self, action: Array, seconds: float) -> None:
        # Gymnasium's explicit Euler. MuJoCo's own is semi-implicit, and drifts 48 mrad in a second.
        h = self.model.opt.timestep
        self.data.ctrl[:] = action
        for _ in range(round(seconds / h)):
            mujoco.mj_forward(self.model, self.data)
            self.data.qpos += h * self.data.qvel
            self.data.qvel += h * self.data.qacc

    @property
    def failed(self) -> bool:
        return bool((np.abs(self.data.qpos) > FAILS_BEYOND).any())
