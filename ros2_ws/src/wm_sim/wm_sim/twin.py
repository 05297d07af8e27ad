"""What every twin has: a MuJoCo model, an observation, and a step."""

from abc import ABC, abstractmethod
from pathlib import Path

import mujoco
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
ASSETS = Path(__file__).parent / "assets"


class Twin(ABC):
    def __init__(self, model: mujoco.MjModel) -> None:
        self.model = model
        self.data = mujoco.MjData(model)

    @abstractmethod
    def reset(self, rng: np.random.Generator, *, exploring: bool = False) -> None:
        """Start an episode: where the task starts, or where data collection does."""

    @abstractmethod
    def observe(self) -> Array:
        """What the sensors read, (n_obs,)."""

    @abstractmethod
    def step(self, action: Array, seconds: float) -> None:
        """Apply `action` (n_act,) for this long."""

    @property
    def failed(self) -> bool:
        """Whether the episode has ended in failure."""
        return False

    @property
    def state(self) -> Array:
        """True positions, then velocities, whatever the sensors hide."""
        return np.concatenate([self.data.qpos, self.data.qvel])
