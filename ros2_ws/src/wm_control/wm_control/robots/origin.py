"""Where a log came from. A model inherits this from its logs."""

from typing import Literal

import msgspec

from wm_control.robots.calibration import Joint
from wm_control.system import Servo


class Origin(msgspec.Struct, frozen=True):
    # "driver" is somebody else's ROS driver; "recorded" is a log that does not say.
    source: Literal["twin", "arm", "driver", "recorded"] = "recorded"
    servo: Servo | None = None
    voltage: float | None = None  # V
    calibration: dict[str, Joint] | None = None
    # Whether angles were scaled from -100..100 by nominal ranges, for want of a calibration.
    nominal_ranges: bool = False
