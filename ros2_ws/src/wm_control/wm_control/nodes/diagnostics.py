"""A node's figures on /diagnostics, where ROS's tools look for them."""

import time
from collections.abc import Mapping

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

INTERVAL = 1.0  # s


class Diagnostics:
    def __init__(self, node: Node) -> None:
        self._node, self._publisher = (
            node,
            node.create_publisher(DiagnosticArray, "/diagnostics", 10),
        )
        self._published = 0.0

    def due(self) -> bool:
        return time.monotonic() - self._published >= INTERVAL

    def publish(self, level: bytes, message: str, figures: Mapping[str, object]) -> None:
        self._published = time.monotonic()
        values = [KeyValue(key=key, value=str(value)) for key, value in figures.items()]
        name = self._node.get_fully_qualified_name()
        array = DiagnosticArray(
            status=[DiagnosticStatus(level=level, name=name, message=message, values=values)]
        )
        array.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(array)
