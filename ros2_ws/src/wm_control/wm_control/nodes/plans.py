"""Plans as the bytes of `JointTrajectory` messages."""

from typing import Any

import numpy as np
from rclpy.serialization import deserialize_message
from trajectory_msgs.msg import JointTrajectory

from wm_control.logs import cdr
from wm_control.logs.records import PLAN_LIFE, Plan
from wm_control.logs.stencil import POINT_FIELDS, Stencil
from wm_control.logs.wire import TRAJECTORY, Layout, nanoseconds
from wm_control.system import System


class Plans:
    """The header echoes the state's stamp, and each point's time counts from that."""

    def __init__(self, system: System) -> None:
        self._names = Layout.of_commands(system).names
        self._field = "positions" if system.is_arm else "effort"
        period = round(system.period * 1e9)
        points = [self._blank_point(step * period) for step in range(1, PLAN_LIFE + 1)]
        self._stencils = []  # by the number of points
        for count in range(PLAN_LIFE + 1):
            sample = cdr.new(TRAJECTORY, cdr.blank_header(), self._names, points[:count])
            self._stencils.append(Stencil(cdr.serialize(sample), TRAJECTORY, self._pick))

    def encode(self, plan: Plan) -> bytes:
        """Only the part that the plant may use."""
        actions = plan.actions[:PLAN_LIFE]
        return self._stencils[len(actions)].write(plan.stamp, actions.ravel().tolist())

    def decode(self, raw: bytes) -> Plan:
        """A malformed one comes out as not a number, which the plant rejects."""
        for stencil in self._stencils:
            if stencil.fits(raw):
                stamp, values = stencil.read(raw)
                break
        else:
            stamp, values = self._decode_anothers(raw)
        return Plan(stamp, np.array(values).reshape(-1, len(self._names)))

    def _decode_anothers(self, raw: bytes) -> tuple[int, list[float]]:
        """Somebody else's planner may send more joints, points or fields, in any order."""
        try:
            message = deserialize_message(raw, JointTrajectory)
            return nanoseconds(message.header.stamp), self._pick(message)
        except (ValueError, RuntimeError):
            return 0, [np.nan] * len(self._names)

    def _blank_point(self, ns: int) -> Any:
        fields = dict.fromkeys(POINT_FIELDS, np.zeros(0))
        fields[self._field] = np.zeros(len(self._names))
        delay = cdr.new("builtin_interfaces/msg/Duration", *divmod(ns, 10**9))
        return cdr.new(f"{TRAJECTORY}Point", time_from_start=delay, **fields)

    def _pick(self, message: Any) -> list[float]:
        order = [message.joint_names.index(name) for name in self._names]
        rows = [getattr(point, self._field) for point in message.points[:PLAN_LIFE]]
        if any(len(row) != len(message.joint_names) for row in rows):
            raise ValueError("a point does not have one value a joint")
        return [row[j] for row in rows for j in order]
