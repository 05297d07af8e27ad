"""A graph as `launch_ros` actions."""

import sys
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

from ament_index_python import get_package_prefix
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from wm_control.errors import InputError
from wm_control.nodes.graph import Graph, run_graph
from wm_control.run import Run

PARKING_TIME = "60"  # s before the launcher may follow SIGINT with SIGTERM, and that with SIGKILL

RUN_ARGUMENTS = {
    "duration": ("0", "Seconds to run, less unfolding and parking; 0 for the default"),
    "seed": ("0", "For the random numbers"),
    "port": ("", "A real arm's serial device; without it, the twin"),
    "calibration": ("", "LeRobot's calibration file; by default the one that matches the arm"),
    "driver": ("", "A YAML file that describes another ROS driver, to run on top of"),
    "confirmed": ("false", "true lets a real arm move. Clear its space first"),
    "view": ("false", "Show the twin in MuJoCo's viewer"),
    "namespace": ("", "To join; by default the run has its own"),
    "network": ("false", "true opens the run to other hosts"),
    "side": ("both", "plant or planner, to start only that half here"),
}


def describe(
    arguments: dict[str, tuple[str | None, str]], graph: Callable[[dict[str, str]], Graph]
) -> LaunchDescription:
    """`arguments` gives each one's default, None if it is required, and its help."""

    def start(context: Any) -> list[Node]:
        return _actions(graph({name: context.launch_configurations[name] for name in arguments}))

    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=text)
        for name, (default, text) in arguments.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start)])


def graph_of_run(values: dict[str, str]) -> Graph:
    given = {
        f.name: _parse(f.name, values[f.name], f.type) for f in fields(Run) if f.name in values
    }
    network = _parse("network", values["network"], bool)
    return run_graph(Run(**given), values["namespace"], network, values["side"])


def _parse(name: str, text: str, kind: Any) -> Any:
    try:
        return {"true": True, "false": False}[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        expected = "true or false" if kind is bool else "a number"
        raise InputError(f"{name}:={text} must be {expected}.") from None


def _actions(graph: Graph) -> list[Node]:
    parameters = graph.parameter_file()
    built_by_colcon = Path(get_package_prefix("wm_control"), "lib", "wm_control").is_dir()
    return [
        Node(
            package="wm_control" if built_by_colcon else None,
            executable=node if built_by_colcon else sys.executable,
            arguments=[] if built_by_colcon else ["-m", f"wm_control.nodes.{node}"],
            exec_name=node,
            namespace=graph.namespace,
            parameters=[parameters],
            additional_env=graph.environment,
            output="screen",
            sigterm_timeout=PARKING_TIME,
            sigkill_timeout=PARKING_TIME,
            on_exit=Shutdown(),
        )
        for node in graph.nodes
    ]
