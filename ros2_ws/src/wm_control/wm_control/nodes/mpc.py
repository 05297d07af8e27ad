"""The MPC node. Its goal can be changed by parameter or topic while it runs."""

import os
import time
from pathlib import Path

import msgspec
import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Point, PointStamped
from rcl_interfaces.msg import SetParametersResult
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from visualization_msgs.msg import Marker

from wm_control.arrays import Array
from wm_control.control.goals.registry import names_a_file
from wm_control.control.goals.stream import Stream
from wm_control.control.mpc import Mpc
from wm_control.errors import InputError
from wm_control.exits import say
from wm_control.logs.records import LIVE_DELAY, RunInfo
from wm_control.models.model import Model, load_model
from wm_control.nodes.base import COUNTS, NEWEST, run_node
from wm_control.nodes.diagnostics import Diagnostics
from wm_control.nodes.graph import NETWORK
from wm_control.nodes.planner import PlannerNode
from wm_control.plants.operator import Operator
from wm_control.safety.kinematics import Chain, tips

FRAME = "base_link"
STREAMED = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)  # hears any publisher


class MpcNode(PlannerNode):
    def __init__(self, operator: Operator) -> None:
        super().__init__("mpc", operator)
        self._model = load_model(self.run.model)
        _load_compiled_code(self._model)
        self._mpc: Mpc | None = None
        self._diagnostics = Diagnostics(self)
        self._counts: dict[str, int] = {}
        self.subscribe_json(COUNTS, dict[str, int], NEWEST, self._on_counts)
        self._path = self.create_publisher(Marker, "predicted_path", NEWEST)

    def make_policy(self, info: RunInfo) -> Mpc:
        system = info.system
        if list(system.observations) != list(self._model.system.observations):
            raise InputError(f"{self.run.model}: It is not a model of the plant's {system.name}.")
        self._mpc = Mpc(self.run, self._model, info, LIVE_DELAY, timed=True)
        self._chain = Chain.of(system)
        self.add_on_set_parameters_callback(self._on_parameters)
        self.create_subscription(String, "goal", self._on_goal, 10)
        if system.is_arm:
            self.create_subscription(JointState, "target_joints", self._on_target, STREAMED)
            self.create_subscription(PointStamped, "target_point", self._on_target, STREAMED)
        return self._mpc

    def _on_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        assert self._mpc
        try:
            for parameter in parameters:
                if parameter.name != "goal" or not isinstance(parameter.value, str):
                    raise InputError("Only `goal`, a text, can be changed while the run lasts.")
                if names_a_file(parameter.value) and os.environ.get(NETWORK) == "1":
                    raise InputError("A run open to the network runs no file that it is sent.")
                self._mpc.set_goal(parameter.value)
        except InputError as error:
            say(f"The goal stays as it was. {error}")
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _on_goal(self, message: String) -> None:
        self.set_parameters([Parameter("goal", value=message.data)])

    def _on_target(self, message: JointState | PointStamped) -> None:
        assert self._mpc
        controller = self._mpc.controller
        if not isinstance(controller.objective, Stream):
            self.get_logger().warning("Targets count only while the goal is `stream`.", once=True)
        elif controller.goal_began is not None:
            # By when it arrived: the sender's clock need not agree with the plant's.
            now = controller.time + time.monotonic() - self.last_state
            if isinstance(message, JointState):
                given = dict(zip(message.name, message.position, strict=False))
                pose = [given.get(name, np.nan) for name in controller.system.observations]
                controller.objective.send(np.array(pose), now)
            elif controller.system.geometry.links:
                point = message.point
                controller.objective.send_point(np.array([point.x, point.y, point.z]), now)

    def after_plan(self, stamp: int) -> None:
        assert self._mpc
        if len(self._chain.axes) and self._path.get_subscription_count():
            poses = np.ascontiguousarray(self._mpc.controller.imagine(), float)
            self._path.publish(_line(stamp, tips(self._chain, poses)))

    def _on_counts(self, counts: dict[str, int]) -> None:
        """The plant sends these each second, in mid-period, when no plan is waited for."""
        self._counts = counts
        if self._mpc and (summary := self._mpc.summary(counts)).periods:
            figures = msgspec.structs.asdict(summary)
            figures |= {f"plan_ms_{name}": value for name, value in figures.pop("plan_ms").items()}
            self._diagnostics.publish(DiagnosticStatus.OK, self._mpc.name, figures)

    def work(self) -> int:
        self.follow()
        summary = self._mpc and self._mpc.conclude(self.end.counts if self.end else self._counts)
        if summary and self.run.summary:
            Path(self.run.summary).write_bytes(msgspec.json.encode(summary))
        elif summary:
            say(summary)
        return 0


def _load_compiled_code(model: Model) -> None:
    """Numba takes half a second to start, which can pass while the plant starts too."""
    frames, system = model.history, model.system
    model.predict(np.zeros((frames, len(system.observations))), np.tile(system.ready, (frames, 1)))


def _line(stamp: int, points: Array) -> Marker:
    marker = Marker(type=Marker.LINE_STRIP)
    marker.header.stamp.sec, marker.header.stamp.nanosec = divmod(stamp, 10**9)
    marker.header.frame_id = FRAME
    marker.points = [Point(x=x, y=y, z=z) for x, y, z in points.tolist()]
    marker.scale.x, marker.color.g, marker.color.a = 0.003, 0.8, 1.0
    return marker


def main() -> None:
    run_node(MpcNode)


if __name__ == "__main__":
    main()
