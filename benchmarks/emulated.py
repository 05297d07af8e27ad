"""Through the nodes, the driver and the bus emulator: `python benchmarks/emulated.py [PART...]`."""

import dataclasses
import json
import sys
import tempfile
import time
from contextlib import chdir, contextmanager
from pathlib import Path

import common

import yaml

import tracking
import wm_control as wm
from processes import node, start


@contextmanager
def emulator(system, fault):
    """Gives the options that select it."""
    Path("system.yaml").write_text(yaml.safe_dump({"extends": "so101"} | system))
    bus = start("emulate", "--system", "system.yaml", "--fault", fault)
    try:
        yield [*bus.stdout.readline().split(), "--yes"]
    finally:
        bus.terminate()


def follow():
    """Log, train and control one of `tracking.py`'s twins, with replies lost and corrupted."""
    build = json.loads(json.dumps(dataclasses.asdict(tracking.random_build(1))))
    with emulator({"twin": build}, "noise 0.01 0.01") as arm:
        run = start("log", "so101", "--out", "log", *arm)
        plant = node(run, "plant")
        time.sleep(20)
        share = plant.cpu_percent(60)
        print(run.communicate()[0])
        wm.train(wm.read_log("log")).save("model")
        comparison = start("compare", "model", "--goal", "sines:101", "--json", *arm)
        results = json.loads(comparison.communicate()[0])
    rows = []
    for name in ("direct", "mpc"):
        its = results[name]
        error = f"{its['tracking_error'] * 1e3:.1f}"
        rows.append([name, error, its["missed_deadlines"], its["skipped_periods"]])
    common.show("Following a path", ["", "RMS error, mrad", "missed", "skipped"], rows)
    print(f"\nThe plant node, driver included, used {share:.0f} % of a core.")


def carry():
    """Explore for a minute with the gripper shut on a block of 50 g."""
    shut = {"gripper_goal": {"range": [-0.17, -0.1]}}
    loaded = {"payload": 0.05, "start": [0, -1.81, 1.68, 1.25, 0, 0.6]}
    with emulator({"actions": shut, "twin": loaded}, "grip 0.5") as arm:
        run = start("log", "system.yaml", "--out", "log", "--duration", 60, *arm)
        print(run.communicate()[0], f"Exit status {run.returncode}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("follow", "carry"):
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            {"follow": follow, "carry": carry}[part]()
