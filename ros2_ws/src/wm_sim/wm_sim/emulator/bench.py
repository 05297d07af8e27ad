"""The emulated arm on its bench: twin, servos, supply and wire, and a record of what befell it."""

import numpy as np

from wm_sim.emulator.sts3215 import Firmware, Sts3215
from wm_sim.emulator.wire import Wire
from wm_sim.so101 import JOINTS, Build, So101

STEP = 0.004  # s between updates of the servos' readings
# A made-up arm as LeRobot would calibrate it: offset, and the ends of the sweep.
CALIBRATION = (
    (-412, 790, 3290),
    (-100, 860, 3232),
    (1210, 935, 3155),
    (377, 900, 3192),
    (1650, 125, 3969),
    (-903, 2010, 3490),
)
GRIPPER_CLOSED = 114  # ticks below the gripper's zero
LEROBOT = {"p": 16, "most_acceleration": 254}
LEROBOT_GRIPPER = {"most_duty": 500, "overload_duty": 25}


class Bench:
    def __init__(self, build: Build, seed: int = 0) -> None:
        self.twin, self.firmware = So101(build), Firmware()
        self.supply, self.supply_resistance = build.supply, 0.05  # V, Ω
        self.servos = []
        for j, (offset, low, high) in enumerate(CALIBRATION):
            gripper = j == len(JOINTS) - 1
            saved = {"id": j + 1, "offset": offset, "lowest": low, "highest": high}
            saved |= {"most_volts": 140 if build.supply > 9 else 80} | LEROBOT
            saved |= LEROBOT_GRIPPER if gripper else {}
            zero = low + GRIPPER_CLOSED if gripper else (low + high) // 2
            self.servos.append(Sts3215(self.twin.servos[j], self.firmware, zero, saved))
        self.wire = Wire(self.servos, np.random.default_rng(seed))
        self.wire.impairments.latency += build.latency
        self.plugged_in = True
        self.time = self._fastest = self._farthest_goal = self._fall = 0.0
        self._held_at: float | None = None  # the tip's height when all servos last had torque
        self._sense(STEP)

    def calibration(self) -> dict:
        """In LeRobot's format."""
        return {
            joint: {
                "id": j + 1,
                "drive_mode": 0,
                "homing_offset": servo["offset"],
                "range_min": servo["lowest"],
                "range_max": servo["highest"],
            }
            for j, (joint, servo) in enumerate(zip(JOINTS, self.servos, strict=True))
        }

    def advance_to(self, time: float) -> None:
        while time - self.time >= (least := self.twin.model.opt.timestep):
            seconds = min((time - self.time) // least * least, STEP)
            self.twin.advance(seconds)
            self.time += seconds
            self._sense(seconds)

    def report(self) -> dict:
        """The truth, and the worst that has happened so far."""
        twin = self.twin
        return {
            "time": self.time,
            "angles": twin.angles.tolist(),
            "tip": twin.tip.tolist(),
            "speed": float(np.abs(twin.speeds).max()),
            "torque": [servo["torque"] for servo in self.servos],
            "duty": twin.servos["duty"].tolist(),
            "contacts": sorted(twin.contacts),
            "fastest": self._fastest,  # rad/s
            "farthest_goal": self._farthest_goal,  # rad from its joint
            "fall": self._fall,  # m that the tip has dropped while a servo was limp
            "goals_written": self.wire.goals_written,
            "settings": [
                (s.memory[5:40] + s.memory[41:42] + s.memory[44:56] + s.memory[80:87]).hex()
                for s in self.servos
            ],
            "eeprom": [servo.eeprom.hex() for servo in self.servos],
        }

    def _sense(self, seconds: float) -> None:
        twin, loops = self.twin, self.twin.servos
        amperes = sum(servo.amperes for servo in self.servos)
        sagged = max(self.supply - self.supply_resistance * amperes, 0)
        loops["volts"] += 0.5 * (sagged - loops["volts"])
        angles, height = twin.observe(), float(twin.tip[2])
        for servo, angle in zip(self.servos, angles.tolist(), strict=True):
            servo.sense(angle, seconds)
        self._fastest = max(self._fastest, float(np.abs(twin.speeds).max()))
        distances = np.abs(loops["goal"] - angles) * loops["enabled"]
        self._farthest_goal = max(self._farthest_goal, float(distances.max()))
        if loops["enabled"].all():
            self._held_at = height
        elif self._held_at is not None:
            self._fall = max(self._fall, self._held_at - height)
