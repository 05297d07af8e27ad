"""LeRobot datasets, v2.0 to v3.0, from their Parquet files alone."""

import json
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from wm_control.arrays import Array
from wm_control.errors import InputError
from wm_control.logs.episode import Episode, check_size
from wm_control.logs.options import UNITS, LogOptions, find_joints, in_radians
from wm_control.robots.so101 import from_old_degrees
from wm_control.settings import read_small
from wm_control.system import System

STATE, ACTION = "observation.state", "action"


def matches(path: Path) -> bool:
    return (path / "meta" / "info.json").is_file()


def read(path: Path, system: System, options: LogOptions) -> list[Episode]:
    return list(numbered_episodes(path, system, options).values())


def numbered_episodes(path: Path, system: System, options: LogOptions) -> dict[int, Episode]:
    try:
        info = json.loads(read_small(path / "meta" / "info.json"))
        fps, features = float(info["fps"]), info["features"]
        if ACTION not in features:
            raise InputError("It holds no commands: there is no `action` feature.")
        names = {key: _names(features[key]["names"]) for key in (STATE, ACTION)}
        states, actions, episodes, frames = _columns(sorted(path.glob("data/**/*.parquet")))
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, pa.ArrowException) as error:
        problem = f"{type(error).__name__}: {str(error)[:160]}"
        raise InputError(f"This LeRobot dataset is damaged ({problem}). Fetch it again.") from error
    if (states == states[0]).all():  # No choice of names or units would mend this.
        raise InputError("Nothing moves: every frame has the same state. Record it again.")

    joints = list(system.observations)
    states = states[:, find_joints(joints, names[STATE], options.arm)].astype(float)
    actions = actions[:, find_joints(joints, names[ACTION], options.arm)].astype(float)
    old = system.robot == "so101" and names[STATE][0].startswith("main_")
    units = options.units or ("degrees" if old else _proven_units(states[:, ~system.grippers]))
    if old and units == "degrees":
        states, actions = from_old_degrees(states), from_old_degrees(actions)
    log = Episode(system, frames / fps, states, actions)
    log = in_radians(log, replace(options, units=units), lerobot=True)
    cuts = [0, *(np.flatnonzero(np.diff(episodes)) + 1), len(log)]
    return {int(episodes[a]): log[a:b] for a, b in pairwise(cuts)}


def _names(names: list | dict) -> list[str]:
    return list(next(iter(names.values())) if isinstance(names, dict) else names)


def _columns(files: list[Path]) -> list[Array]:
    if not files:
        raise InputError("It has no Parquet files under data/. Fetch the dataset again.")
    check_size(sum(pyarrow.parquet.read_metadata(file).num_rows for file in files))
    keys = [STATE, ACTION, "episode_index", "frame_index"]
    table = pa.concat_tables(pyarrow.parquet.ParquetFile(file).read(keys) for file in files)
    vectors = [table[key].combine_chunks().flatten().to_numpy(False) for key in keys[:2]]
    return [v.reshape(len(table), -1) for v in vectors] + [table[k].to_numpy() for k in keys[2:]]


def _proven_units(angles: Array) -> str:
    """Normalized values are clamped to ±100, and no joint turns a full circle."""
    largest = np.nanmax(np.abs(angles))
    if 100.001 < largest < 360:
        return "degrees"
    if largest >= 360 and (angles == np.rint(angles)).all():
        return "ticks"
    raise InputError(
        f"A dataset does not record its units, and values up to {largest:.1f} do not prove them. "
        f"Pass --units {'|'.join(UNITS)}; LeRobot's default was normalized until v0.4.3."
    )
