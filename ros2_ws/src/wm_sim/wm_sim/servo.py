"""The Feetech STS3215: its firmware's position loop and its geared DC motor.

The loop tracks an acceleration-limited ramp, not the goal, and its output is PWM duty, so
a load is carried by position error. Motor constants are from the fits of Rhoban/bam.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from wm_sim.twin import Array

TICK = 2 * np.pi / 4096  # rad
ACCELERATION_UNIT = 100 * TICK  # rad/s²
DERIVATIVE_STEPS = 10  # The D term sees the error's change over 20 ms.
STICTION_SPEED = 0.05  # rad/s over which static friction fades


@dataclass(frozen=True)
class Motor:
    torque_constant: float  # N·m/A, after the gears
    resistance: float  # Ω
    armature: float  # kg·m²
    coulomb: float  # N·m
    viscous: float  # N·m·s/rad
    stall_per_volt: float  # N·m/V. From the data sheet: the fits overshoot near stall.


MOTOR_7V4 = Motor(1.2116, 2.676, 0.0284, 0.0524, 0.0591, 1.91 / 7.4)
MOTOR_12V = Motor(1.4440, 2.030, 0.0325, 0.196, 0.0305, 2.94 / 12)

SERVO = np.dtype(
    [
        # Set by the host.
        ("enabled", "?"),
        ("goal", "f8"),  # rad
        ("p", "f8"),  # register values
        ("d", "f8"),
        ("acceleration", "f8"),  # rad/s²
        ("speed", "f8"),  # rad/s
        ("duty_limit", "f8"),  # 0..1
        ("startup_duty", "f8"),
        ("dead_zone", "f8"),  # ticks
        # The hardware.
        ("volts", "f8"),
        ("strength", "f8"),  # times the torque that these constants give
        ("zero", "f8"),  # rad that the encoder reads above the true angle
        ("torque_constant", "f8"),
        ("resistance", "f8"),
        ("stall_per_volt", "f8"),
        ("coulomb", "f8"),  # N·m
        ("stiction", "f8"),  # extra friction at rest, as a share of that in motion
        ("load_friction", "f8"),  # extra friction, as a share of the motor's torque
        ("weight_friction", "f8"),  # and as a share of the torque that the joint carries
        # State.
        ("ramp", "f8"),  # rad
        ("ramp_speed", "f8"),
        ("duty", "f8"),
        ("errors", "f8", DERIVATIVE_STEPS),  # ticks, newest last
    ],
    align=True,
)


@njit(cache=True)
def _advance_ramp(servo: np.void, dt: float) -> None:
    """Move the internal target to the goal as fast as it can go and still stop there."""
    distance = servo["goal"] - servo["ramp"]
    change = servo["acceleration"] * dt
    stoppable = np.sqrt(2 * servo["acceleration"] * abs(distance) + change**2 / 4) - change / 2
    wanted = np.sign(distance) * min(stoppable, servo["speed"], abs(distance) / dt)
    servo["ramp_speed"] += min(max(wanted - servo["ramp_speed"], -change), change)
    servo["ramp"] += servo["ramp_speed"] * dt


@njit(cache=True)
def drive(
    servos: np.ndarray,
    qpos: Array,
    qvel: Array,
    load: Array,
    torque: Array,
    friction: Array,
    dt: float,
) -> None:
    """One firmware cycle. Servo j's motor is hinge 2j and its backlash hinge 2j + 1."""
    for j in range(len(servos)):
        servo, errors, speed = servos[j], servos[j]["errors"], qvel[2 * j]
        encoder = np.rint((qpos[2 * j] + qpos[2 * j + 1] + servo["zero"]) / TICK)
        if servo["enabled"]:
            _advance_ramp(servo, dt)
        else:
            servo["ramp"], servo["ramp_speed"] = encoder * TICK, 0.0
        error = np.rint(servo["ramp"] / TICK) - encoder
        error = np.sign(error) * max(abs(error) - servo["dead_zone"], 0.0)
        duty = (servo["p"] * error / 4 + servo["d"] * (error - errors[0]) / 8) / 1000
        for k in range(DERIVATIVE_STEPS - 1):
            errors[k] = errors[k + 1]
        errors[-1] = error
        limit = min(servo["duty_limit"], 0.97) if servo["enabled"] else 0.0
        servo["duty"] = min(max(duty + np.sign(duty) * servo["startup_duty"], -limit), limit)

        volts = servo["volts"] * servo["strength"]
        back_emf = servo["torque_constant"] * speed if servo["enabled"] else 0.0
        current = (volts * servo["duty"] - back_emf) / servo["resistance"]
        stall = servo["stall_per_volt"] * volts
        torque[2 * j] = min(max(servo["torque_constant"] * current, -stall), stall)
        moving = servo["coulomb"] + servo["load_friction"] * abs(torque[2 * j])
        moving += servo["weight_friction"] * abs(load[2 * j])
        friction[2 * j] = moving * (1 + servo["stiction"] * np.exp(-abs(speed) / STICTION_SPEED))
