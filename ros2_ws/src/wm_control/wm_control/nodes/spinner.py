"""Waits for a node's messages, and calls their callbacks.

rclpy's executor builds a new wait set and a task for every message, which takes longer than
planning does. This keeps one wait set, with the calls that `rclpy.wait_for_message` makes, and
leaves only services to the executor.
"""

from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node


class Spinner:
    def __init__(self, node: Node) -> None:
        self._node, self._executor = node, SingleThreadedExecutor()
        self._executor.add_node(node)
        self._sizes = (0, 0)

    def spin(self, timeout: float) -> bool:
        """Handle at most one message a topic, in the order of subscribing. False if none came."""
        subscriptions, services = list(self._node.subscriptions), list(self._node.services)
        if self._sizes != (sizes := (len(subscriptions), len(services))):
            self._sizes, context = sizes, self._node.context.handle
            self._wait_set = rclpy_implementation.WaitSet(sizes[0], 0, 0, 0, sizes[1], 0, context)
        wait_set = self._wait_set
        wait_set.clear_entities()
        for subscription in subscriptions:
            wait_set.add_subscription(subscription.handle)
        for service in services:
            wait_set.add_service(service.handle)
        wait_set.wait(round(max(timeout, 0) * 1e9))

        ready = wait_set.get_ready_entities("subscription")
        for subscription in subscriptions:
            handle = subscription.handle
            if handle.pointer in ready:
                taken = handle.take_message(subscription.msg_type, subscription.raw)
                if taken:
                    subscription.callback(taken[0])
        if wait_set.get_ready_entities("service"):
            self._executor.spin_once(0)
        return bool(ready)
