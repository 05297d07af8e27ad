"""Tracking on twins with hidden, random builds: `python benchmarks/tracking.py [FIRST_SEED COUNT]`.

Each twin is logged for two minutes and its model trained with the defaults. Every run goes through
the plant's cycle and its guard, with one period of delay. Errors are of the true angles.
"""

import sys
import tempfile
from collections import defaultdict
from functools import partial
from itertools import product

import common

import numpy as np

import wm_control as wm
from wm_control.control.explorers import make_explorer
from wm_control.control.goals import paths
from wm_control.control.goals.stream import Stream
from wm_control.control.policy import Policy
from wm_control.plants.arm import TwinArm
from wm_control.plants.arm_cycle import ArmCycle
from wm_control.plants.loop import run_loop
from wm_control.run import Run
from wm_control.safety.kinematics import Chain, tips
from wm_sim.so101 import Build, So101

SYSTEM = wm.load_system("so101")
LOADED = "100 g added: from 2 s after ÷ before"
CHAIN, PERIOD = Chain.of(SYSTEM), SYSTEM.period


def random_build(seed: int) -> Build:
    rng = np.random.default_rng([seed, 7])
    kit = seed % 3
    gears = (0.25, 0.5, 1.0)[kit]  # With more friction than this, a weak kit cannot lift itself.
    return Build(
        supply=(5.0, 7.4, 12.0)[kit] * rng.uniform(0.95, 1.05),
        payload=rng.uniform(0, 0.08),
        friction=rng.uniform(0.6, 1.6),
        stiction=rng.uniform(0, 0.6),
        load_friction=gears * rng.uniform(0, 0.35),
        weight_friction=gears * rng.uniform(0, 0.8),
        dead_zone=float(rng.integers(0, 4)),
        backlash=np.radians(rng.uniform(0.4, 1.3)),
        cable=rng.uniform(0, 0.04),
        latency=rng.uniform(0, 0.02),
    )


def cycle_on(build: Build, run: Run) -> ArmCycle:
    return ArmCycle(run, TwinArm(SYSTEM, So101(build)), delay=1)


def learn(build: Build, seed: int) -> wm.Model:
    with tempfile.TemporaryDirectory() as folder:
        cycle = cycle_on(build, Run(duration=120))
        run_loop(cycle, make_explorer(cycle.system, seed), folder, real_time=False)
        assert not cycle.fault
        return wm.train(wm.read_log(folder))


class Trial(Policy):
    """Follows `path` by `command(time, observation, applied)`, and keeps the true errors."""

    def __init__(self, build, path, command, at_time=lambda time, twin: None):
        self.path, self._command, self._at_time = path, command, at_time
        self.cycle = cycle_on(build, Run(duration=max(len(path.poses) * PERIOD + 4, 10)))
        self._rows = []
        run_loop(self.cycle, self, real_time=False)
        columns = map(np.array, zip(*self._rows, strict=True))
        self.time, self.angles, self.targets, self.goals = columns

    def plan(self, time, observation, applied):
        if not time:
            self.path.begin(observation, 0.0)
        if self.path.error(observation, time) is not None:
            target = self.path.target(np.array([time]))[0]
            self._rows.append((time - self.path.starts, self.cycle.twin.angles, target, applied))
            self._at_time(time - self.path.starts, self.cycle.twin)
        return np.atleast_2d(self._command(time, observation, applied))

    def rms(self, start=0.0, end=np.inf):
        """In mrad. A run that was stopped has no figure."""
        errors = (self.angles - self.targets)[(self.time >= start) & (self.time < end), :5]
        return np.inf if self.cycle.fault else 1e3 * np.sqrt(np.mean(errors**2))

    def restlessness(self, values):
        """Their RMS change in a period after the first second, in mrad."""
        return 1e3 * np.sqrt(np.mean(np.diff(values[self.time > 1, :5], axis=0) ** 2))

    def tip_rms(self):
        distances = np.linalg.norm(tips(CHAIN, self.angles) - tips(CHAIN, self.targets), axis=1)
        return np.inf if self.cycle.fault else 1e3 * np.sqrt(np.mean(distances**2))


