"""CSV logs: `time`, a column a channel, and optionally `episode` and `terminated`."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from wm_control.errors import InputError
from wm_control.logs.episode import Episode
from wm_control.logs.options import LogOptions, Mismatch, in_radians
from wm_control.logs.spreadsheet import read_columns
from wm_control.system import System


def matches(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".tsv") and path.is_file()


def read(path: Path, system: System, options: LogOptions) -> list[Episode]:
    channels = [*system.observations, *system.actions]
    columns, names = read_columns(path, ["time", "episode", "terminated", *channels])
    if missing := [name for name in channels if name not in columns]:
        if missing == list(system.actions):
            raise InputError(f"It holds no commands. Log them too, as {', '.join(missing)}.")
        raise Mismatch(
            f"It has no column {', '.join(missing)}, which {system.name} needs. "
            f"Its columns are {', '.join(names)[:200]}."
        )
    time = columns["time"]
    observations = np.column_stack([columns.pop(name) for name in system.observations])
    actions = np.column_stack([columns.pop(name) for name in system.actions])
    log = in_radians(Episode(system, time, observations, actions), options)

    failures = columns.get("terminated", np.zeros(len(time))) == 1
    ends = failures[:-1] | (np.abs(np.diff(columns.get("episode", np.zeros(len(time))))) > 0)
    if np.count_nonzero((np.diff(time) <= 0) & ~ends) > len(time) / 4:
        raise InputError("Its `time` does not increase from row to row. Was it sorted or rounded?")
    cuts = [0, *(np.flatnonzero(ends) + 1), len(time)]
    return [replace(log[a:b], terminated=bool(failures[b - 1])) for a, b in pairwise(cuts)]
