import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wm_control as wm
from wm_control.control.explorers import make_explorer
from wm_control.logs.health import assess
from wm_control.safety.clearance import margins, settled
from wm_control.safety.guard import Guard
from wm_control.safety.kinematics import tips
from wm_control.safety.reach import reach

BOX = {"low": [0.25, 0.13, 0], "high": [0.35, 0.3, 0.3]}
SYSTEM = wm.load_system("so101").replace(limits={"keep_out": [BOX]})
GUARD = Guard(SYSTEM)

anything = st.one_of(
    st.lists(st.floats(-4, 4), min_size=6, max_size=6),
    st.lists(st.floats(), min_size=6, max_size=6),
    st.lists(st.floats(-4, 4), max_size=8),
)


@settings(max_examples=150)
@given(st.lists(st.tuples(anything, st.integers(1, 80), st.floats(0, 1)), max_size=8))
def test_no_sequence_of_commands_gets_past(commands):
    """Whatever is sent, for however long, and however slowly the arm follows."""
    last, measured, limits = SYSTEM.ready, SYSTEM.ready, SYSTEM.limits
    for wanted, periods, agility in commands:
        for _ in range(periods):
            goal = GUARD.admit(np.array(wanted), last, measured)
            assert (goal >= SYSTEM.bounds[0]).all() and (goal <= SYSTEM.bounds[1]).all()
            assert np.abs(goal - last).max() <= limits.speed * SYSTEM.period + 1e-9
            assert np.abs(goal - measured).max() <= limits.lead + 1e-9
            travel = np.linalg.norm(
                np.diff(tips(GUARD.scene.chain, np.array([last, goal])), axis=0)
            )
            assert travel <= limits.tip_speed * SYSTEM.period + 1e-9
            assert min(margins(GUARD.scene, settled(GUARD.scene, goal, 0.0))) >= 0
            last, measured = goal, measured + agility * (goal - measured)


@pytest.mark.parametrize("wanted", [[np.nan] * 6, [0, 0, np.inf, 0, 0, 0], [0] * 5, [[0] * 6]])
def test_a_malformed_command_repeats_the_last(wanted):
    assert (GUARD.admit(np.array(wanted), SYSTEM.ready, SYSTEM.ready) == SYSTEM.ready).all()


def test_a_safe_command_is_unchanged():
    wanted = SYSTEM.ready + 0.01
    assert (GUARD.admit(wanted, SYSTEM.ready, SYSTEM.ready) == wanted).all()


def test_a_goal_does_not_follow_an_arm_that_is_pulled_down():
    assert (GUARD.admit(SYSTEM.ready, SYSTEM.ready, SYSTEM.ready + 0.5) == SYSTEM.ready).all()


def test_an_arm_outside_the_safe_set_can_only_come_back():
    low = np.array([0, 0.6, 0.3, 0.3, 0, 0])
    assert margins(GUARD.scene, low)[0] < 0
    step = 0.01 * np.eye(6)[1]
    assert (GUARD.admit(low + step, low, low) == low).all()
    assert (GUARD.admit(low - step, low, low) == low - step).all()


def test_every_pose_that_the_arm_can_take_can_be_reached():
    chain = GUARD.scene.chain
    poses = SYSTEM.ready + np.random.default_rng(0).uniform(-0.7, 0.7, (200, 6))
    points = tips(chain, poses.clip(*SYSTEM.bounds))
    np.testing.assert_allclose(
        tips(chain, reach(chain, SYSTEM.bounds, points, SYSTEM.ready)), points, atol=5e-4
    )


@pytest.mark.parametrize("seed", range(3))
def test_exploration_is_safe_by_construction(seed):
    explorer, last = make_explorer(SYSTEM, seed), SYSTEM.ready
    for step in range(1500):
        goal = explorer.plan(step * SYSTEM.period, last, last)[0]
        np.testing.assert_allclose(GUARD.admit(goal, last, last), goal, atol=1e-12)
        x, _, z = tips(GUARD.scene.chain, goal[None])[0]
        assert x > 0.1 and z > 0.08
        last = goal


def test_exploration_covers_the_range_and_the_speeds(arm_log):
    health = assess(wm.read_log(arm_log))
    assert (health.coverage >= 0.5).all()
    assert (health.fastest > 0.9).all()
