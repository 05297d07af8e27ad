"""How a system's channels travel in ROS messages, live and in bags."""

from collections.abc import Sequence
from typing import Any

from wm_control.system import System

STATES, COMMANDS, EVENTS, RUN_INFO = "joint_states", "joint_commands", "events", "run_info"
JOINT_STATE, STRING = "sensor_msgs/msg/JointState", "std_msgs/msg/String"
TRAJECTORY, ARRAY = "trajectory_msgs/msg/JointTrajectory", "std_msgs/msg/Float64MultiArray"
FIELDS = ("position", "velocity", "effort")


class Layout:
    """The joint and the `JointState` field that hold each channel."""

    def __init__(self, places: list[tuple[str, str]]) -> None:
        self.places = places
        self.names = list(dict.fromkeys(name for name, _ in places))

    @classmethod
    def of_states(cls, system: System) -> "Layout":
        channels = system.observations.items()
        return cls([(o.rate_of, "velocity") if o.rate_of else (n, "position") for n, o in channels])

    @classmethod
    def of_commands(cls, system: System) -> "Layout":
        channels = system.actions.items()
        return cls([(a.goal_of, "position") if a.goal_of else (n, "effort") for n, a in channels])

    def pick(self, message: Any, names: Sequence[str] | None = None) -> list[float]:
        """Each channel's value. Raises ValueError or IndexError if the message lacks one."""
        names = names or message.name
        return [getattr(message, field)[names.index(name)] for name, field in self.places]


def nanoseconds(time: Any) -> int:
    """Of a `builtin_interfaces` Time or Duration."""
    return time.sec * 10**9 + time.nanosec
