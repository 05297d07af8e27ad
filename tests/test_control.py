import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import wm_control as wm
from helpers import cli
from wm_control.arrays import wrap
from wm_control.control import controller as controller_module
from wm_control.control.goals.paths import sines
from wm_control.control.goals.stream import Stream
from wm_control.control.optimizers import problem
from wm_control.models.simulator import true_pendulum
from wm_control.plants.arm import TwinArm
from wm_control.plants.setup import twin_build
from wm_control.safety.guard import Guard
from wm_sim.pendulum import Pendulum
from wm_sim.so101 import So101


def swing(controller, steps=100, seed=0):
    twin, errors = Pendulum(), []
    twin.reset(np.random.default_rng(seed))
    in_flight = [np.zeros(1)] * controller.delay
    for _ in range(steps):
        in_flight.append(controller.act(twin.observe()))
        twin.step(in_flight.pop(0), 0.05)
        errors.append(abs(wrap(twin.observe()[0] - np.pi)))
    return np.array(errors)


class Arm:
    """The twin under a controller, with one period of delay."""

    def __init__(self, model, goal, **settings):
        self.controller = wm.Controller(model, goal, delay=1, **settings)
        self.twin = TwinArm(model.system, So101(twin_build(model.system))).twin
        self.command, self.time = model.system.ready, 0.0
        self.twin.step(self.command, 2.0)

    def run(self, seconds, each=lambda: None):
        """The true errors and the goals, of the five arm joints."""
        rows = []
        for _ in range(round(seconds / 0.02)):
            each()
            action = self.controller.act(self.twin.observe(), self.command)
            target = self.controller.objective.target(np.array([self.time]))
            rows.append([self.twin.angles - (0 if target is None else target[0]), action])
            self.twin.step(self.command, 0.02)
            self.command, self.time = action, self.time + 0.02
        return np.array(rows)[:, 0, :5], np.array(rows)[:, 1, :5]


def rms(errors):
    return np.sqrt(np.mean(errors**2))


@pytest.mark.parametrize("optimizer", [None, "shooting", "cem", "mppi"])
def test_swing_up(pendulum_model, optimizer):
    assert swing(wm.Controller(pendulum_model, "swing_up", optimizer=optimizer))[-20:].max() < 0.05


@pytest.mark.parametrize("delay", [1, 2])
def test_delay_is_compensated(pendulum_model, delay):
    assert swing(wm.Controller(pendulum_model, "swing_up", delay=delay))[-20:].max() < 0.05


def test_the_simulator_serves_as_a_model():
    assert swing(wm.Controller(true_pendulum(), "swing_up", samples=50), 80)[-10:].max() < 0.1


def test_seeded_runs_repeat(pendulum_model):
    controller = wm.Controller(pendulum_model, "swing_up", seed=3)
    first = swing(controller, 20)
    controller.reset()
    assert (swing(controller, 20) == first).all()
    assert (swing(wm.Controller(pendulum_model, "swing_up", seed=4), 20) != first).any()


@pytest.mark.parametrize("optimizer", ["shooting", "cem", "mppi"])
def test_a_cost_that_is_not_a_number_ranks_last(pendulum_model, optimizer):
    def goal(observations, actions, times):
        return np.where(actions[:, 0, 0] > 0, np.nan, 1 + actions[:, 0, 0] ** 2)

    controller = wm.Controller(pendulum_model, goal, optimizer=optimizer)
    assert controller.act(np.zeros(2))[0] <= 0
    controller.goal = lambda observations, actions, times: np.full(len(actions), np.nan)
    assert np.isfinite(controller.act(np.zeros(2))).all()


def test_rolling_out_in_batches_changes_no_action(pendulum_model, monkeypatch):
    def first_action():
        return wm.Controller(pendulum_model, optimizer="mppi", samples=700).act([1.0, 0.5])

    in_batches = first_action()
    monkeypatch.setattr(problem, "BATCH", 700)
    np.testing.assert_allclose(in_batches, first_action(), rtol=1e-3)


