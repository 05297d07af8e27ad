"""What the nodes share: start-up, parameters, quality of service, and JSON in strings."""

import os
import sys
import time
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, TypeVar

import msgspec
import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from wm_control.errors import Fault
from wm_control.exits import plain_errors
from wm_control.garbage import settle_memory
from wm_control.logs.cdr import typestore
from wm_control.logs.records import Event, Request, RunInfo
from wm_control.logs.wire import EVENTS, RUN_INFO
from wm_control.nodes import LAUNCHED
from wm_control.nodes.graph import confine_to_loopback
from wm_control.nodes.spinner import Spinner
from wm_control.plants.operator import Operator
from wm_control.run import Run
from wm_control.settings import convert

PLAN, REQUESTS, COUNTS = "plan", "requests", "counts"
RECORDED = QoSProfile(depth=1000)  # Reliable, and deep enough for a logger that stalls.
NEWEST = QoSProfile(depth=1)
LATCHED = QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL)
PLANT_SILENCE = 1.5  # s without a state, after which a node that was told to stop does so
PLANT_GONE = 60.0  # s after which it does so untold
T = TypeVar("T")


class WmNode(Node):
    def __init__(self, name: str, operator: Operator) -> None:
        super().__init__(name, enable_rosout=False)
        self.operator = operator
        self.spinner = Spinner(self)

    def work(self) -> int:
        """Until the node is done. Returns the exit status."""
        raise NotImplementedError

    def parameters(self, defaults: dict[str, Any]) -> dict[str, Any]:
        loose = ParameterDescriptor(dynamic_typing=True)  # so that `duration:=10` is a number too
        return {n: self.declare_parameter(n, value, loose).value for n, value in defaults.items()}

    def read_run(self) -> Run:
        return convert(self.parameters(asdict(Run())), Run, "ROS parameters")

    def json_publisher(self, topic: str, qos: QoSProfile) -> Callable[[Any], None]:
        publisher = self.create_publisher(String, topic, qos)
        return lambda record: publisher.publish(String(data=msgspec.json.encode(record).decode()))

    def subscribe_json(
        self, topic: str, kind: type[T], qos: QoSProfile, callback: Callable[[T], None]
    ) -> None:
        def decode(message: String) -> None:
            try:
                record = msgspec.json.decode(message.data, type=kind)
            except msgspec.MsgspecError as error:
                self.get_logger().warning(f"Ignored on {topic}: {error}", throttle_duration_sec=5)
            else:
                callback(record)

        self.create_subscription(String, topic, decode, qos)


class Follower(WmNode):
    """Serves a plant, and so outlasts it: a Ctrl-C must not cut parking out of a log."""

    def __init__(self, name: str, operator: Operator) -> None:
        super().__init__(name, operator)
        self.run = self.read_run()
        self.request = self.json_publisher(REQUESTS, RECORDED)
        self.info: RunInfo | None = None
        self.end: Event | None = None
        self.last_state = 0.0  # monotonic s
        self.subscribe_json(RUN_INFO, RunInfo, LATCHED, self._on_info)
        typestore()  # Built now, while the plant is still starting.

    def start(self, info: RunInfo) -> None:
        """Called once, when the plant has said what it is."""
        raise NotImplementedError

    def on_event(self, event: Event) -> None:
        raise NotImplementedError

    def listen(self) -> None:
        """For a moment."""
        self.spinner.spin(0.1)

    def _on_info(self, info: RunInfo) -> None:
        if self.info is None:
            self.info = info
            self.subscribe_json(EVENTS, Event, LATCHED, self._on_event)
            self.start(info)
            settle_memory()

    def _on_event(self, event: Event) -> None:
        self.on_event(event)
        if event.event == "end":
            self.end = event

    def follow(self) -> None:
        """Until the plant has ended."""
        asked = False
        while not self.end:
            self.listen()
            silence = time.monotonic() - self.last_state
            if self.operator.poll() and not asked:
                asked = True
                self.request(Request("finish"))  # The plant may be on another machine.
            if asked and silence > PLANT_SILENCE:
                return
            if self.last_state and silence > PLANT_GONE:
                raise Fault(f"The plant has been silent for {PLANT_GONE:g} s. Is the link down?")


def run_node(node_type: Callable[[Operator], WmNode]) -> None:
    confine_to_loopback()
    with plain_errors(), Operator(launched=LAUNCHED in os.environ) as operator:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        try:
            node = node_type(operator)
            status = node.work()
            node.destroy_node()
        finally:
            rclpy.shutdown()
        sys.exit(status)
