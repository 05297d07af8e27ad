"""A real SO-101 behind the plant's cycle."""

import numpy as np

from wm_control.arrays import Array
from wm_control.logs.records import RunInfo
from wm_control.plants.arm import Arm, Lost, with_supply
from wm_control.plants.feetech import registers as r
from wm_control.plants.feetech.bus import IDS, Bus, name
from wm_control.plants.feetech.checkup import SEAM, examine
from wm_control.plants.feetech.feedback import Feedback
from wm_control.plants.feetech.release import let_go
from wm_control.plants.feetech.settings import FoundSettings, wanted_settings
from wm_control.robots.calibration import JOINTS, ROLL, Calibration
from wm_control.robots.origin import Origin
from wm_control.safety.kinematics import Chain, gravity_torques
from wm_control.system import System

UNSWEPT_ROLL = 0.8  # rad either side of where the wrist starts, since a cable may wind up
GOAL_DOUBT = 20  # ticks


class FeetechArm(Arm):
    def __init__(
        self, system: System, port: str, calibration: str, *, recovering: bool = False
    ) -> None:
        """Checks everything that can be checked. Writes nothing."""
        self._bus = Bus(port)
        try:
            self._examine(system, calibration, recovering)
        except BaseException:
            self._bus.close()
            raise

    def _examine(self, system: System, calibration: str, recovering: bool) -> None:
        checkup = examine(self._bus, system.period, calibration, recovering=recovering)
        if checkup.findings:
            raise checkup.findings[0]
        assert checkup.calibration
        self._checkup, self._calibration = checkup, checkup.calibration
        volts = float(np.median(checkup[r.VOLTAGE])) / 10
        start = self._calibration.radians(checkup[r.POSITION])
        its_own = with_supply(_calibrated(system, self._calibration, start), volts)
        origin = Origin("arm", system.servo, volts, self._calibration.joints)
        self.info = RunInfo(system, its_own, origin)
        self._settings = wanted_settings(system, checkup, volts)
        self._found = FoundSettings(checkup)
        self._feedback = Feedback(self._bus, checkup, system.period, recovering=recovering)
        self._limits = self._calibration.ranges.clip(SEAM, 4095 - SEAM)
        if checkup[r.TORQUE].any():
            self.held = self._goals_that_keep_it_still(start)

    def read(self, stamp: int) -> Array | None:
        ticks = self._feedback.read()
        return None if ticks is None else self._calibration.radians(ticks)

    def engage(self, goals: Array) -> None:
        # The goal goes before torque, or a servo might chase the one that it had before.
        steps = [
            *self._settings.items(),
            (r.GOAL, self._ticks(goals)),
            (r.TORQUE, dict.fromkeys(IDS, 1)),
        ]
        if self._feedback.expected:  # Something is wrong, and there is no time for reading back.
            steps = steps[-2:] + steps[:-2]
        else:
            self._found.remember(self._settings)
        if self.held is not None:  # New gains and the goals that go with them must come together.
            self._put(*steps[0])
            for register, values in steps[1:]:
                self._bus.sync_write(register, values)
        for register, values in steps:
            self._put(register, values)
        self._feedback.expected = self._settings

    def write(self, goals: Array) -> None:
        self._bus.sync_write(r.GOAL, self._ticks(goals))

    def release(self) -> None:
        self._feedback.expected = None
        let_go(self._bus, self._settings[r.DUTY_LIMIT], self._found)

    def close(self) -> None:
        self._bus.close()

    def _put(self, register: r.Register, values: dict[int, int]) -> None:
        if failed := self._bus.put(register, values):
            raise Lost(
                f"{name(failed[0])} did not take the value {values[failed[0]]} in register "
                f"{register.address}. Check its cable.\nThe arm may be powered: run `wm park`."
            )

    def _ticks(self, goals: Array) -> dict[int, int]:
        ticks = self._calibration.ticks(goals).clip(*self._limits)
        return dict(zip(IDS, ticks.tolist(), strict=True))

    def _goals_that_keep_it_still(self, angles: Array) -> Array:
        """Each servo's error, which carries its load, rescaled for our gain."""
        checkup, system = self._checkup, self.info.system
        error, gain = checkup[r.GOAL] - checkup[r.POSITION], np.maximum(checkup[r.P], 1)
        # Torque that was turned on with no goal leaves a stale one, which the load gives away.
        from_load = 4 * np.abs(checkup[r.LOAD]) / gain
        lifting = -np.sign(gravity_torques(Chain.of(system), angles, 0.0))
        gripping = system.grippers & (from_load > GOAL_DOUBT)
        believable = (np.abs(error) <= from_load + GOAL_DOUBT) | gripping
        error = np.where(believable, error, lifting * from_load) * (checkup[r.TORQUE] == 1)
        goals = self._calibration.radians(checkup[r.POSITION] + error * gain / system.servo.p)
        return goals.clip(angles - system.limits.lead, angles + system.limits.lead)


def _calibrated(system: System, calibration: Calibration, start: Array) -> System:
    """The system with this arm's own travel."""
    travel = calibration.radians(calibration.ranges.clip(SEAM, 4095 - SEAM)).T.tolist()
    changes: dict = {"observations": {n: {"range": t} for n, t in zip(JOINTS, travel, strict=True)}}
    if system.poses:
        rest = np.clip(system.poses.rest, *np.transpose(travel))
        changes["poses"] = {"rest": rest.tolist(), "ready": list(system.poses.ready)}
    if not calibration.roll_is_swept:
        roll, allowed = float(start[ROLL]), system.bounds[:, ROLL].clip(-UNSWEPT_ROLL, UNSWEPT_ROLL)
        changes["actions"] = {list(system.actions)[ROLL]: {"range": (roll + allowed).tolist()}}
        for pose in changes.get("poses", {}).values():
            pose[ROLL] = roll
    return system.replace(**changes)
