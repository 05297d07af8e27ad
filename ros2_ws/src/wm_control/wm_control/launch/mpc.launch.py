"""Run MPC in a learned model."""

from launch import LaunchDescription

from wm_control.nodes.ros_launch import RUN_ARGUMENTS, describe, graph_of_run


def generate_launch_description() -> LaunchDescription:
    arguments = {
        "model": (None, "The model file"),
        "goal": ("", "Such as swing_up or reach:0.25,0,0.15; by default the system's"),
        "follow": ("", "A CSV file of a path to follow"),
        "budget": ("0", "Milliseconds for each plan; 0 for half the period"),
        "out": ("", "A new folder, to log the run"),
        "report": ("", "An HTML file, to show how the run went"),
        "system": ("", "A YAML file whose limits replace those in the model"),
    }
    return describe(arguments | RUN_ARGUMENTS, graph_of_run)
