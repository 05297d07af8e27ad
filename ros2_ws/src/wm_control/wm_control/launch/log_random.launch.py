"""Log bounded random motion: by default the SO-101 twin, for 120 s, into a new folder."""

from launch import LaunchDescription

from wm_control.nodes.graph import new_folder
from wm_control.nodes.ros_launch import RUN_ARGUMENTS, describe, graph_of_run


def generate_launch_description() -> LaunchDescription:
    arguments = {
        "system": ("so101", "so101, pendulum, cartpole or a YAML file"),
        "out": (new_folder("log"), "A new folder for the log"),
        "episodes": ("0", "Episodes to log, in place of a duration"),
    }
    return describe(arguments | RUN_ARGUMENTS, graph_of_run)
