"""A pendulum too weak to lift itself: 2 N·m against 4.9 N·m of gravity. θ = 0 hangs down."""

import mujoco
import numpy as np

from wm_sim.twin import ASSETS, Array, Twin


class Pendulum(Twin):
    def __init__(self) -> None:
        super().__init__(mujoco.MjModel.from_xml_path(str(ASSETS / "pendulum.xml")))

    def reset(self, rng: np.random.Generator, *, exploring: bool = False) -> None:
        mujoco.mj_resetData(self.model, self.data)
        self.data.qpos[0] = rng.uniform(-np.pi, np.pi) if exploring else rng.uniform(-0.1, 0.1)
        self.data.qvel[0] = rng.uniform(-8, 8) if exploring else 0.0

    def observe(self) -> Array:
        return self.state

    def step(self, action: Array, seconds: float) -> None:
        self.data.ctrl[:] = action
        mujoco.mj_step(self.model, self.data, round(seconds / self.model.opt.timestep))
