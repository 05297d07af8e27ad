"""Paths from files: a CSV of joint angles or tip positions, or an episode of a LeRobot dataset."""

import pathlib

import numpy as np

from wm_control.arrays import Array
from wm_control.control.goals.paths import Path, tip_path
from wm_control.errors import InputError
from wm_control.logs import lerobot
from wm_control.logs.options import LogOptions
from wm_control.logs.spreadsheet import read_columns
from wm_control.safety.clearance import Scene, path_margins
from wm_control.settings import naming
from wm_control.system import System

LONGEST = 3600.0  # s


def read_path(file: pathlib.Path, system: System, episode: int, options: LogOptions) -> Path:
    with naming(file):
        if not system.is_arm:
            raise InputError(f"Only an arm can follow a path, and {system.name} is none.")
        if lerobot.matches(file):
            return _replay(file, system, episode, options)
        joints = list(system.observations)
        columns, names = read_columns(file, ["time", "x", "y", "z", *joints])
        for name, column in columns.items():
            for row in np.flatnonzero(~np.isfinite(column))[:1]:
                raise InputError(f"Row {row + 1} has no number for {name}. Fill every cell.")
        arm = [name for name, gripper in zip(joints, system.grippers, strict=True) if not gripper]
        grippers = [name for name in joints if name not in arm]
        if all(name in columns for name in arm):
            still = np.zeros_like(columns["time"])
            poses = _sampled(system, columns["time"], [columns.get(n, still) for n in joints])
            sets_gripper = all(name in columns for name in grippers)
            if not sets_gripper:
                poses[:, system.grippers] = system.bounds[0, system.grippers]
            return Path(system, poses, sets_gripper=sets_gripper)
        if all(name in columns for name in "xyz"):
            given = [columns[name] for name in [*"xyz", *grippers] if name in columns]
            values = _sampled(system, columns["time"], given)
            return tip_path(system, values[:, :3], values[:, 3] if len(given) > 3 else None)
        raise InputError(
            f"A path needs the columns {', '.join(arm)}, or x, y, z. It has {', '.join(names)}."
        )


def _sampled(system: System, time: Array, columns: list[Array]) -> Array:
    """Once a period, on straight lines between the rows."""
    for row in np.flatnonzero(np.diff(time) <= 0)[:1]:
        raise InputError(f"Its `time` does not increase at row {row + 2}.")
    if np.ptp(time) > LONGEST:
        raise InputError(
            f"It lasts {np.ptp(time):.0f} s, and the limit is an hour. Is `time` in s?"
        )
    grid = time[0] + system.period * np.arange(np.ceil(np.ptp(time) / system.period - 1e-6) + 1)
    return np.column_stack([np.interp(grid, time, column) for column in columns])


def _replay(folder: pathlib.Path, system: System, number: int, options: LogOptions) -> Path:
    """What the arm did, not what it was told, less the rest pose at either end."""
    episodes = lerobot.numbered_episodes(folder, system, options)
    if number not in episodes:
        raise InputError(f"It has no episode {number}, only {min(episodes)} to {max(episodes)}.")
    poses = _sampled(system, episodes[number].time, list(episodes[number].observations.T))
    poses[:, system.grippers] = poses.clip(*system.bounds)[:, system.grippers]
    inside = (poses == poses.clip(*system.bounds)).all(axis=1)
    allowed = np.flatnonzero(inside & (path_margins(Scene.of(system), poses).min(axis=1) >= 0))
    return Path(system, poses[allowed[0] : allowed[-1] + 1] if len(allowed) else poses)
