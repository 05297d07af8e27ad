"""The time of training, and of each `wm` command from start to exit. Part of `speed.py`."""

import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import common

import numpy as np

import peers
import wm_control as wm
from timing import Row, faster, spread, take_turns, timed, within

WM = Path(sys.executable).with_name("wm")
GRU_STEPS, GRU_STEPS_TIMED = 20 * 140_000 // 256, 100  # of the CartPole article's optimiser
GRU_ERROR = 8.6e-3  # rad, at 20 steps, as published


def training():
    """Ours includes its held-out table. The arm's is the quickest kind that is as accurate."""
    for system, settings in (("pendulum", {}), ("so101", {"degree": 1})):
        log = common.log(system)
        ours, peer = partial(wm.train, log, **settings), partial(peers.train_mlp, log)
        error, its_error = ours().table.rmse(0.5), common.model(system, "mlp").table.rmse(0.5)
        remark = f"{error * 1e3:.2g} mrad at 0.5 s against {its_error * 1e3:.2g}"
        what = f"Training, {system}" + (" (--degree 1)" if settings else "")
        times = take_turns(ours, peer, rounds=5, calls=1)
        yield faster(what, *times, 5, remark, error <= its_error)

    ours = partial(wm.train, common.log("cartpole"))
    peer = partial(peers.train_gru, GRU_STEPS_TIMED)
    times, its_times = take_turns(ours, peer, rounds=3, calls=1)
    error = ours().table.rmse(0.4)
    remark = f"{error * 1e3:.2g} mrad at 0.4 s against {GRU_ERROR * 1e3:.2g}"
    what = f"Training, cartpole; peer scaled up from {GRU_STEPS_TIMED} steps"
    its_times *= GRU_STEPS / GRU_STEPS_TIMED
    yield faster(what, times, its_times, 5, remark, error <= GRU_ERROR)


def commands():
    model = common.model("so101")
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model"))

        def run(line, repeats=5):
            times = []
            for _ in range(repeats):
                shutil.rmtree(Path(folder, "new"), ignore_errors=True)
                quiet = {"cwd": folder, "check": True, "capture_output": True}
                times.append(timed(subprocess.run, [WM, *line.split()], **quiet))
            return np.array(times)

        def row(what, line, repeats=3):
            return Row(what, spread(run(line, repeats)))

        yield within("wm --help", run("--help", 20), 0.3)
        yield row("wm log --fast, two minutes", "log so101 --fast --out new")
        Path(folder, "new").rename(Path(folder, "short"))
        yield row("wm log --fast, an hour", "log so101 --fast --duration 3600 --out hour", 1)
        yield row("wm inspect, two minutes", "inspect short")
        yield row("wm inspect, an hour", "inspect hour")
        yield row("wm train, two minutes", "train short --out trained", 1)
        yield row("wm train, an hour", "train hour --out trained", 1)
        yield row("wm validate, two minutes", "validate model short")
        yield within("wm validate, an hour, to H = 50", run("validate model hour"), 5)
        hour = wm.read_log(Path(folder, "hour"))
        (times,) = take_turns(partial(wm.validate, model, hour), rounds=5, calls=1)
        yield within("wm.validate, an hour, to H = 50", times, 5)
        yield row("wm control --fast, a path of 20 s", "control model --fast")
