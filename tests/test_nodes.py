"""The real nodes, over DDS."""

import json
import re
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from rosbags.highlevel import AnyReader

import wm_control as wm
from helpers import ROOT, Wm, cli, needs_ros, quick_system, wait_for

pytestmark = [needs_ros, pytest.mark.realtime, pytest.mark.filterwarnings("ignore:.*cut short")]


def peer(role, namespace="/test"):
    return Wm(role, namespace, python=[str(ROOT / "tests/ros_peer.py")])


def exploring(emulator, *more):
    arm = emulator()
    run = Wm("log", quick_system(), "--out", "log", *arm.options, "--yes", *more)
    arm.wait_until_exploring(run)
    return arm, run


def test_two_runs_side_by_side_do_not_hear_each_other(emulator):
    """An arm whose planner is dead holds still, while a twin goes on being told to move."""
    twin = Wm("log", quick_system(), "--out", "twin", "--duration", 8, "--seed", 1)
    arm, run = exploring(emulator)
    explorer = run.node("explorer")
    explorer.suspend()
    time.sleep(0.4)
    assert twin.process.poll() is None
    arm.check_holding()
    explorer.resume()
    twin.finish()
    run.process.terminate()
    assert run.process.wait(60) in (0, 1)
    arm.check_parked()

    cli("log", quick_system(), "--out", "alone", "--duration", 8, "--seed", 1, "--fast")
    (alone,) = wm.read_log("alone")
    for episode in wm.read_log("twin"):  # Every goal is one of its own explorer's.
        assert np.abs(episode.actions[:, None] - alone.actions).max(axis=2).min(axis=1).max() < 0.05


def test_every_sample_is_logged_in_a_bag_that_rosbags_reads():
    Wm("log", "pendulum", "--out", "on: [1e3]", "--episodes", 2).finish()
    with AnyReader([Path("on: [1e3]")]) as reader:
        messages = [
            (c.topic, reader.deserialize(raw, c.msgtype)) for c, _, raw in reader.messages()
        ]
    events = [json.loads(message.data) for topic, message in messages if topic == "/events"]
    assert [event["event"] for event in events] == ["start", "timeout"] * 2 + ["end"]
    for topic in ("/joint_states", "/joint_commands"):
        stamps = [
            m.header.stamp.sec * 10**9 + m.header.stamp.nanosec for t, m in messages if t == topic
        ]
        assert (
            sum(stamp >= events[0]["stamp"] for stamp in stamps) == events[-1]["counts"]["periods"]
        )


def test_cartpole_is_logged_and_controlled_over_ros(cartpole_model):
    assert "episodes" in Wm("log", "cartpole", "--out", "log", "--duration", 2).finish()
    cartpole_model.save("model")
    output = Wm("control", "model", "--goal", "park:0.3", "--duration", 1.5, "--json").finish()
    assert json.loads(output.splitlines()[-1])["periods"] > 30


def test_the_planner_killed_in_mid_run_means_hold_and_then_park(emulator):
    arm, run = exploring(emulator)
    run.node("explorer").kill()
    time.sleep(0.2)
    arm.check_holding()
    assert "explorer node was killed" in run.finish(1)
    arm.check_parked()


def test_the_logger_killed_loses_less_than_a_second(emulator):
    arm, run = exploring(emulator)
    time.sleep(2)
    run.node("logger").kill()
    run.finish(1)
    arm.check_parked()
    episodes = wm.read_log("log")
    assert episodes[-1].time[-1] - episodes[0].time[0] > 1


def test_the_plant_killed_leaves_the_arm_holding(emulator):
    arm, run = exploring(emulator)
    run.node("plant").kill()
    assert "wm park" in run.finish(1)
    arm.check_holding()
    assert Path("log/metadata.yaml").exists()


def test_the_launcher_killed_parks_the_arm_and_leaves_no_process(emulator):
    arm, run = exploring(emulator)
    run.node("plant")
    run.process.kill()
    run.finish(-signal.SIGKILL)
    arm.check_parked()


@pytest.mark.parametrize("name", ["plant", "logger", "explorer", "launcher"])
def test_a_frozen_process_ends_with_the_arm_parked(emulator, name):
    arm, run = exploring(emulator)
    frozen = run.node("plant").parent() if name == "launcher" else run.node(name)
    frozen.suspend()
    if name == "plant":
        time.sleep(1.5)
        arm.check_holding()
    else:
        wait_for(lambda: not any(arm.report()["torque"]))
    frozen.resume()
    run.finish(0 if name == "launcher" else 1)
    arm.check_parked()


def test_the_stop_service_holds_at_once(emulator):
    arm, run = exploring(emulator, "--namespace", "test")
    peer("stop").finish()
    assert "Stopped by the stop service" in run.finish(1)
    arm.check_holding()


def test_goals_change_by_parameter_and_topic_and_the_run_is_reported(arm_model_file):
    words = "--goal", "joints:0,-1,0.7,0.6,0,0", "--duration", 120, "--system", quick_system()
    run, steering = Wm("control", arm_model_file, *words, "--namespace", "test"), peer("steer")
    wait_for(lambda: "ROS 2 nodes" in run.output)
    time.sleep(5)
    mpc = run.node("mpc")
    assert not any("libtorch" in mapped.path for mapped in mpc.memory_maps())
    for connection in mpc.net_connections():
        assert connection.laddr.ip == "127.0.0.1" or connection.laddr.port > 32000  # senders
    seen = json.loads(steering.finish().splitlines()[-1])
    assert seen["path"] == 10
    assert {"plan_ms_p50", "missed_deadlines", "prediction_error"} <= seen.keys()
    assert all(
        line in run.finish()
        for line in ("missed deadlines", "Plan time", "Prediction error", "Tracking error")
    )


def test_a_new_robot_on_its_own_driver_takes_one_yaml_file():
    """The files are the guide's own."""
    blocks = re.findall(
        r"```yaml\n# (\S+)\n(.*?)```", (ROOT / "docs/other-robots.md").read_text(), re.S
    )
    for name, text in blocks:
        Path(name).write_text(text)
    driver, on_driver = peer("pan_tilt_driver"), ("--driver", "head_driver.yaml", "--yes")
    Path("no_zero.yaml").write_text("command_topic: /head/commands")
    words = "log", "head.yaml", "--out", "log", "--duration", 20
    assert "zero is not ours" in Wm(*words, "--driver", "no_zero.yaml", "--yes").finish(2)
    assert "no check of heat" in Wm(*words, *on_driver).finish()
    cli("train", "log", "--steps", 300, "--out", "model")
    output = Wm(
        "control", "model", "--goal", "sines", "--duration", 5, "--json", *on_driver
    ).finish()
    assert json.loads(output.splitlines()[-1])["tracking_error"] < 0.02
    assert driver.process.poll() is None


def test_the_trainer_node(pendulum_log):
    words = "--ros-args", "-p", f"logs:={pendulum_log}", "-p", "out:=model"
    assert "Trusted horizon" in Wm(*words, python=["-m", "wm_control.nodes.trainer"]).finish()
    assert wm.load_model("model").system.name == "pendulum"


def test_a_plant_node_does_not_move_an_arm_unconfirmed(emulator):
    arm = emulator()
    words = "--ros-args", "-p", f"port:={arm.port}", "-p", f"calibration:={arm.calibration}"
    assert "confirmed:=true" in Wm(*words, python=["-m", "wm_control.nodes.plant"]).finish(2)
    arm.check_untouched()


def test_the_demo():
    output = cli("demo", "pendulum", "--fast")
    assert "Trusted horizon" in output and "swing_up: " in output
