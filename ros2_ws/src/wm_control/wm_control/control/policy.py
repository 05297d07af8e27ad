"""A policy, and the planner that runs one against a plant, in its process or over ROS."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from wm_control.arrays import Array
from wm_control.logs.records import Event, Plan, Request


class Policy(ABC):
    request: Request | None = None  # set when it wants the run to end

    def begin(self) -> None:  # noqa: B027
        """An episode starts."""

    @abstractmethod
    def plan(self, time: float, observation: Array, applied: Array | None) -> Array:
        """Actions (H, n_act). `time` is in s since the episode began; `applied` is the newest
        action that the plant has applied, if any."""

    def review(self, time: float, observation: Array) -> None:  # noqa: B027
        """For what may wait until the plan is on its way."""


def planning_raised(error: Exception) -> str:
    return f"Planning raised {type(error).__name__}: {error}"


class Planner:
    def __init__(self, policy: Policy, send: Callable[[Plan], object]) -> None:
        self.policy, self._send = policy, send
        self._began: int | None = None

    def notice(self, event: Event) -> None:
        if event.event == "start":
            self._began = event.stamp
            self.policy.begin()
        else:
            self._began = None

    def answer(self, stamp: int, observation: Array, applied: Array | None) -> bool:
        """Send a plan, or else only a sign of life. Returns whether it was a plan."""
        if self._began is not None and stamp >= self._began and not self.policy.request:
            time = (stamp - self._began) / 1e9
            try:
                self._send(Plan(stamp, self.policy.plan(time, observation, applied)))
                self.policy.review(time, observation)
            except Exception as error:  # Such as in a user's goal. The arm must still be parked.
                self.policy.request = Request("abort", planning_raised(error))
            else:
                return True
        self._send(Plan(stamp, np.zeros((0, 0))))
        return False
