"""How long logs take to load, and in how much memory: `python benchmarks/loading.py`."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import common

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from wm_control.logs.bag_writer import BagWriter
from wm_control.logs.records import Event, RunInfo, Sample
from wm_control.robots.origin import Origin

READ = """
import sys, time, wm_control as wm
read, started = wm.read_log, time.perf_counter()
frames = sum(map(len, read(sys.argv[1], "so101", units="radians")))
peak = next(line for line in open("/proc/self/status") if "VmHWM" in line)
print(frames, time.perf_counter() - started, int(peak.split()[1]) / 1e3)
"""


def write_csv(path, system, states, goals):
    columns = [np.arange(len(states)) / 50, *states.T.round(5), *goals.T.round(5)]
    pyarrow.csv.write_csv(pa.table(columns, ["time", *system.observations, *system.actions]), path)


def write_parquet(path, system, states, goals):
    for folder in ("meta", "data"):
        (path / folder).mkdir(parents=True)
    columns = {"observation.state": states, "action": goals}
    features = {key: {"names": list(system.observations)} for key in columns}
    (path / "meta/info.json").write_text(json.dumps({"fps": 50, "features": features}))
    table = {
        key: pa.FixedSizeListArray.from_arrays(v.astype("f4").ravel(), 6)
        for key, v in columns.items()
    }
    episodes, frames = np.divmod(np.arange(len(states)), 1000)
    table |= {"episode_index": episodes, "frame_index": frames}
    pyarrow.parquet.write_table(pa.table(table), path / "data/file.parquet")


def write_bag(path, system, states, goals):
    writer = BagWriter(path, RunInfo(system, system, Origin("twin")))
    writer.write(Event(10**18, "start"))
    for index, (state, goal) in enumerate(zip(states, goals, strict=True)):
        writer.write(Sample(10**18 + index * 20_000_000, state, goal))
    writer.close()


if __name__ == "__main__":
    (motion,), rows = common.log("so101"), []
    for name, write in (("log.csv", write_csv), ("Parquet", write_parquet), ("bag", write_bag)):
        for hours in (1, 10):
            with tempfile.TemporaryDirectory() as folder:
                states = np.tile(motion.observations, (30 * hours, 1))
                goals = np.tile(motion.actions, (30 * hours, 1))
                write(Path(folder, name), motion.system, states, goals)
                output = subprocess.check_output([sys.executable, "-c", READ, Path(folder, name)])
            frames, seconds, megabytes = map(float, output.split())
            assert frames == hours * 180_000
            rows.append([name, hours, f"{seconds:.1f}", f"{megabytes:.0f}"])
    common.show("Loading logs at 50 Hz", ["", "hours", "s", "peak MB"], rows)
