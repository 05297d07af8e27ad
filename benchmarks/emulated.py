"""The nodes in real time: `python benchmarks/realtime.py HZ MINUTES | emulator | carry`.

The first controls the twin over ROS, with a logger, and reads the plant's own counts. The second
logs, trains and controls one of `tracking.py`'s twins through the nodes, the driver and the bus
emulator, with 1 % of replies lost and 1 % corrupted.
"""

import dataclasses
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import common

import numpy as np
import psutil
import yaml

import tracking
import wm_control as wm
from wm_control.logs.bag_messages import read_messages

WM = [sys.executable, "-m", "wm_control.cli"]


def start(*words):
    return subprocess.Popen(
        [*WM, *map(str, words)], stdout=subprocess.PIPE, stdin=subprocess.PIPE, text=True
    )


def node(run, name):
    while True:
        for child in psutil.Process(run.pid).children():
            if f"wm_control.nodes.{name}" in child.cmdline():
                return child
        time.sleep(0.05)


def soak(folder, hertz, minutes):
    (system := folder / "system.yaml").write_text(f"extends: so101\nperiod: {1 / hertz}")
    name = f"so101_{hertz:g}_hz"
    common.kept(name, lambda: wm.train(common.collect(str(system), duration=120)))
    times = np.arange(0, minutes * 60, 0.02)[:, None]
    poses = tracking.SYSTEM.ready[:5] + 0.2 * np.sin(times * [2.1, 1.3, 1.7, 2.9, 3.3])
    header = ",".join(["time", *tracking.SYSTEM.observations][:6])
    np.savetxt(
        folder / "path.csv", np.hstack([times, poses]), "%.5f", ",", header=header, comments=""
    )

    run = start(
        "control",
        common.OUT / f"{name}.safetensors",
        "--follow",
        folder / "path.csv",
        "--out",
        folder / "log",
        "--json",
    )
    mpc, memory = node(run, "mpc"), []
    started = time.time()
    time.sleep(15)
    torch = any("libtorch" in mapped.path for mapped in mpc.memory_maps())
    while time.time() < started + minutes * 60:
        memory.append(mpc.memory_info().rss / 1e6)
        time.sleep(5)
    summary, messages = json.loads(run.stdout.read()), list(read_messages(folder / "log"))
    events = {
        (e := json.loads(m.content.data))["event"]: e
        for m in messages[::-1]
        if m.topic == "/events"
    }
    first, last, counts = (
        events["start"]["stamp"],
        events["timeout"]["stamp"],
        events["end"]["counts"],
    )
    logged = min(
        sum(m.topic == topic and first <= m.received <= last for m in messages)
        for topic in ("/joint_states", "/joint_commands")
    )
    missed = counts["missed_deadlines"]
    rows = {
        "Periods": counts["periods"],
        "Samples lost": counts["periods"] - logged,
        "Deadlines missed": f"{missed} ({missed / counts['periods']:.3%})",
        "Periods that the plant skipped": counts["skipped_periods"],
        "Plan time, ms": summary["plan_ms"],
        "State published to plan received, µs": {
            k: v for k, v in counts.items() if "round_trip" in k
        },
        "MPC started to arm moving, s": f"{events['engage']['stamp'] / 1e9 - started:.1f}",
        "MPC's memory after 15 s and at the end, MB": f"{memory[0]:.1f} and {memory[-1]:.1f}",
        "MPC loaded torch": torch,
        "Tracking error, mrad": f"{summary['tracking_error'] * 1e3:.1f}",
    }
    common.show(f"{minutes:g} minutes at {hertz:g} Hz over ROS", ["", ""], list(rows.items()))


def emulator(folder):
    build = json.loads(json.dumps(dataclasses.asdict(tracking.random_build(1))))
    (system := folder / "twin.yaml").write_text(yaml.safe_dump({"extends": "so101", "twin": build}))
    bus = start("emulate", "--system", system, "--fault", "noise 0.01 0.01")
    arm = [*bus.stdout.readline().split(), "--yes"]
    try:
        run = start("log", "so101", "--out", folder / "log", *arm)
        plant = node(run, "plant")
        time.sleep(20)
        share = plant.cpu_percent(60)
        print(run.communicate()[0])
        wm.train(wm.read_log(folder / "log")).save(folder / "model")
        result = json.loads(
            start("compare", folder / "model", "--goal", "sines:101", "--json", *arm).communicate()[
                0
            ]
        )
    finally:
        bus.terminate()
    rows = [
        [
            name,
            f"{result[name]['tracking_error'] * 1e3:.1f}",
            result[name]["missed_deadlines"],
            result[name]["skipped_periods"],
        ]
        for name in ("direct", "mpc")
    ]
    common.show(
        "Through the nodes, the driver and the emulator",
        ["", "RMS error, mrad", "missed", "skipped"],
        rows,
    )
    print(f"\nThe plant node, driver included, used {share:.0f} % of a core.")


def carry(folder):
    """Explores for a minute with the gripper shut on a block of 50 g."""
    (system := folder / "carry.yaml").write_text(
        "extends: so101\nactions: {gripper_goal: {range: [-0.17, -0.1]}}\n"
        "twin: {payload: 0.05, start: [0, -1.81, 1.68, 1.25, 0, 0.6]}"
    )
    bus = start("emulate", "--system", system, "--fault", "grip 0.5")
    arm = [*bus.stdout.readline().split(), "--yes"]
    run = start("log", system, "--out", folder / "log", "--duration", 60, *arm)
    print(run.communicate()[0], f"Exit status {run.returncode}")
    bus.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1] in ("emulator", "carry"):
            globals()[sys.argv[1]](Path(scratch))
        else:
            soak(Path(scratch), *map(float, sys.argv[1:]))
