"""LeRobot's calibration of an SO-101: its file, and the angles that it defines."""

import json
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np

from wm_control.arrays import Array
from wm_control.errors import InputError
from wm_control.settings import convert, naming, read_small
from wm_control.system import TICK

JOINTS = ("shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper")
ROLL, GRIPPER = 4, 5
GRIPPER_CLOSED = -0.1745  # rad, at `range_min`
# Degrees. Real sweeps, widened: anything else was not swept from stop to stop, or crossed the seam.
PLAUSIBLE_SWEEPS = ((150, 280), (170, 240), (170, 220), (150, 240), (180, 360), (70, 160))
RECALIBRATE = "Run lerobot-calibrate on the follower arm."


class Joint(msgspec.Struct, frozen=True):
    id: int
    drive_mode: int
    homing_offset: int  # Lives in the servo, whose readings already include it.
    range_min: int
    range_max: int


@dataclass(frozen=True)
class Calibration:
    joints: dict[str, Joint]  # in the order of JOINTS

    @cached_property
    def ranges(self) -> Array:
        """The ends of each joint's sweep, (2, 6) ticks."""
        return np.array([(j.range_min, j.range_max) for j in self.joints.values()]).T

    @cached_property
    def zeros(self) -> Array:
        zeros = self.ranges.mean(axis=0)
        zeros[GRIPPER] = self.ranges[0, GRIPPER] - GRIPPER_CLOSED / TICK
        return zeros

    @property
    def roll_is_swept(self) -> bool:
        return tuple(self.ranges[:, ROLL]) != (0, 4095)

    def radians(self, ticks: Array) -> Array:
        return (ticks - self.zeros) * TICK

    def ticks(self, radians: Array) -> Array:
        return np.rint(radians / TICK + self.zeros).astype(int)


def read_calibration(path: Path | str) -> Calibration:
    path = Path(path)
    content = read_small(path)
    with naming(path):
        try:
            data = dict(json.loads(content, object_pairs_hook=_lower_case))
        except (ValueError, TypeError, RecursionError) as error:
            raise InputError(f"It is not LeRobot's JSON ({error}). {RECALIBRATE}") from error
        if "calib_mode" in data:
            raise InputError(f"This is LeRobot's format from before June 2025. {RECALIBRATE}")
        if missing := [name for name in JOINTS if name not in data]:
            raise InputError(f"No entry for {', '.join(missing)}. {RECALIBRATE}")
        joints = convert({name: data[name] for name in JOINTS}, dict[str, Joint], path)
        for index, (name, joint) in enumerate(joints.items()):
            low, high = joint.range_min, joint.range_max
            sweep, (least, most) = np.degrees((high - low) * TICK), PLAUSIBLE_SWEEPS[index]
            if joint.id != index + 1 or joint.drive_mode:
                problem = f"has id {joint.id} and drive_mode {joint.drive_mode}"
                raise InputError(f"{name} {problem}, not {index + 1} and 0. {RECALIBRATE}")
            if not (0 <= low < high <= 4095 and abs(joint.homing_offset) <= 2047):
                problem = f"has the range {low} to {high} and the offset {joint.homing_offset}"
                raise InputError(f"{name} {problem}, beyond 0 to 4095 or ±2047. {RECALIBRATE}")
            if not least <= sweep <= most:
                problem = f"was swept over {sweep:.0f}°, not {least}° to {most}°"
                raise InputError(f"{name} {problem}. {RECALIBRATE} Move it from stop to stop.")
    return Calibration(joints)


def _lower_case(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(entries := {key.lower(): value for key, value in pairs}) < len(pairs):
        raise ValueError("a key is repeated")
    return entries


def lerobot_folder() -> Path:
    """Where LeRobot keeps calibrations: followers under robots/, leaders under teleoperators/."""
    hub = os.environ.get("HF_HOME", "~/.cache/huggingface")
    home = os.environ.get("HF_LEROBOT_HOME", f"{hub}/lerobot")
    return Path(os.environ.get("HF_LEROBOT_CALIBRATION", f"{home}/calibration")).expanduser()
