"""Samples and plans as ROS messages."""

import numpy as np
from builtin_interfaces.msg import Time
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from wm_control.arrays import Array
from wm_control.logs.records import Plan
from wm_control.logs.wire import Layout, nanoseconds
from wm_control.plants.cycle import PLAN_LIFE
from wm_control.system import System


def set_time(time: Time, stamp: int) -> None:
    time.sec, time.nanosec = divmod(stamp, 10**9)


class JointStates:
    """Fills one message again and again: making a new one costs more than sending it."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self._message = layout, JointState(name=layout.names)

    def encode(self, stamp: int, values: Array) -> JointState:
        set_time(self._message.header.stamp, stamp)
        for field, numbers in self.layout.pack(values).items():
            if numbers:
                setattr(self._message, field, numbers)
        return self._message


class Plans:
    """The header echoes the state's stamp, and each point's time counts from that."""

    def __init__(self, system: System) -> None:
        self._names, self._period = Layout.of_commands(system).names, round(system.period * 1e9)
        self._field = "positions" if system.is_arm else "effort"
        self._message = JointTrajectory(joint_names=self._names)
        self._points = [JointTrajectoryPoint() for _ in range(PLAN_LIFE)]
        for index, point in enumerate(self._points):
            set_time(point.time_from_start, (index + 1) * self._period)

    def encode(self, plan: Plan) -> JointTrajectory:
        """Only the part that the plant may use."""
        set_time(self._message.header.stamp, plan.stamp)
        for point, action in zip(self._points, plan.actions.tolist(), strict=False):
            setattr(point, self._field, action)
        self._message.points = self._points[: len(plan.actions)]
        return self._message

    def decode(self, message: JointTrajectory) -> Plan:
        """A malformed one comes out as not a number, which the plant rejects."""
        try:
            order = [message.joint_names.index(name) for name in self._names]
            rows = [getattr(point, self._field) for point in message.points[:PLAN_LIFE]]
            actions = np.array(rows, float).reshape(len(rows), len(message.joint_names))[:, order]
        except ValueError:
            actions = np.full((1, len(self._names)), np.nan)
        return Plan(nanoseconds(message.header.stamp), actions)
