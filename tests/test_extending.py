"""A kind of model, an optimiser, a goal and a log format each take one new file and one line.

The files are in `extensions/`, and each test adds the line.
"""

from pathlib import Path

import numpy as np
import pytest

import wm_control as wm
from helpers import cli
from wm_control.control.goals.registry import GOALS
from wm_control.control.optimizers.registry import OPTIMIZERS
from wm_control.logs import reading
from wm_control.models.kinds import KINDS, Kind


def test_a_kind_of_model(monkeypatch, arm_log):
    monkeypatch.setitem(KINDS, "lag", Kind("extensions.lag:Lag", "extensions.lag:fit"))
    cli("train", arm_log, "--kind", "lag", "--out", "model")
    model = wm.load_model("model")
    assert model.kind == "lag"
    assert model.table.rmse(0.2) < model.table.rmse(0.2, "at its goal")
    assert "Tracking error" in cli("control", "model", "--fast", "--duration", 3)


def test_an_optimiser(monkeypatch, pendulum_model):
    monkeypatch.setitem(OPTIMIZERS, "constant", "extensions.constant:BestConstant")

    def torque_of_one(observations, actions, times):
        return np.abs(actions - 1).sum(axis=(1, 2))

    controller = wm.Controller(pendulum_model, torque_of_one, optimizer="constant")
    assert controller.act(np.zeros(2)) == pytest.approx(1, abs=0.03)


def test_a_goal(monkeypatch, pendulum_model_file):
    monkeypatch.setitem(GOALS["pendulum"], "lean", "extensions.lean:Lean")
    cli("control", pendulum_model_file, "--fast", "--goal", "lean:0.3", "--out", "log")
    assert wm.read_log("log")[0].observations[-1, 0] == pytest.approx(0.3, abs=0.02)


def test_a_log_format(monkeypatch, arm_log):
    monkeypatch.setattr(reading, "FORMATS", [*reading.FORMATS, "extensions.npz"])
    (logged,) = wm.read_log(arm_log)
    Path("logs").mkdir()
    np.savez("logs/a.npz", t=logged.time, x=logged.observations, u=logged.actions)
    assert "6000 frames" in cli("inspect", "logs")