def test_no_pass_is_begun_that_would_end_after_the_deadline(pendulum_model, monkeypatch):
    passes = []

    def goal(observations, actions, times):
        passes.append(1)
        return actions[:, 0, 0]

    monkeypatch.setattr(controller_module, "perf_counter", lambda: 0.001 * len(passes))
    for budget, expected in ((0.0001, 1), (0.0052, 3), (0.0102, 8), (None, 50)):
        passes.clear()
        wm.Controller(pendulum_model, goal, iterations=50, budget=budget).act(np.zeros(2))
        assert len(passes) == expected


def test_a_goal_is_given_each_steps_own_time(pendulum_model):
    seen = []

    def goal(observations, actions, times):
        assert observations.shape == (100, 3, 2) and actions.shape == (100, 3, 1)
        seen.append(times)
        return actions[:, 0, 0]

    controller = wm.Controller(pendulum_model, goal, horizon=3, delay=1)
    for time in (None, None, 0.2):
        controller.act(np.zeros(2), time=time)
    np.testing.assert_allclose(seen, np.array([[0], [0.05], [0.2]]) + np.array([0.1, 0.15, 0.2]))


def test_a_plan_is_followed_until_it_is_time_to_replan(pendulum_model):
    controller = wm.Controller(pendulum_model, "swing_up", replan=5)
    controller.act(np.zeros(2))
    plan = controller.plan.copy()
    assert ([controller.act(np.ones(2)) for _ in range(4)] == plan[1:5]).all()
    assert (controller.plan[-1] == plan[-1]).all()  # Its end is repeated, and not made zero.


def test_residuals_are_solved_by_gauss_newton(pendulum_model):
    class Lean:
        def residuals(self, observations, actions, times):
            return observations[..., 0] - 0.3

    assert abs(swing(wm.Controller(pendulum_model, Lean()))[-1] - (np.pi - 0.3)) < 0.01


@pytest.mark.parametrize(
    ("goal", "limit"), [("park:1.0", 0.16), ("corridor:0.5", 0), ("waypoints:1.0@0,-1.0@2", 0.35)]
)
def test_cartpole_in_gymnasium(cartpole_model, goal, limit):
    env, controller, places = gymnasium.make("CartPole-v1"), wm.Controller(cartpole_model, goal), []
    state, _ = env.reset(seed=1)
    for _ in range(500):
        (push,) = controller.act(state[[0, 2]])
        assert push in (-1, 1)
        state, _, terminated, _, _ = env.step(int(push > 0))
        assert not terminated
        places.append(state[0])
    targets = np.where(np.arange(500) < (500 if "park" in goal else 100), 1, -1)
    errors = np.abs(places) > 0.5 if "corridor" in goal else np.abs(places - targets)
    assert errors.mean() <= limit


def test_a_horizon_that_most_candidates_fall_within_still_balances(cartpole_model):
    env, controller = gymnasium.make("CartPole-v1"), wm.Controller(cartpole_model, horizon=50)
    state, _ = env.reset(seed=1)
    for _ in range(200):
        state, _, terminated, _, _ = env.step(int(controller.act(state[[0, 2]])[0] > 0))
        assert not terminated


def test_a_goal_changes_in_mid_run_and_a_refused_one_changes_nothing(cartpole_model):
    env, controller = gymnasium.make("CartPole-v1"), wm.Controller(cartpole_model, "park:1.0")
    state, _ = env.reset(seed=2)
    for step in range(400):
        if step == 150:
            controller.goal = "park:-0.5"
            with pytest.raises(wm.InputError, match="Did you mean 'park'"):
                controller.goal = "prak:1"
        state = env.step(int(controller.act(state[[0, 2]])[0] > 0))[0]
    assert state[0] == pytest.approx(-0.5, abs=0.05)


@pytest.mark.parametrize("observation", [[0.0], [0.0, np.nan], [[0.0, 0.0]]])
def test_a_bad_observation_is_refused(pendulum_model, observation):
    with pytest.raises(wm.InputError, match="2 finite numbers"):
        wm.Controller(pendulum_model).act(observation)


