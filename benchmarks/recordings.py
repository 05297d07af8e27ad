"""Models on recordings of real arms: `python benchmarks/recordings.py FOLDER [models] [contact]`.

FOLDER holds `sage/train` and `sage/test` (isaac-sim2real/sage, as CSV logs) and
`lerobot-v3-two-arms` (Ghosty2003/Techin517).
"""

import sys
import time
from pathlib import Path

import common

import numpy as np

import wm_control as wm
from wm_control.logs.windows import Windows
from wm_control.models.simulator import ArmSimulator
from wm_control.models.table import AT_GOAL, LINEAR, STILL
from wm_control.plants.arm import with_supply
from wm_control.safety.contact import ContactDetector
from wm_control.safety.kinematics import Chain, tips
from wm_control.training.twin import fit_twin
from wm_sim.so101 import Build

SECONDS = (0.02, 0.1, 0.5, 1.0)
# In the training recordings the tip never gets lower than this without being held up: their table.
TABLE = -0.025  # m


def compare(name, title, training, test):
    started = time.perf_counter()
    model = wm.train(training)
    seconds = time.perf_counter() - started
    model.save(common.OUT / f"{name}.safetensors")
    table, twin = wm.validate(model, test), Build(**fit_twin(training)[0])
    rivals = {
        "The article's MLP": wm.train(training, kind="mlp", steps=10_000),
        "The fitted twin": wm.Model("simulator", ArmSimulator(model.system, twin)),
    }
    curves = {baseline: (table, baseline) for baseline in (STILL, AT_GOAL, LINEAR)}
    curves |= {rival: (wm.validate(m, test), "model") for rival, m in rivals.items()}
    curves[f"Ours, trained in {seconds:.0f} s"] = table, "model"
    rows = [
        [row, *(f"{t.rmse(s, key) * 1e3:.2f}" for s in SECONDS)] for row, (t, key) in curves.items()
    ]
    common.show(f"{name}: RMS error, mrad", ["", *(f"{s:g} s" for s in SECONDS)], rows)
    seconds_ahead = table.period * np.arange(1, len(table.rms["model"]) + 1)
    lines = {
        row.split(",")[0]: (seconds_ahead, 1e3 * np.array(its_table.rms[key]))
        for row, (its_table, key) in curves.items()
    }
    return title, "s ahead", "RMS error on held-out recordings, mrad", lines


def contact_share(folder):
    """After `models`: the error on sage/test, apart for starts in which the tip meets the table."""
    model = wm.load_model(common.OUT / "sage.safetensors")
    windows = Windows(wm.read_log(folder / "sage/test"), 26, 50, 5)
    angles, goals = (x.transpose(2, 0, 1) for x in windows[:])
    squares = (model.predict(angles[:, :26], goals[:, :50])[:, -1] - angles[:, 50])[:, :5] ** 2
    heights = tips(Chain.of(model.system), windows.observations)[:, 2]
    touches = heights[windows.frames(slice(None))[20:51]].min(axis=0) < TABLE
    parts = {"On the table": touches, "Free": ~touches}
    rows = [
        [name, f"{p.mean():.1%}", f"{np.sqrt(squares[p].mean()) * 1e3:.2f}"]
        for name, p in parts.items()
    ]
    common.show("sage/test at 0.5 s", ["", "starts", "RMS error, mrad"], rows)


def models(folder):
    training, test = wm.read_log(folder / "sage/train"), wm.read_log(folder / "sage/test")
    scripted = compare("sage", "A real SO-101, scripted", training, test)
    episodes = wm.read_log(folder / "lerobot-v3-two-arms", arm="right")
    driven = compare("two_arms", "Another, teleoperated", episodes[:40], episodes[40:])
    common.plot("recordings", [scripted, driven])
    contact_share(folder)


def alarms(episode, volts):
    """Each alarm's cause: the table, a goal past the end of the joint's travel, or neither."""
    detector, causes = ContactDetector(with_supply(episode.system, volts)), []
    angles, goals = episode.observations, episode.actions
    heights = tips(Chain.of(episode.system), angles)[:, 2]
    low, high = angles.min(axis=0), angles.max(axis=0)
    before = None
    for t in range(1, len(episode)):
        j = detector.update(angles[t], goals[t - 1])
        if j is not None and before is None:
            at_end = min(angles[t, j] - low[j], high[j] - angles[t, j]) < 0.07
            past_end = at_end and max(low[j] - goals[:, j].min(), goals[:, j].max() - high[j]) > 0.2
            on_table = heights[max(t - 10, 0) : t + 1].min() < TABLE
            causes.append("table" if on_table else "stop" if past_end else "false")
        before = j
    return causes


def contact(folder):
    rows = []
    for part in ("sage/train", "sage/test"):
        episodes = wm.read_log(folder / part)
        for volts in (5.0, 7.4, 12.0):
            causes = [cause for episode in episodes for cause in alarms(episode, volts)]
            rows.append([part, volts, *map(causes.count, ("table", "stop", "false"))])
    header = ["", "assumed supply, V", "tip on the table", "joint at its stop", "false"]
    common.show("Contact alarms", header, rows)


if __name__ == "__main__":
    for name in sys.argv[2:] or ("models", "contact"):
        globals()[name](Path(sys.argv[1]))
