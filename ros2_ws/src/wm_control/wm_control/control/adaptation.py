"""Corrects an arm's model for what the arm has picked up, from the model's own errors.

A payload shifts each joint's rest by its torque over the servo's stiffness, which is the same as
shifting the joint's goal. So one number, the mass, becomes an offset to the goals that the model
sees. Nothing else is adapted: a push from any other direction is never leaned into.
"""

import numpy as np

from wm_control.arrays import Array
from wm_control.safety.kinematics import Chain, gravity_torques
from wm_control.system import System

TIME_CONSTANT = 0.15  # s
UNEXPLAINED = 0.02  # rad of error that no payload accounts for, which means contact
SHORTEST_LEVER = 0.05  # rad/kg. Near upright, errors say little about the mass.


class Adaptation:
    def __init__(self, system: System) -> None:
        self._system, self._chain = system, Chain.of(system)
        self.payload = 0.0  # kg more than when the model's logs were made
        self.offset = np.zeros(len(system.actions))

    def update(self, pose: Array, error: Array) -> None:
        """`error` is the measured pose less the one predicted, with this offset, a moment ago."""
        system = self._system
        torques = gravity_torques(self._chain, pose, 1.0) - gravity_torques(self._chain, pose, 0.0)
        lever = torques / system.response.stiffness
        missing = lever @ error / (lever @ lever + SHORTEST_LEVER**2)
        if np.abs(error - missing * lever)[~system.grippers].max() < UNEXPLAINED:
            limit = system.limits.largest_payload
            payload = self.payload + missing * min(system.period / TIME_CONSTANT, 1)
            self.payload = min(max(payload, -limit), limit)
        self.offset = self.payload * lever
