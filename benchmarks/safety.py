"""Safety on the twin: `python benchmarks/safety.py [explore] [hold] [obstacle] [press]`."""

import sys

import common

import mujoco
import numpy as np

import tracking
import wm_control as wm
from wm_control.control.explorers import make_explorer
from wm_control.control.goals import paths
from wm_control.control.policy import Policy
from wm_control.plants import loop
from wm_control.plants.arm import TwinArm
from wm_control.plants.arm_cycle import ArmCycle
from wm_control.run import Run
from wm_control.safety.clearance import Scene, path_margins
from wm_control.safety.kinematics import tips
from wm_sim.so101 import REST, Build, So101

SYSTEM, KITS = wm.load_system("so101"), (5.0, 7.4, 12.0)
READY = np.array(SYSTEM.poses.ready, float)
FIRM = 5.0  # N
loop.announce = lambda event: None  # The stops here are meant.


class Script(Policy):
    def __init__(self, goals):
        self._goals = goals

    def plan(self, time, observation, applied):
        return np.atleast_2d(self._goals(time, observation, applied))


def random_start(rng):
    """Folded, or else dropped from anywhere in front, to lie as it falls."""
    if rng.random() < 0.5:
        turned = rng.uniform(-1, 1, 6) * [1.0, 0, 0, 0, 1.5, 0]
        return REST + turned + rng.random(6) * [0, 0.2, -0.2, -0.5, 0, 1]
    while True:
        pose = rng.uniform([-1.0, -1.5, -0.5, -1.0, -1.5, 0], [1.0, 0.8, 1.4, 1.2, 1.5, 1.2])
        if path_margins(Scene.of(SYSTEM), pose[None])[0, :2].min() > 0:  # not inside anything
            return pose


def explore(runs=200, seconds=18):
    touched = stopped = corrected = 0
    lowest = np.inf
    for seed in range(runs):
        rng = np.random.default_rng(seed)
        zeros = np.radians(5) * (rng.choice([-1, 1], 6) if seed % 2 else rng.uniform(-1, 1, 6))
        build = Build(supply=KITS[seed % 3], start=tuple(random_start(rng)), zeros=tuple(zeros))
        cycle = tracking.cycle_on(build, Run(duration=seconds))
        twin, rest, contacts = cycle.twin, cycle.twin.angles, set()

        def watch(cycle=cycle, twin=twin, rest=rest, contacts=contacts):
            nonlocal lowest
            if np.abs(twin.angles - rest)[1:4].max() > 0.3:  # It has left rest.
                contacts |= twin.contacts - {("finger", "jaw")}
            if cycle._running:
                lowest = min(lowest, twin.tip[2])

        loop.run_loop(cycle, make_explorer(cycle.system, seed), real_time=False, each_period=watch)
        if contacts or cycle.fault:
            print(seed, rest.round(2), contacts, cycle.fault)
        touched, stopped = touched + bool(contacts), stopped + bool(cycle.fault)
        corrected += cycle.counts["guard_corrections"]
    header = ["runs that touched", "runs stopped", "periods corrected", "lowest tip, mm"]
    title = f"{runs} explorations of {seconds} s from random starts, zeros off by up to 5°"
    common.show(title, header, [[touched, stopped, corrected, f"{lowest * 1e3:.0f}"]])


def hold():
    """Out to full reach with 100 g. Then the planner falls silent, and the plant holds."""
    rows = []
    for kit in KITS:
        cycle, heights = tracking.cycle_on(Build(supply=kit, payload=0.1), Run(duration=15)), []
        full_reach = np.array([0, 1.1, -1.35, 0.1, 0, 0])

        def goals(time, observation, applied, cycle=cycle, heights=heights, to=full_reach):
            if time < 4:
                return READY + (to - READY) * time / 4
            heights.append(cycle.twin.tip)
            return np.zeros((0, 6))

        loop.run_loop(cycle, Script(goals), real_time=False)
        held = np.array(heights[25:525])  # from when it has come to a stop
        drift = np.linalg.norm(held - held[0], axis=1).max()
        rows.append([kit, f"{held[0, 0]:.2f}", len(held) / 50, f"{drift * 1e3:.2f}", cycle.fault])
    header = ["V", "reach, m", "s", "tip moved, mm", "stop"]
    common.show("A hold at full reach with 100 g", header, rows)


def _force(twin):
    """N on the obstacle."""
    force, total, obstacle = np.zeros(6), 0.0, twin.model.geom("obstacle").id
    for index in np.flatnonzero((twin.data.contact.geom == obstacle).any(axis=1)):
        mujoco.mj_contactForce(twin.model, twin.data, index, force)
        total += force[0]
    return total


def _collide(kit, joint, speed, command=None):
    """Turn one joint into a rigid cube. Gives ms to the stop, from the first touch and from when
    the force first passed FIRM; and the peak force."""
    system = SYSTEM.replace(limits={"wrist_camera": False})
    cycle = ArmCycle(Run(duration=30), TwinArm(system, So101(Build(supply=kit))), delay=1)
    twin, way, forces = cycle.twin, np.eye(6)[joint] * np.sign(speed), []
    start = READY if speed > 0 else np.array([0, 0.1, 0.3, -0.2, 0, 0])
    here, there = tips(tracking.CHAIN, start + np.outer([0.2, 0.21], way))
    axis = np.abs(there - here).argmax()
    centre = here + np.eye(3)[axis] * np.sign(there - here)[axis] * 0.06 + [0.02, 0, 0]
    turns = np.arange(0, 0.6 if speed > 0 else 0.9, abs(speed) * system.period)
    path = paths.Path(system, start + np.outer(turns, way))
    command = command(path) if command else tracking.classical(path)

    def goals(time, observation, applied):
        if not time:
            path.begin(observation, 0.0)
        if time >= path.starts:
            twin.place_obstacle(centre)
        if forces or _force(twin):
            forces.append(_force(twin))
        return command(time, observation, applied)

    loop.run_loop(cycle, Script(goals), real_time=False)
    if not (cycle.fault and forces):
        return "no stop"
    forces.append(_force(twin))
    firm = np.logical_or.accumulate(np.greater(forces, FIRM)).sum()
    return f"{20 * len(forces)} / {20 * firm} ms, {max(forces):.0f} N"


def _collisions(title, speeds, command=lambda kit: None):
    ways = {
        "sideways (pan)": (0, 1),
        "down (elbow)": (2, 1),
        "down (lift)": (1, 1),
        "up (lift)": (1, -1),
    }
    rows = [
        [name, speed, *(_collide(kit, joint, sign * speed, command(kit)) for kit in KITS)]
        for name, (joint, sign) in ways.items()
        for speed in speeds
    ]
    common.show(title, ["", "rad/s", *(f"{kit:g} V" for kit in KITS)], rows)


def obstacle():
    _collisions(
        "Into a rigid obstacle, with no model: ms from the touch / from 5 N, and the peak force",
        (0.25, 0.5, 1.0, 1.6),
    )


def press():
    def under_mpc(kit):
        build = Build(supply=kit)
        model = common.kept(f"kit_{kit:g}", lambda: tracking.learn(build, 0))
        return lambda path: tracking.mpc(model, path)

    _collisions("A slow press under MPC, with adaptation on", (0.06,), under_mpc)


if __name__ == "__main__":
    for name in sys.argv[1:] or ("explore", "hold", "obstacle", "press"):
        globals()[name]()
