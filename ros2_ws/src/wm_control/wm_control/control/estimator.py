"""Keeps a model in step with the plant, and measures how well it has been predicting."""

from collections import deque

import numpy as np

from wm_control.arrays import Array
from wm_control.control.adaptation import Adaptation
from wm_control.control.history import History
from wm_control.control.response import goal_response
from wm_control.models.dynamics import Dynamics
from wm_control.system import System

CHECK = 0.1  # s ahead at which predictions are checked


class Estimator:
    def __init__(self, system: System, dynamics: Dynamics, delay: int) -> None:
        self._system, self._dynamics, self._delay = system, dynamics, delay
        self.check_steps = max(system.steps(CHECK), 1)
        self.history = History(system, dynamics.history + self.check_steps, delay)
        self._states: deque[Array] = deque(maxlen=self.check_steps + 1)  # the newest last
        self._is_checked = True
        # The observation less its prediction from `check_steps` before; None while there is none.
        self.error: Array | None = None
        self.adaptation = None
        if system.is_arm:
            response = goal_response(system, dynamics, self.check_steps)
            self.adaptation = Adaptation(system, response[:, -1].copy(), len(self.history.actions))

    def update(self, periods: int | None) -> Array:
        """After `history` has moved on by `periods`: the model's state (S, 1) once the commands
        that are already on their way have acted."""
        if periods != 1:
            self._states.clear()
        if self.adaptation:
            self.adaptation.advance(periods or 0)
        self._is_checked = False
        dynamics, actions = self._dynamics, self._actions()[self.check_steps :]
        observations = dynamics.cast(self.history.observations[self.check_steps :, :, None])
        state = dynamics.start(observations, actions[: dynamics.history - 1])
        self._states.append(state.copy())
        if self._delay:
            dynamics.advance(state, actions[dynamics.history - 1 :])
        return state

    def check(self) -> None:
        """Compare the newest frame with its prediction, once, and adapt to the error."""
        if self._is_checked:
            return
        self._is_checked, self.error, frames = True, None, self.history.observations
        if len(self._states) > self.check_steps and self.history.known >= len(frames):
            actions = self._actions()[self._dynamics.history - 1 :][: self.check_steps]
            with np.errstate(all="ignore"):
                outputs = self._dynamics.advance(self._states[0], actions)
                self.error = self._system.difference(frames[-1], outputs[-1, : frames.shape[1], 0])
            if self.adaptation:
                self.adaptation.update(self.error, self._delay)

    def _actions(self) -> Array:
        """The history's, as the model is to see them, (T, n_act, 1)."""
        offsets = self.adaptation.past_offsets() if self.adaptation else 0.0
        return self._dynamics.cast(self.history.actions + offsets)[..., None]
