"""What each kind's `fit` is given."""

from dataclasses import dataclass

import numpy as np

from wm_control.errors import InputError
from wm_control.logs.episode import Episode
from wm_control.logs.health import describe
from wm_control.logs.windows import Windows
from wm_control.models.dynamics import Tensors
from wm_control.system import System


@dataclass(frozen=True)
class Job:
    system: System
    episodes: list[Episode]
    rng: np.random.Generator
    degree: int | None = None
    steps: int | None = None  # of the optimiser; None for the kind's own
    rollout: int | None = None  # steps of its own predictions that the loss covers
    start: Tensors | None = None  # of a model to continue from
    progress: bool = False

    def windows(self, before: int, after: int) -> Windows:
        windows = Windows(self.episodes, before, after)
        if not len(windows):
            raise InputError(
                f"{describe(self.episodes)}: Too short to train on: once a part is held out, no "
                f"episode has {before + after} frames. Log for longer."
            )
        return windows
