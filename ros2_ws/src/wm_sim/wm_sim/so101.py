"""The SO-101 arm on a table, driven by six STS3215."""

from collections import deque
from dataclasses import dataclass

import mujoco
import numpy as np

from wm_sim import servo
from wm_sim.servo import TICK
from wm_sim.twin import ASSETS, Array, Twin

JOINTS = ("shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper")
REST = (0.0, -1.81, 1.68, 1.25, 0.0, 0.0)
MOTOR, PLAY = slice(0, 12, 2), slice(1, 12, 2)


@dataclass(frozen=True)
class Build:
    """What differs from one arm to the next."""

    supply: float = 7.4  # V; above 9 the arm has the 12 V motors
    strength: float = 1.0  # times the motor's torque
    payload: float = 0.04  # kg between the fingers
    friction: float = 1.0  # times the motor's Coulomb friction
    stiction: float = 0.2  # extra friction at rest, as a share of that in motion
    load_friction: float = 0.0  # extra friction, as a share of the motor's torque
    weight_friction: float = 0.0  # and as a share of the torque that the joint carries
    damping: float = 1.0  # times the motor's viscous friction
    armature: float = 1.0  # times the motor's inertia
    backlash: float = 0.0157  # rad, from end to end
    dead_zone: float = 1.0  # ticks
    cable: float = 0.0  # N·m/rad with which the cables pull each joint to zero
    latency: float = 0.0  # s from a goal being sent to the servo acting on it
    zeros: tuple[float, ...] = (0.0,) * 6  # rad that each encoder reads above the true angle
    start: tuple[float, ...] = REST


class So101(Twin):
    """Starts limp, with LeRobot's servo settings. `servos` holds what the registers control."""

    def __init__(self, build: Build | None = None) -> None:
        super().__init__(mujoco.MjModel.from_xml_path(str(ASSETS / "so101.xml")))
        self.build = build = build or Build()
        motor = servo.MOTOR_12V if build.supply > 9 else servo.MOTOR_7V4
        self.model.dof_armature[MOTOR] = motor.armature * build.armature
        self.model.dof_damping[MOTOR] = motor.viscous * build.damping
        self.model.jnt_stiffness[MOTOR] = build.cable
        self.model.jnt_range[PLAY] = np.array([-0.5, 0.5]) * max(build.backlash, 1e-4)
        self.servos = np.zeros(len(JOINTS), servo.SERVO)
        for field, value in {
            "p": 16,
            "d": 32,
            "acceleration": 254 * servo.ACCELERATION_UNIT,
            "speed": 3400 * TICK,
            "duty_limit": 1.0,
            "startup_duty": 0.016,
            "dead_zone": build.dead_zone,
            "volts": build.supply,
            "strength": build.strength,
            "zero": build.zeros,
            "torque_constant": motor.torque_constant,
            "resistance": motor.resistance,
            "stall_per_volt": motor.stall_per_volt,
            "coulomb": motor.coulomb * build.friction,
            "stiction": build.stiction,
            "load_friction": build.load_friction,
            "weight_friction": build.weight_friction,
        }.items():
            self.servos[field] = value
        self.carry(build.payload)
        self._in_flight: deque[tuple[float, Array]] = deque()  # (arrival time, goals)
        self._until = 0.0
        self.reset(np.random.default_rng(0))

    def reset(self, rng: np.random.Generator, *, exploring: bool = False) -> None:
        self._restart_clock()
        self.servos["enabled"] = False
        self.data.qpos[MOTOR] = self.build.start
        for _ in range(100):  # Ease out of any overlap with the table, without being thrown.
            self.advance(self.model.opt.timestep)
            self.data.qvel[:] = 0
        self.advance(2.0)

    def place(self, angles: Array, speeds: Array, goals: Array) -> None:
        """Put the arm in mid-motion, with torque on."""
        self._restart_clock()
        self.data.qpos[MOTOR], self.data.qvel[MOTOR] = angles, speeds
        servos = self.servos
        servos["enabled"], servos["goal"] = True, goals
        servos["ramp"], servos["ramp_speed"] = goals, speeds
        servos["errors"] = ((goals - angles) / TICK)[:, None]

    def _restart_clock(self) -> None:
        mujoco.mj_resetData(self.model, self.data)
        self._in_flight.clear()
        self._until = 0.0

    def observe(self) -> Array:
        return np.rint((self.angles + self.servos["zero"]) / TICK) * TICK

    def step(self, action: Array, seconds: float) -> None:
        self.send(action)
        self.advance(seconds)

    def send(self, goals: Array) -> None:
        """Write goals in rad. As on the real servo, this turns torque on."""
        self._in_flight.append((self._until + self.build.latency, np.rint(goals / TICK) * TICK))

    def release(self) -> None:
        self._in_flight.clear()
        self.servos["enabled"] = False

    def advance(self, seconds: float) -> None:
        model, data, dt = self.model, self.data, self.model.opt.timestep
        arrays = data.qpos, data.qvel, data.qfrc_bias, data.qfrc_applied, model.dof_frictionloss
        self._until += seconds
        while (now := data.time + dt / 2) < self._until:
            while self._in_flight and self._in_flight[0][0] < now:
                self.servos["goal"], self.servos["enabled"] = self._in_flight.popleft()[1], True
            servo.drive(self.servos, *arrays, dt)
            mujoco.mj_step(model, data)

    def carry(self, kilograms: float) -> None:
        """Set the mass between the fingers."""
        self.model.body("payload").mass = max(kilograms, 1e-9)
        mujoco.mj_setConst(self.model, mujoco.MjData(self.model))

    def place_obstacle(self, centre: Array) -> None:
        """Put a rigid 10 cm cube here."""
        self.data.mocap_pos[0] = centre

    def block_gripper(self, angle: float) -> None:
        """Put something rigid between the jaws, so that they close to `angle` and no further."""
        self.model.joint("gripper").range[0] = angle

    @property
    def angles(self) -> Array:
        """True joint angles, (6,) rad."""
        return self.data.qpos[MOTOR] + self.data.qpos[PLAY]

    @property
    def speeds(self) -> Array:
        """The motors' speeds, (6,) rad/s."""
        return self.data.qvel[MOTOR].copy()

    @property
    def tip(self) -> Array:
        return self.data.site("tip").xpos.copy()

    @property
    def contacts(self) -> set[tuple[str, str]]:
        """The pairs of shapes that touch."""
        name = self.model.geom
        return {(name(a).name, name(b).name) for a, b in self.data.contact.geom}
