"""How time grows with ten times the samples, the horizon and the data. Part of `speed.py`."""

from functools import partial

import common

import numpy as np

import wm_control as wm
from decisions import PATH, on_logged_motion
from timing import Row, spread, take_turns


def ten_times():
    arm, arm_log = common.model("so101"), common.log("so101")

    def decision(**settings):
        return on_logged_motion(wm.Controller(arm, PATH, **settings).act)

    mppi = partial(decision, optimizer="mppi")
    yield _growth("samples: MPPI on the arm", mppi(), mppi(samples=1280))
    yield _growth("horizon: MPPI on the arm", mppi(), mppi(horizon=100))
    yield _growth("horizon: the arm's default", decision(), decision(horizon=100))

    logs = common.log("pendulum"), common.collect("pendulum", episodes=4000)
    trainings = (partial(wm.train, log) for log in logs)
    yield _growth("data: training on the pendulum", *trainings, rounds=5, calls=1)
    validations = (partial(wm.validate, arm, arm_log * copies) for copies in (3, 30))
    yield _growth("data: validating the arm", *validations, rounds=5, calls=1)


def _growth(what, small, large, **turns):
    before, after = take_turns(small, large, **turns)
    ratio = np.median(after) / np.median(before)
    return Row(f"Ten times the {what}", spread(after), result=f"{ratio:.1f} × {spread(before)}")
