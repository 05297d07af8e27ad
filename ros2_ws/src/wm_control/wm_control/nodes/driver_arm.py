"""An arm behind somebody else's position controller, such as ros2_control's forward controller."""

import time
from pathlib import Path

import numpy as np
from msgspec import field
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from wm_control.arrays import Array
from wm_control.errors import Fault, InputError, unknown
from wm_control.exits import say
from wm_control.logs.options import plain_name
from wm_control.logs.records import RunInfo
from wm_control.nodes.base import WmNode
from wm_control.plants.arm import Arm, Lost
from wm_control.robots.calibration import Calibration, read_calibration
from wm_control.robots.origin import Origin
from wm_control.safety.kinematics import Chain, gravity_torques
from wm_control.settings import Settings, convert, naming, read_yaml
from wm_control.system import Number, System

FIRST_STATE, LONGEST_BLIND = 10.0, 0.5  # s
DRIVERS_ZERO = 2048  # ticks, in feetech_ros2_driver
LACKS = (
    "On another driver there is no check of heat, voltage, overload or servo resets, no torque "
    "limit, and no release: the arm ends holding where it started. The guard and the contact "
    "detector still apply."
)


class Driver(Settings, frozen=True):
    command_topic: str
    state_topic: str = "/joint_states"
    # The driver's name for each of our joints, in the order of its commands; ours by default.
    joints: dict[str, str] = field(default_factory=dict)
    # What the driver reads, in rad, at each joint's zero.
    offsets: dict[str, Number] = field(default_factory=dict)


def _offsets(system: System, driver: Driver, calibration: Calibration | None) -> Array:
    joints = list(system.observations)
    if len(driver.offsets) == len(joints):
        return np.array([driver.offsets[name] for name in joints])
    if calibration and system.robot == "so101" and not driver.offsets:
        return -calibration.radians(np.full(len(joints), DRIVERS_ZERO))
    raise InputError(
        "A driver's zero is not ours. Give `offsets` for every joint (0 where they agree), or "
        "pass the arm's --calibration."
    )


class DriverArm(Arm):
    can_release = False

    def __init__(self, node: WmNode, system: System, file: str, calibration_file: str) -> None:
        driver, ours = convert(read_yaml(Path(file)), Driver, file), list(system.observations)
        calibration = read_calibration(calibration_file) if calibration_file else None
        names = driver.joints or dict(zip(ours, ours, strict=True))
        with naming(file):
            for name in {*names, *driver.offsets} - set(ours):
                raise unknown("joint", name, ours)
            if len(names) != len(ours):
                raise InputError(f"`joints` must name all of {', '.join(ours)}.")
            self._offsets = _offsets(system, driver, calibration)
        self._topic, self._period = driver.state_topic, system.period
        self._names = [plain_name(names[name]) for name in ours]
        self._order = [ours.index(name) for name in names]
        self._angles, self._heard, self._fresh = np.zeros(0), 0.0, False
        self._publisher = node.create_publisher(Float64MultiArray, driver.command_topic, 1)
        node.create_subscription(JointState, self._topic, self._on_state, qos_profile_sensor_data)
        deadline = time.monotonic() + FIRST_STATE
        while not (self._heard and self._publisher.get_subscription_count()):
            if time.monotonic() > deadline:
                no_state = f"No state of {', '.join(names.values())} came on {self._topic}"
                problem = f"Nothing listens on {driver.command_topic}" if self._heard else no_state
                cure = "Is the driver running? On another host, add --network."
                raise Fault(f"{file}: {problem}. {cure}")
            node.spinner.spin(0.1)
        origin = Origin("driver", calibration=calibration.joints if calibration else None)
        self.info = RunInfo(system, system, origin)
        # Its goals are unknown. Sending its angles as goals would let it sag a second time.
        sag = gravity_torques(Chain.of(system), self._angles, 0.0) / system.response.stiffness
        self.held = self._angles - sag
        say(LACKS)

    def _on_state(self, message: JointState) -> None:
        given = dict(zip(map(plain_name, message.name), message.position, strict=False))
        angles = np.array([given.get(name, np.nan) for name in self._names])
        if np.isfinite(angles).all():
            self._angles, self._heard = angles - self._offsets, time.monotonic()

    def read(self, stamp: int) -> Array | None:
        age = time.monotonic() - self._heard
        if age > LONGEST_BLIND and self._fresh:
            raise Lost(f"No state has come on {self._topic} for {age:.1f} s. Check the driver.")
        self._fresh |= age <= self._period
        return self._angles if age <= 1.25 * self._period else None

    def engage(self, goals: Array) -> None:
        self.write(goals)

    def write(self, goals: Array) -> None:
        theirs = (goals + self._offsets)[self._order]
        self._publisher.publish(Float64MultiArray(data=theirs.tolist()))

    def release(self) -> None:
        """That is the other driver's to do."""