def test_the_arm_follows_a_path_far_better_than_its_servos_do(arm_model_file):
    result = json.loads(cli("compare", arm_model_file, "--fast", "--json", "--duration", 10))
    assert result["ratio"] > 15
    assert result["mpc"]["guard_corrections"] == result["mpc"]["missed_deadlines"] == 0


def test_the_arm_holds_still_without_buzzing(arm_model):
    arm = Arm(arm_model, "joints:0.3,-0.4,0.4,0.4,0.2,0.7")
    arm.run(3)
    errors, goals = arm.run(3)
    assert rms(errors) < 0.003
    assert rms(np.diff(goals, axis=0)) < 0.0005
    assert arm.command[5] == 0.7  # The gripper's goal passes straight through.


def test_the_tip_goes_to_a_point(arm_model):
    arm = Arm(arm_model, "reach:0.25,0.1,0.12")
    arm.run(4)
    np.testing.assert_allclose(arm.twin.tip, [0.25, 0.1, 0.12], atol=0.002)


def test_a_task_may_go_down_to_the_table(arm_model):
    low = arm_model.system.replace(
        limits={"table_clearance": 0.0, "wrist_camera": False}, response={"stiffness": 22.6}
    )
    with pytest.raises(wm.InputError, match="too close to the table"):
        wm.Controller(arm_model, "reach:0.22,0,0.018")
    arm = Arm(arm_model, "reach:0.22,0,0.018", system=low)
    arm.run(6, lambda: np.testing.assert_equal(arm.twin.contacts, set()))
    assert arm.twin.tip[2] == pytest.approx(0.018, abs=0.005)


def test_a_users_cost_moves_the_arm_within_the_guards_limits(arm_model):
    def far_left(observations, actions, times):
        return ((observations[..., :5] - [-0.85, -0.6, 0.3, 0.5, 0]) ** 2).sum(axis=(1, 2))

    arm, guard = Arm(arm_model, far_left), Guard(arm_model.system)
    _, goals = arm.run(2)
    assert goals[-1, 0] == pytest.approx(guard.system.bounds[0, 0], abs=0.02)
    assert np.abs(np.diff(goals, axis=0)).max() <= 0.04 + 1e-9


@pytest.mark.parametrize("optimizer", ["shooting", "cem", "mppi"])
def test_the_samplers_follow_a_path_too(arm_model, optimizer):
    assert rms(Arm(arm_model, "sines", optimizer=optimizer).run(5)[0][100:]) < 0.01


def test_keeping_gauss_newtons_gain_changes_no_command(arm_model):
    """The path starts with a pause, so the joints that are meant to stand still change."""
    kept, fresh = sines(arm_model.system, "1"), sines(arm_model.system, "1")
    fresh.is_linear = False
    plans = []
    for path in (kept, fresh):
        controller = wm.Controller(arm_model, path, delay=1)
        plans.append([controller.act(pose) for pose in kept.poses[:150]])
    np.testing.assert_allclose(*plans, atol=1e-5)


def test_checking_a_prediction_early_changes_no_command(arm_model):
    """The nodes do it while they wait for the next state."""
    late, early = Arm(arm_model, "sines"), Arm(arm_model, "sines")
    goals = early.run(3, early.controller.estimator.check)[1]
    np.testing.assert_array_equal(late.run(3)[1], goals)
    assert early.controller.estimator.adaptation.sizes.any()


def test_a_payload_is_corrected_for(arm_model):
    arm = Arm(arm_model, "sines")
    before = rms(arm.run(6)[0][100:])
    arm.twin.carry(arm.twin.build.payload + 0.1)
    arm.run(2)
    assert rms(arm.run(6)[0]) < 1.5 * before + 0.001
    assert 0.03 < arm.controller.estimator.adaptation.sizes[0] <= 0.2


def test_a_push_is_not_taken_for_a_payload(arm_model):
    arm = Arm(arm_model, "joints:0.5,-0.6,0.3,0.5,0,0")
    arm.twin.place_obstacle(arm.twin.tip + np.array([0, -0.12, 0]))
    arm.run(3)
    assert abs(arm.controller.estimator.adaptation.sizes[0]) < 0.1