def classical(path, lead=0.0, gain=0.0):
    """The path sent `lead` s early, plus `gain` (1/s) times the integral of the error."""
    integral = np.zeros(6)

    def command(time, observation, applied):
        now, ahead = path.target(np.array([time, time + PERIOD + lead]))
        integral[:5] = (integral + gain * PERIOD * (now - observation))[:5].clip(-0.3, 0.3)
        return ahead + integral

    return command


def mpc(model, goal):
    controller = wm.Controller(model, goal, delay=1)
    return lambda time, observation, applied: controller.act(observation, applied, time)


def streamed(model, path):
    """Only the present target is known."""
    stream = Stream(SYSTEM)
    command = mpc(model, stream)

    def send_and_plan(time, observation, applied):
        if time:
            stream.send(path.target(np.array([time]))[0], time)
        return command(time, observation, applied)

    return send_and_plan


def tuned_baselines(build, tuning_path, path):
    """Each twin's own best settings, on another path of the same kind."""

    def error(settings, on=tuning_path):
        return Trial(build, on, classical(on, *settings)).rms()

    lead = min(np.arange(0.04, 0.2, 0.02), key=lambda lead: error((lead, 0)))
    both = min(product(lead + np.array([-0.01, 0, 0.01]), (2, 4, 6, 9)), key=error)
    return {
        "Sines, best fixed lead": error((lead, 0), path),
        "Sines, tuned lead and integral": error(both, path),
    }


def measure(build, model, seed):
    path, circle = paths.sines(SYSTEM, str(100 + seed)), paths.circle(SYSTEM, "")
    direct, planned = Trial(build, path, classical(path)), Trial(build, path, mpc(model, path))
    figures = {"Sines, direct": direct.rms()}
    figures |= tuned_baselines(build, paths.sines(SYSTEM, str(200 + seed)), path)

    def pick_up(time, twin):
        if abs(time - 8) < PERIOD / 2:
            twin.carry(build.payload + 0.1)

    loaded = Trial(build, path, mpc(model, path), pick_up)
    stream = Trial(build, path, streamed(model, path))
    late = Trial(build, path, classical(path, -PERIOD))  # Direct has no preview either.
    pose = paths.joints(SYSTEM, "0.3,-0.2,0.3,0.4,0.2,0.5")
    hold = Trial(build, pose, mpc(model, pose))
    return figures | {
        "Sines, MPC": planned.rms(),
        "Sines, MPC ÷ direct": planned.rms() / direct.rms(),
        "Sines, MPC, periods corrected by the guard": planned.cycle.counts["guard_corrections"],
        "Circle, direct, mm": Trial(build, circle, classical(circle)).tip_rms(),
        "Circle, MPC, mm": Trial(build, circle, mpc(model, circle)).tip_rms(),
        LOADED: np.nan_to_num(loaded.rms(10) / loaded.rms(0, 8), nan=np.inf, posinf=np.inf),
        "Stream, MPC": stream.rms(),
        "Stream, MPC ÷ direct": stream.rms() / late.rms(),
        "Holding: error": hold.rms(1),
        "Holding: goal's RMS change a period": hold.restlessness(hold.goals),
        "Holding: joint's RMS change a period": hold.restlessness(hold.angles),
    }


def main(first=0, count=10):
    results = defaultdict(list)
    for seed in range(first, first + count):
        build = random_build(seed)
        model = common.kept(f"twin_{seed}", partial(learn, build, seed))
        for name, figure in measure(build, model, seed).items():
            results[name].append(figure)
    rows = [[name, f"{np.median(v):.3g}", f"{max(v):.3g}"] for name, v in results.items()]
    print(f"100 g added, twin by twin: {np.round(results[LOADED], 2)} (inf: it was stopped)")
    common.show(f"RMS error over {count} twins, mrad unless stated", ["", "median", "worst"], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
