"""A graph as processes, where ROS's own launcher is not in use."""

import importlib.util
import os
import signal
import subprocess
import sys
import time

from wm_control.errors import Fault
from wm_control.exits import say
from wm_control.nodes.graph import Graph
from wm_control.plants.operator import Operator

POLL = 0.02  # s
GRACE = 6.0  # s for the others to finish once the plant has


def has_ros() -> bool:
    return importlib.util.find_spec("rclpy") is not None


def launch(graph: Graph, operator: Operator) -> int:
    """Until every node has ended; when one does, the rest are told to. Returns the exit status."""
    parameters, namespace = graph.parameter_file(), f"__ns:={graph.namespace}"
    arguments = ["--ros-args", "--params-file", parameters, "-r", namespace]
    nodes = {
        node: subprocess.Popen(
            [sys.executable, "-m", f"wm_control.nodes.{node}", *arguments],
            env=os.environ | graph.environment,
            stdin=subprocess.DEVNULL,
            start_new_session=True,  # A Ctrl-C reaches them through this process, and once.
        )
        for node in graph.nodes
    }
    _supervise(nodes, operator)
    for node, process in nodes.items():
        if process.returncode < 0 and -process.returncode not in (signal.SIGINT, signal.SIGTERM):
            holding = " A real arm is still holding: run `wm park`." if node == "plant" else ""
            raise Fault(f"The {node} node was killed by signal {-process.returncode}.{holding}")
    return max(0, *(process.returncode for process in nodes.values()))


def _supervise(nodes: dict[str, subprocess.Popen], operator: Operator) -> None:
    told = held = False
    plant, deadline = nodes.get("plant"), float("inf")
    while running := [process for process in nodes.values() if process.poll() is None]:
        if not told and (operator.wants_stop or len(running) < len(nodes)):
            told = True
            for process in running:
                process.send_signal(signal.SIGTERM)
        if operator.wants_hold and not held and plant:
            held = True
            plant.send_signal(signal.SIGUSR1)
        if plant and plant not in running:
            deadline = min(deadline, time.monotonic() + GRACE)
        if time.monotonic() > deadline:
            say("A node did not end with the plant, and is killed.")
            for process in running:
                process.kill()
                process.wait()
        time.sleep(POLL)
