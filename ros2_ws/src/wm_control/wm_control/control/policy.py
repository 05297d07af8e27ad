"""A policy, and the planner that runs one against a plant, in its process or over ROS."""

from abc import ABC, abstractmethod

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


def planning_raised(error: Exception) -> str:
    return f"Planning raised {type(error).__name__}: {error}"


class Planner:
    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self._began: int | None = None

    def notice(self, event: Event) -> None:
        if event.event == "start":
            self._began = event.stamp
            self.policy.begin()
        else:
            self._began = None

    def plan(self, stamp: int, observation: Array, applied: Array | None) -> Plan:
        if self._began is None or stamp < self._began or self.policy.request:
            return Plan(stamp, np.zeros((0, 0)))
        try:
            return Plan(stamp, self.policy.plan((stamp - self._began) / 1e9, observation, applied))
        except Exception as error:  # Such as in a user's goal. The arm must still be parked.
            self.policy.request = Request("abort", planning_raised(error))
            return Plan(stamp, np.zeros((0, 0)))
