"""Which of LeRobot's calibration files is this arm's. Its servos hold a copy of the numbers."""

import contextlib
from pathlib import Path

from wm_control.arrays import Array
from wm_control.errors import InputError
from wm_control.plants.feetech.bus import IDS, name
from wm_control.robots.calibration import RECALIBRATE, Calibration, lerobot_folder, read_calibration

PAST_SWEEP = 100  # ticks by which a joint may lie beyond its calibrated range


def find_calibration(held: Array, given: str) -> tuple[Path, Calibration]:
    """The `given` file, or else one that matches. `held` (6, 3) is each offset and range."""
    file = Path(given) if given else _search(held, "robots") or _search(held, "teleoperators")
    if file is None:
        raise InputError(
            f"No calibration under {lerobot_folder()} matches this arm's servos. "
            "Pass --calibration FILE, or run lerobot-calibrate."
        )
    calibration = read_calibration(file)
    mismatch = _mismatch(held, calibration)
    its_own = _search(held, "teleoperators") if mismatch else file
    if its_own and _is_a_leaders(its_own):
        raise InputError(
            f"{its_own}: This is a leader arm, which is geared too weakly. Use the follower."
        )
    if mismatch:
        raise InputError(f"{file}: It is not this arm's: {mismatch}. {RECALIBRATE}")
    return file, calibration


def check_within_sweep(file: Path, calibration: Calibration, positions: Array) -> None:
    for servo, ticks, low, high in zip(IDS, positions, *calibration.ranges, strict=True):
        if not low - PAST_SWEEP <= ticks <= high + PAST_SWEEP:
            problem = f"reads {ticks} ticks, outside its calibrated {low} to {high}"
            raise InputError(f"{file}: {name(servo)} {problem}. {RECALIBRATE}")


def _search(held: Array, folder: str) -> Path | None:
    for file in sorted((lerobot_folder() / folder).glob("**/*.json")):
        with contextlib.suppress(InputError):
            if not _mismatch(held, read_calibration(file)):
                return file
    return None


def _mismatch(held: Array, calibration: Calibration) -> str | None:
    for servo, joint, its in zip(IDS, calibration.joints.values(), held.tolist(), strict=True):
        if its != (filed := [joint.homing_offset, joint.range_min, joint.range_max]):
            return f"{name(servo)} holds the offset and range {its}, but the file has {filed}"
    return None


def _is_a_leaders(file: Path) -> bool:
    return "teleoperators" in file.parts or "leader" in f"{file.parent.name}/{file.name}".lower()
