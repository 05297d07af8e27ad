"""An arm as the plant's cycle sees it, and the twin in that form."""

from abc import ABC, abstractmethod

from wm_control.arrays import Array
from wm_control.errors import Fault
from wm_control.logs.records import RunInfo
from wm_control.robots import so101
from wm_control.robots.origin import Origin
from wm_control.system import System
from wm_sim.so101 import So101


class ArmFault(Fault):
    """The arm must stop. It can still be parked, unless a subclass says otherwise."""


class Blocked(ArmFault):
    """Moving on could do harm: stop pushing, and hold."""


class Lost(ArmFault):
    """The arm no longer answers."""


class Arm(ABC):
    info: RunInfo
    held: Array | None = None  # the goals that it was holding when found, or None if it was limp
    can_release = True

    @abstractmethod
    def read(self, stamp: int) -> Array | None:
        """The angles now, or None if they could not be read. May raise an ArmFault."""

    @abstractmethod
    def engage(self, goals: Array) -> None:
        """Torque on, at these goals."""

    @abstractmethod
    def write(self, goals: Array) -> None: ...

    @abstractmethod
    def release(self) -> None:
        """Torque off, or raise an ArmFault."""

    def close(self) -> None:  # noqa: B027
        """Let go of the connection. An arm that is powered goes on holding."""


def with_supply(system: System, volts: float) -> System:
    return system.replace(response={"stiffness": so101.stiffness(volts, system.servo.p)})


class TwinArm(Arm):
    def __init__(self, system: System, twin: So101) -> None:
        self.twin, servo, volts = twin, system.servo, twin.build.supply
        self.info = RunInfo(system, with_supply(system, volts), Origin("twin", servo, volts))
        twin.servos["p"], twin.servos["d"] = servo.p, servo.d
        twin.servos["speed"], twin.servos["acceleration"] = servo.speed, servo.ramp_acceleration
        twin.servos["duty_limit"] = so101.duty_limits(system, volts)
        self._stamp: int | None = None

    def read(self, stamp: int) -> Array:
        self.twin.advance((stamp - (self._stamp or stamp)) / 1e9)
        self._stamp = stamp
        return self.twin.observe()

    def engage(self, goals: Array) -> None:
        self.twin.send(goals)

    def write(self, goals: Array) -> None:
        self.twin.send(goals)

    def release(self) -> None:
        self.twin.release()
