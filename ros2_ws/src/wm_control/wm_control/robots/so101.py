"""The SO-101: what its supply does to its servos, and the units that LeRobot stores."""

import numpy as np

from wm_control.arrays import Array
from wm_control.robots.calibration import GRIPPER, Calibration
from wm_control.system import TICK, System

HIGH_VOLTAGE = 9.0  # V, above which the servos are the 12 V model


def stiffness(volts: float, p: int) -> float:
    """N·m per rad of position error, from the motor fits of Rhoban/bam."""
    torque_per_volt = 0.711 if volts > HIGH_VOLTAGE else 0.453
    return 0.166 * p * volts * torque_per_volt


def duty_limits(system: System, volts: float) -> Array:
    """The PWM duty, 0..1, at which each servo stalls with no more than `servo.torque`."""
    stall = volts * (0.245 if volts > HIGH_VOLTAGE else 0.258)  # N·m, from the data sheets
    return np.minimum(system.servo.torque / stall, np.where(system.grippers, 0.5, 1.0))


def from_lerobot(
    values: Array, units: str, system: System, calibration: Calibration | None
) -> Array:
    """Radians from LeRobot's `degrees` or `normalized` (N, 6). Its gripper is always 0..100."""
    nominal = np.array([o.range for o in system.observations.values()]).T
    low, high = calibration.radians(calibration.ranges) if calibration else nominal
    if units == "degrees":
        radians = values * (4095 / 360 * TICK)
    else:
        radians = (low + high) / 2 + values / 200 * (high - low)
    radians[:, GRIPPER] = low[GRIPPER] + values[:, GRIPPER] / 100 * (high - low)[GRIPPER]
    return radians


def from_old_degrees(values: Array) -> Array:
    """Today's degrees from those before June 2025, whose zero was the arm stretched out flat."""
    return values * [1, -1, 1, 1, 1, 1] + [0, 90, -90, 0, 0, 0]
