"""The plant's cycle on the twin, with no clock."""

import numpy as np
import pytest

import wm_control as wm
from wm_control.control.explorers import make_explorer
from wm_control.logs.records import Plan
from wm_control.plants.arm import TwinArm
from wm_control.plants.arm_cycle import ArmCycle
from wm_control.plants.loop import run_loop
from wm_control.run import Run
from wm_control.safety.contact import ContactDetector
from wm_control.safety.kinematics import Chain, tips
from wm_sim.so101 import Build, So101

SYSTEM = wm.load_system("so101")


class Rig:
    def __init__(self, system=SYSTEM, **build):
        self.twin = So101(Build(**build))
        self.cycle = ArmCycle(Run(duration=100), TwinArm(system, self.twin), delay=1)
        self.rest, self.events, self.stamp = self.twin.angles, [], 10**18
        while "start" not in self.events:
            self.step(np.zeros((0, 6)))

    def step(self, actions=None, periods=1):
        """One period, and then a plan made from its state."""
        self.stamp += periods * self.cycle.period
        if self.cycle.sense(self.stamp) is not None and (sample := self.cycle.act()):
            self.command = sample.action
        self.events += [event.event for event in self.cycle.take_events()]
        if actions is not None:
            self.cycle.offer(Plan(self.stamp, np.atleast_2d(actions)))

    def finish(self):
        while not self.cycle.done:
            self.step()


def test_a_plan_starts_one_period_after_its_state_and_then_expires():
    rig = Rig()
    plan = rig.command + 0.01 * np.arange(1, 21)[:, None] * np.eye(6)[0]
    rig.step(plan)
    applied = []
    for _ in range(8):
        rig.step()
        applied.append(rig.command[0])
    np.testing.assert_allclose(applied, plan[[0, 1, 2, 3, 4, 4, 4, 4], 0])


def test_a_skipped_period_skips_a_plans_entry():
    rig = Rig()
    plan = rig.command + 0.005 * np.arange(1, 6)[:, None] * np.eye(6)[0]
    rig.step(plan)
    rig.step(periods=3)
    assert rig.command[0] == plan[2, 0]
    assert rig.cycle.counts["skipped_periods"] == 2


@pytest.mark.parametrize("fault", ["another plant's stamp", "not a number", "too few joints"])
def test_a_bad_plan_is_dropped(fault):
    rig = Rig()
    before, moved = rig.command, rig.command[None] + 0.01
    plans = {
        "another plant's stamp": Plan(rig.stamp + 1, moved),
        "not a number": Plan(rig.stamp, moved * [1, 1, 1, 1, 1, np.nan]),
        "too few joints": Plan(rig.stamp, moved[:, :5]),
    }
    rig.cycle.offer(plans[fault])
    rig.step()
    assert (rig.command == before).all()
    assert rig.cycle.counts["rejected_plans"] == 1


@pytest.mark.parametrize("supply", [5.0, 12.0])
def test_with_no_planner_it_holds_without_sinking_and_then_parks(supply):
    rig = Rig(supply=supply, payload=0.1)
    tip = rig.twin.tip
    for _ in range(SYSTEM.steps(3.5)):
        rig.step()
    assert np.linalg.norm(rig.twin.tip - tip) < 0.002
    rig.finish()
    assert "planner has been silent" in rig.cycle.fault
    np.testing.assert_allclose(rig.twin.angles, rig.rest, atol=0.1)
    assert not rig.twin.servos["enabled"].any()


@pytest.mark.parametrize("supply", [5.0, 7.4, 12.0])
@pytest.mark.parametrize("speed", [0.5, 1.5])
def test_it_stops_pushing_on_an_obstacle_within_200_ms(supply, speed):
    rig, pushed = Rig(supply=supply), 0
    rig.twin.place_obstacle(rig.twin.tip + np.array([0, -0.15, 0]))
    while not rig.cycle.done:
        rig.step(rig.command + speed * SYSTEM.period * np.eye(6)[0])
        pushed += pushed > 0 or any("obstacle" in pair for pair in rig.twin.contacts)
    assert 0 < pushed * SYSTEM.period <= 0.2
    assert "shoulder_pan is blocked" in rig.cycle.fault
    height = rig.twin.tip[2]
    rig.twin.advance(2.0)
    assert abs(rig.twin.servos["duty"][0]) < 0.1
    assert rig.twin.servos["enabled"].all() and rig.twin.tip[2] > height - 0.02


@pytest.mark.parametrize("seed", range(6))
def test_exploring_touches_nothing_with_every_zero_five_degrees_off(seed):
    zeros = np.radians(5) * np.random.default_rng(seed).choice([-1, 1], 6)
    twin = So101(Build(supply=(5.0, 7.4, 12.0)[seed % 3], zeros=tuple(zeros)))
    cycle, rest, touched = ArmCycle(Run(duration=15), TwinArm(SYSTEM, twin), 1), twin.angles, set()

    def watch():
        touched.update(twin.contacts if np.abs(twin.angles - rest)[:5].max() > 0.3 else ())

    run_loop(cycle, make_explorer(cycle.system, seed), real_time=False, each_period=watch)
    assert not touched and not cycle.fault
    assert cycle.counts["guard_corrections"] == 0


def test_a_ready_pose_in_a_keep_out_box_is_refused():
    wall = {"low": [0.0, -0.5, 0.19], "high": [0.6, 0.5, 0.2]}
    system = SYSTEM.replace(limits={"keep_out": [wall]}, poses={"ready": [0, -0.2, -1.2, 0, 0, 0]})
    with pytest.raises(wm.InputError, match="keep-out"):
        ArmCycle(Run(), TwinArm(system, So101()), 1)


def test_the_only_alarms_on_a_real_arm_are_when_it_meets_its_table(shared):
    alarms = 0
    for name in ("chirp_sweep", "prbs_excitation", "backlash_detection", "workspace_sweep"):
        (episode,) = wm.read_log(shared / f"real/sage/train/{name}.csv")
        detector = ContactDetector(SYSTEM.replace(response={"stiffness": 22.7}))
        heights = tips(Chain.of(SYSTEM), episode.observations)[:, 2]
        for t in range(1, len(episode)):
            if detector.update(episode.observations[t], episode.actions[t - 1]) is not None:
                alarms += 1
                assert heights[t - 10 : t + 1].min() < -0.025
    assert alarms


@pytest.mark.parametrize("supply", [5.0, 12.0])
def test_a_plant_that_is_held_up_does_not_take_that_for_a_collision(supply):
    rig, rng = Rig(supply=supply), np.random.default_rng(0)
    explorer = make_explorer(rig.cycle.system, 0)
    for _ in range(1500):
        plan = explorer.plan(0.0, rig.twin.observe(), rig.command)
        rig.cycle.offer(Plan(rig.stamp, plan))
        rig.step(periods=int(rng.integers(2, 15)) if rng.random() < 0.02 else 1)
        assert not rig.cycle.fault
