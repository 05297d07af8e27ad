"""Samples and plans as the bytes of ROS messages. Building one costs more than sending it."""

from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from wm_control.logs.records import PLAN_LIFE, Plan
from wm_control.logs.stencil import Cdr, Decoder, Stencil, stamp_of
from wm_control.logs.wire import Layout
from wm_control.system import System


def _cdr_of(kind: type) -> Cdr:
    return Cdr(serialize_message, lambda raw: deserialize_message(raw, kind))


def joint_stencil(layout: Layout) -> Stencil:
    sample = serialize_message(JointState(name=layout.names, **layout.blank_fields()))
    return Stencil(sample, _cdr_of(JointState), layout.pick)


def joint_decoder(layout: Layout) -> Decoder:
    return Decoder(_cdr_of(JointState), layout.pick)


class Plans:
    """The header echoes the state's stamp, and each point's time counts from that."""

    def __init__(self, system: System) -> None:
        self._names = Layout.of_commands(system).names
        self._field = "positions" if system.is_arm else "effort"
        cdr, period = _cdr_of(JointTrajectory), round(system.period * 1e9)
        self._decoder = Decoder(cdr, self._pick)
        points = [self._blank_point(step * period) for step in range(1, PLAN_LIFE + 1)]
        self._stencils = []  # by the number of points
        for count in range(PLAN_LIFE + 1):
            sample = JointTrajectory(joint_names=self._names, points=points[:count])
            self._stencils.append(Stencil(cdr.serialize(sample), cdr, self._pick))

    def encode(self, plan: Plan) -> bytes:
        """Only the part that the plant may use."""
        actions = plan.actions[:PLAN_LIFE]
        return self._stencils[len(actions)].write(plan.stamp, actions.ravel().tolist())

    def decode(self, raw: bytes) -> Plan:
        """A malformed one comes out as not a number, which the plant rejects."""
        try:
            stamp, values = self._decoder.read(raw)
        except ValueError:
            stamp, values = stamp_of(raw), [np.nan] * len(self._names)
        return Plan(stamp, np.array(values).reshape(-1, len(self._names)))

    def _blank_point(self, nanoseconds: int) -> JointTrajectoryPoint:
        delay = Duration(sec=nanoseconds // 10**9, nanosec=nanoseconds % 10**9)
        blanks = [np.nan] * len(self._names)
        return JointTrajectoryPoint(time_from_start=delay, **{self._field: blanks})

    def _pick(self, message: Any) -> list[float]:
        order = [message.joint_names.index(name) for name in self._names]
        rows = [getattr(point, self._field) for point in message.points[:PLAN_LIFE]]
        if any(len(row) != len(message.joint_names) for row in rows):
            raise ValueError("a point does not have one value a joint")
        return [row[j] for row in rows for j in order]