def test_a_stream_blends_in_is_followed_and_holds_after_silence(arm_model):
    stream, path = Stream(arm_model.system), sines(arm_model.system, "1")
    arm, offset = Arm(arm_model, stream), np.array([0.35, 0, 0, 0, 0, 0])
    arm.run(0.1)

    def send():
        stream.send(path.target(np.array([arm.time]))[0] + offset, arm.time)

    assert np.abs(np.diff(arm.run(0.6, send)[1], axis=0)).max() < 0.04
    arm.run(2, send)
    assert rms(arm.run(4, send)[0]) < 0.03
    arm.run(1)
    assert np.abs(arm.run(1)[0]).max() < 0.01


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ("reach:0.9,0,0.2", "out of reach"),
        ("joints:1.5,0,0,0,0,0", "takes shoulder_pan to 1.500"),
        ("joints:0,0.8,0.3,0.3,0,0", "too close to the table"),
        ("joints:0,0", "Write the goal as joints:shoulder_pan,"),
        ("joints:nan,0,0,0,0,0", "Cannot read"),
        ("swing_up", "Unknown goal"),
        ("absent.py:cost", "absent.py: No such file"),
    ],
)
def test_a_goal_is_refused_before_anything_moves(arm_model_file, goal, message):
    output = cli("control", arm_model_file, "--fast", "--goal", goal, "--out", "log", status=2)
    assert message in output
    assert not Path("log").exists()


def test_a_users_goal_file(pendulum_model_file):
    Path("my.py").write_text(
        "def lean(observations, actions, times):\n"
        "    return ((observations[..., 0] - 0.3) ** 2).sum(axis=1)\n"
        "def wrong(observations, actions, times):\n"
        "    return 1 / 0\n"
    )
    cli("control", pendulum_model_file, "--fast", "--goal", "my.py:lean", "--out", "log")
    assert wm.read_log("log")[0].observations[-1, 0] == pytest.approx(0.3, abs=0.02)
    output = cli("control", pendulum_model_file, "--fast", "--goal", "my.py:wrong", status=2)
    assert "ZeroDivisionError" in output


def test_following_a_file_of_joints_or_of_points(arm_model_file):
    Path("joints.csv").write_text(
        "Time;Shoulder_Pan;shoulder_lift;elbow_flex;wrist_flex;wrist_roll\n"
        "5;0,3;-0,5;0,3;0,5;0\n7;-0,3;-0,3;0,2;0,5;0,4\n"
    )
    Path("line.csv").write_text("time,x,y,z,gripper\n0,0.25,-0.05,0.15,0.2\n2,0.25,0.05,0.2,0.6\n")
    for name in ("joints", "line"):
        words = "--fast", "--json", "--follow", f"{name}.csv", "--out", name, "--report", "run.html"
        assert json.loads(cli("control", arm_model_file, *words))["tracking_error"] < 0.004
    (run,) = wm.read_log("joints")
    np.testing.assert_allclose(run.observations[-1, :5], [-0.3, -0.3, 0.2, 0.5, 0.4], atol=0.01)
    assert wm.read_log("line")[0].actions[-1, 5] == 0.6
    assert Path("run.html").read_text().count("data:image/png") == 2


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("0,0.25,0,0.2\n0.1,0.25,0.15,0.2", "limits.speed"),
        ("0,0.25,0,0.2\n3,0.25,0,-0.05", "too close to the table"),
        ("1,0.25,0,0.2\n1,0.25,0,0.2", "does not increase at row 2"),
        ("0,0.25,0,0.2\n1,0.25,,0.2", "Row 2 has no number for y"),
        ("0,0.25,0,0.2\n1e6,0.25,0,0.2", "the limit is an hour"),
    ],
)
def test_a_path_is_refused_with_its_reason(arm_model_file, rows, message):
    Path("path.csv").write_text(f"time,x,y,z\n{rows}\n")
    output = cli("control", arm_model_file, "--fast", "--follow", "path.csv", status=2)
    assert "path.csv" in output and message in output
