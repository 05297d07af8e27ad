import gymnasium
import mujoco
import numpy as np
import pytest

import wm_control as wm
from wm_control.safety.clearance import Scene, margins
from wm_control.safety.kinematics import Chain, gravity_torques, tips
from wm_sim.cartpole import CartPole
from wm_sim.pendulum import Pendulum
from wm_sim.servo import TICK
from wm_sim.so101 import MOTOR, REST, Build, So101

SO101 = wm.load_system("so101")
TRAVEL = np.transpose([o.range for o in SO101.observations.values()])


def test_kinematics_and_gravity_match_the_makers_model(shared):
    reference = mujoco.MjModel.from_xml_path(str(shared / "so101/reference.xml"))
    data, twin, chain = mujoco.MjData(reference), So101(Build(payload=0)), Chain.of(SO101)
    for pose in np.random.default_rng(0).uniform(*TRAVEL, (50, 6)):
        data.qpos[:] = pose
        twin.place(pose, np.zeros(6), pose)
        mujoco.mj_forward(reference, data)
        mujoco.mj_forward(twin.model, twin.data)
        for tip in (twin.tip, tips(chain, pose[None])[0]):
            np.testing.assert_allclose(tip, data.site("gripperframe").xpos, atol=2e-5)
        for torques in (twin.data.qfrc_bias[MOTOR], -gravity_torques(chain, pose, 0.0)):
            np.testing.assert_allclose(torques, data.qfrc_bias, atol=2e-4)


def test_the_guards_spheres_cover_the_twin():
    twin, scene, touching = So101(), Scene.of(SO101.replace(limits={"wrist_camera": False})), 0
    for pose in np.random.default_rng(0).uniform(*SO101.bounds, (2000, 6)):
        twin.place(pose, np.zeros(6), pose)
        mujoco.mj_forward(twin.model, twin.data)
        if twin.contacts:
            touching += 1
            assert min(margins(scene, pose)[:2]) < 0, (pose, twin.contacts)
    assert touching > 200


def test_the_arm_starts_limp_at_rest_on_the_table():
    twin = So101()
    np.testing.assert_allclose(twin.angles, REST, atol=0.08)
    assert ("table", "finger") in twin.contacts
    np.testing.assert_allclose(twin.observe() / TICK, np.rint(twin.observe() / TICK))


@pytest.mark.parametrize(("supply", "stiffness"), [(5.0, 6.0), (7.4, 8.9), (12.0, 22.1)])
def test_gravity_is_carried_by_position_error(supply, stiffness):
    twin = So101(Build(supply=supply, friction=0, payload=0.1, dead_zone=0, start=(0,) * 6))
    twin.servos["startup_duty"] = 0
    twin.step(np.zeros(6), 4.0)
    torque = gravity_torques(Chain.of(SO101), twin.angles, 0.1)[2]
    assert torque / twin.angles[2] == pytest.approx(stiffness, rel=0.08)


def test_the_servo_follows_a_ramp():
    twin = So101()
    twin.step(SO101.ready, 3.0)
    twin.servos["acceleration"] = 7.7
    twin.step(SO101.ready + np.eye(6)[4], 0.2)
    assert twin.servos["ramp"][4] == pytest.approx(7.7 * 0.2**2 / 2, rel=0.05)


def test_cartpole_is_gymnasiums():
    env, twin, rng = gymnasium.make("CartPole-v1").unwrapped, CartPole(), np.random.default_rng(0)
    for seed in range(20):
        env.reset(seed=seed)
        twin.data.qpos[:], twin.data.qvel[:] = env.state[[0, 2]], env.state[[1, 3]]
        for _ in range(100):
            right = int(env.state[2] + 0.5 * env.state[3] + rng.normal(0, 0.3) > 0)
            terminated = env.step(right)[2]
            twin.step(np.array([2.0 * right - 1]), 0.02)
            np.testing.assert_allclose(
                twin.state, np.array(env.state)[[0, 2, 1, 3]], atol=1e-9, rtol=0
            )
            assert twin.failed == terminated
            if terminated:
                break


def test_the_pendulum_obeys_its_equation():
    twin, (angle, speed), inertia = Pendulum(), (1.0, -2.0), 0.25036
    twin.data.qpos[0], twin.data.qvel[0] = angle, speed
    twin.step(np.array([5.0]), 0.05)
    for _ in range(5):  # MuJoCo's Euler step takes damping implicitly.
        speed += 0.01 * (2 - 9.81 * 0.5 * np.sin(angle) - 0.05 * speed) / (inertia + 0.01 * 0.05)
        angle += 0.01 * speed
    np.testing.assert_allclose(twin.observe(), [angle, speed], atol=1e-9)
