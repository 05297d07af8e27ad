"""`read_log`, for every format."""

import warnings
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from wm_control.errors import InputError
from wm_control.logs.episode import Episode
from wm_control.logs.options import LogOptions, Mismatch
from wm_control.settings import naming
from wm_control.system import SHIPPED, System, load_system

# Each module has `matches(path)` and `read(path, system, options)`, and may have
# `described_system(path)`.
FORMATS = [
    "wm_control.logs.csv_log",
    "wm_control.logs.lerobot",
    "wm_control.logs.bag",
]


def read_log(
    path: Path | str, system: System | Path | str | None = None, **options: Any
) -> list[Episode]:
    """The episodes of a CSV file, a rosbag2, a LeRobot dataset, or a folder of these.

    With no `system`, it is the one that the log was made with, or else the shipped one that it
    fits. `options` are those of LogOptions.
    """
    path, mismatches = Path(path), []
    with naming(path):
        path.stat()
        if not (logs := _logs_under(path)):
            what = "It holds no" if path.is_dir() else "It is not a"
            raise InputError(f"{what} CSV file, rosbag2 or LeRobot dataset.")
    first, reader = logs[0]
    if not system and hasattr(reader, "described_system"):
        with naming(first), warnings.catch_warnings(action="ignore"):  # They come again.
            system = reader.described_system(first)
    for candidate in [system] if system else SHIPPED:
        try:
            return _read(logs, load_system(candidate), LogOptions(**options))
        except Mismatch as error:
            mismatches.append(error)
    raise mismatches[0]


def _read(logs: list[tuple[Path, Any]], system: System, options: LogOptions) -> list[Episode]:
    episodes = []
    for log, reader in logs:
        with naming(log):
            for episode in reader.read(log, system, options):
                episodes += replace(episode, source=str(log)).without_gaps()
    return episodes


def _logs_under(path: Path) -> list[tuple[Path, Any]]:
    for reader in map(import_module, FORMATS):
        if reader.matches(path):
            return [(path, reader)]
    children = sorted(path.iterdir()) if path.is_dir() else []
    return [log for child in children if child.name[0] not in ".~" for log in _logs_under(child)]
