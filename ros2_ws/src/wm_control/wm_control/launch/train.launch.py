"""Train a model on logs, and print its held-out table."""

from launch import LaunchDescription

from wm_control.nodes.graph import train_graph
from wm_control.nodes.ros_launch import describe


def generate_launch_description() -> LaunchDescription:
    arguments = {
        "logs": (None, "A log, or a folder of logs"),
        "out": (None, "The model file to write"),
        "system": ("", "so101, pendulum, cartpole or a YAML file; by default the log's"),
        "kind": ("", "Of model; by default the best for the system"),
    }
    return describe(arguments, train_graph)
