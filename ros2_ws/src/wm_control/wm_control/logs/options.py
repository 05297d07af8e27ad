"""What a log may not say about itself: its units, its joints' names, its topics."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from wm_control.arrays import Array
from wm_control.errors import InputError, unknown
from wm_control.logs.episode import Episode
from wm_control.robots import so101
from wm_control.robots.calibration import read_calibration
from wm_control.robots.origin import Origin

UNITS = ("radians", "degrees", "normalized", "ticks")


class Mismatch(InputError):
    """The log is of another system."""


@dataclass(frozen=True)
class LogOptions:
    units: str | None = None
    calibration: Path | str | None = None
    arm: str | None = None  # the prefix of one arm's joints, where a log holds two
    state_topic: str | None = None
    command_topic: str | None = None

    def __post_init__(self) -> None:
        if self.units and self.units not in UNITS:
            raise unknown("units", self.units, UNITS)


def plain_name(name: str) -> str:
    """`Shoulder Pan`, `shoulder_pan.pos` and `shoulder_pan_joint` are all `shoulder_pan`."""
    return re.sub(r"(\.pos|_joint)$", "", re.sub(r"[\s/-]+", "_", name.strip().lower()))


def find_joints(wanted: Sequence[str], names: Sequence[str], arm: str | None = None) -> list[int]:
    """Where each wanted joint is among `names`, in which they may all have one prefix."""
    plain, wanted = [plain_name(name) for name in names], [plain_name(name) for name in wanted]
    prefixes = [name.removesuffix(wanted[0]) for name in plain if name.endswith(wanted[0])]
    arms = [prefix for prefix in prefixes if all(prefix + name in plain for name in wanted)]
    if not arms:
        missing = [name for name in wanted if not any(p.endswith(name) for p in plain)]
        raise Mismatch(
            f"It has no {', '.join(missing or wanted)}; its joints are {', '.join(names)}. "
            "For another robot, describe it in a YAML file and pass --system."
        )
    sides = [prefix.strip("_") for prefix in arms]
    if len(arms) > 1 and (arm or "").lower() not in sides:
        raise InputError(f"It holds {len(arms)} arms. Pick one with --arm {'|'.join(sides)}.")
    prefix = arms[sides.index(arm.lower())] if arm and len(arms) > 1 else arms[0]
    return [plain.index(prefix + name) for name in wanted]


def in_radians(log: Episode, options: LogOptions, *, lerobot: bool = False) -> Episode:
    """The log converted from `options.units`. Channels that are not angles stay as they are."""
    system, units = log.system, options.units or "radians"
    calibration = read_calibration(options.calibration) if options.calibration else None
    if units in ("ticks", "normalized") and system.robot != "so101":
        raise InputError(f"--units {units} is for the SO-101; {system.name} needs another.")

    def convert(values: Array, channels: dict) -> Array:
        if units == "radians":
            return values
        if units == "ticks":
            if calibration is None:
                raise InputError("Ticks need the arm's zeros. Pass its --calibration file.")
            return calibration.radians(values)
        if system.robot == "so101" and (lerobot or units == "normalized"):
            return so101.from_lerobot(values, units, system, calibration)
        angles = [channel.unit.startswith("rad") for channel in channels.values()]
        return np.where(angles, np.radians(values), values)

    origin = Origin(
        calibration=calibration.joints if calibration else None,
        nominal_ranges=units == "normalized" and calibration is None,
    )
    observations = convert(log.observations, system.observations)
    actions = convert(log.actions, system.actions)
    return replace(log, observations=observations, actions=actions, origin=origin)
