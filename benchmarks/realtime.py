"""The twin, the logger and MPC over ROS, following a path. Part of `speed.py`."""

import json
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import common

import numpy as np

import wm_control as wm
from processes import node, start
from timing import Row
from wm_control.logs.bag_messages import read_messages

SETTLE = 15  # s before memory is first read


class Soak(NamedTuple):
    summary: dict  # MPC's
    counts: dict  # the plant's
    lost: int  # samples
    ready: float  # s from starting `wm` to torque on
    megabytes: list  # that MPC held, every 5 s


def nodes(minutes):
    _soak(50, 0.3)  # This fills the cache of compiled code.
    usual, quick = _soak(50, max(minutes / 10, 0.5)), _soak(100, minutes)
    plan = usual.summary["plan_ms"]
    ours = f"{plan['p50']:.3g} ({plan['p99']:.3g}) ms"
    yield Row("An arm's decision, in the node", ours, "", "", "p99 ≤ 1.5 ms", plan["p99"] <= 1.5)
    for rate, soak in (("50 Hz", usual), (f"100 Hz, {minutes:g} min", quick)):
        counts = soak.counts
        median, high = counts["round_trip_p50_us"] / 1e3, counts["round_trip_p99_us"] / 1e3
        what, ours = f"State published to plan received, {rate}", f"{median:.3g} ({high:.3g}) ms"
        yield Row(what, ours, target="p99 ≤ 3 ms", met=high <= 3)
        missed, periods = counts["missed_deadlines"], counts["periods"]
        ours = f"{missed} of {periods:,}"
        result = f"{counts['skipped_periods']} periods skipped, {soak.lost} samples lost"
        met = missed <= periods / 1000
        yield Row(f"Deadlines missed, {rate}", ours, "", result, "≤ 0.1 %", met)
    ready = max(usual.ready, quick.ready)
    yield Row("wm control started to torque on", f"{ready:.2g} s", target="≤ 3 s", met=ready <= 3)
    first, last, most = quick.megabytes[0], quick.megabytes[-1], max(quick.megabytes)
    result = f"{first:.1f} at first, {last:.1f} after {minutes:g} min"
    met = most <= 300 and last - first < 2
    yield Row("MPC's memory, at most", f"{most:.0f} MB", "", result, "≤ 300 MB, flat", met)


def _soak(hertz, minutes):
    def train():
        return wm.train(common.collect_changed("so101", f"period: {1 / hertz}", duration=120))

    with tempfile.TemporaryDirectory() as scratch:
        model, path, log = (Path(scratch, name) for name in ("model", "path.csv", "log"))
        common.kept(f"so101_{hertz}_hz", train).save(model)
        _write_path(path, minutes)
        started = time.time()
        run = start("control", model, "--follow", path, "--out", log, "--json")
        mpc, megabytes = node(run, "mpc"), []
        time.sleep(SETTLE)
        while time.time() < started + minutes * 60:
            megabytes.append(mpc.memory_info().rss / 1e6)
            time.sleep(5)
        summary, messages = json.loads(run.communicate()[0]), list(read_messages(log))

    events = [json.loads(m.content.data) for m in messages if m.topic == "/events"]
    stamps, counts = {event["event"]: event["stamp"] for event in events}, events[-1]["counts"]
    topics = [m.topic for m in messages if stamps["start"] <= m.received <= stamps["timeout"]]
    lost = counts["periods"] - min(map(topics.count, ("/joint_states", "/joint_commands")))
    return Soak(summary, counts, lost, stamps["engage"] / 1e9 - started, megabytes)


def _write_path(file, minutes):
    system, times = wm.load_system("so101"), np.arange(0, minutes * 60, 0.02)[:, None]
    poses = system.ready[:5] + 0.2 * np.sin(times * [2.1, 1.3, 1.7, 2.9, 3.3])
    header = ",".join(["time", *system.observations][:6])
    np.savetxt(file, np.hstack([times, poses]), "%.5f", ",", header=header, comments="")
