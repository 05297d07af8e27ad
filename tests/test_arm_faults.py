"""The twenty faults that SO-101 owners have reported, through the real SDK and the emulator.

They run with --direct where ROS cannot be imported. WM_TEST_OVER_ROS=1 runs them over the nodes.
"""

import json
import os
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wm_control as wm
from helpers import Wm, cli, quick_system
from wm_control.plants.feetech import registers
from wm_control.plants.feetech.bus import Bus

pytestmark = pytest.mark.realtime
WITHOUT_ROS = (
    "-c",
    "import sys; sys.modules['rclpy'] = None; from wm_control.cli import main; main()",
)


def start(arm, seconds=60):
    words = "log", quick_system(), "--out", "log", "--duration", seconds, *arm.options, "--yes"
    return Wm(*words) if os.environ.get("WM_TEST_OVER_ROS") else Wm(*words, python=WITHOUT_ROS)


def refused(arm, *messages, status=1):
    output = cli("log", quick_system(), "--out", "log", *arm.options, "--yes", status=status)
    assert all(message in output for message in messages), output
    arm.check_untouched()


def stopped(arm, fault, *messages):
    run = start(arm)
    arm.wait_until_exploring(run)
    arm.do(fault)
    output = run.finish(1)
    assert all(message in output for message in messages), output
    check_log()


def check_log(at_least=0):
    """It opens, and holds nothing that an arm could not have done."""
    episodes = wm.read_log("log")
    assert sum(map(len, episodes)) >= at_least
    for episode in episodes:
        assert np.abs(np.diff(episode.observations, axis=0)).max() < 3 * 0.02
        assert np.abs(episode.observations - episode.actions).max() < 0.35


def finishes(arm, *faults):
    run = start(arm, 3)
    arm.wait_until_exploring(run)
    for fault in faults:
        arm.do(fault)
        time.sleep(0.3)
    run.finish()
    arm.check_parked()
    check_log(at_least=50)


def test_1_replies_lost_or_late_for_a_moment(emulator):
    finishes(emulator(), "silence 3 1", "silence 0 3", "late 0 2", "late 6 9")


def test_1_replies_lost_for_good(emulator):
    stopped(arm := emulator(), "silence 3 300", "elbow_flex (id 3) gave no good reply", "wm park")
    arm.check_holding()


def test_2_corrupt_replies_under_load(emulator):
    finishes(emulator("noise 0.01 0.01 0.05", "latency 0.5 1", "echo"), "garble 0 4")


def test_3_duplicate_ids(emulator):
    refused(
        emulator("register 2 id 1"),
        "shoulder_pan (id 1) gives garbled",
        "shoulder_lift",
        "lerobot-setup-motors",
    )


def test_4_old_firmware(emulator):
    refused(emulator("old_firmware 4"), "wrist_flex (id 4)", "firmware 3.9", "Update it")


@pytest.mark.parametrize("volts", [12.0, 3.5])
def test_5_wrong_supply(emulator, volts):
    arm = emulator(f"supply {volts}", options=["--kit", "7.4"])
    refused(arm, f"shoulder_pan (id 1) has {volts} V", "4.0 to 8.0 V", "Use the supply")


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        (["silence 3"], "elbow_flex (id 3) does not answer. Reseat its cable"),
        (["silence 4", "silence 5", "silence 6"], "from wrist_flex (id 4) on. Reseat"),
        (["silence 0"], "No servo answers. Plug in the arm's power"),
        (["error 2 32"], "shoulder_lift (id 2) reports an overload. Free the joint"),
    ],
)
def test_6_missing_servos(emulator, faults, message):
    refused(emulator(*faults), message)


def test_7_port_in_use(emulator, monkeypatch):
    arm = emulator()
    bus = Bus(arm.port)
    refused(arm, arm.port, "Another program is using it", status=2)

    def interrupt(length):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(bus._port, "readPort", interrupt)
        bus.read(1, 3, 3)
    assert registers.MODEL.decode(bus.read(1, 3, 4)[0].data, 3) == 777
    bus.close()


def test_8_overload_does_not_abort_shutdown(emulator):
    stopped(arm := emulator(), "error 3 32", "elbow_flex (id 3)", "overload", "wm park")
    arm.check_holding()
    assert "Every servo is off" in cli("park", *arm.options, "--yes", "--system", quick_system())
    arm.check_parked()


def test_9_a_blocked_shoulder_stops_before_it_overloads(emulator):
    stopped(arm := emulator(), "jam 2", "shoulder_lift is blocked at", "from its goal", "Remove")
    arm.check_holding()
    assert abs(arm.report()["duty"][1]) < 0.4


@pytest.mark.parametrize(("phase", "ticks"), [(28, 4161), (12, 4095)])
def test_10_a_reading_at_or_past_the_end(emulator, phase, ticks):
    arm = emulator(f"register 5 phase {phase}", f"shift 5 {ticks - 2047}")
    refused(arm, f"wrist_roll (id 5) reads {ticks} ticks", f"Phase is {phase}", "mid-travel")


def test_11_a_reading_wraps(emulator):
    stopped(arm := emulator(), "wrap 5", "wrist_roll (id 5) jumped from", "lerobot-calibrate")
    arm.check_holding()


def test_12_a_negative_position(emulator):
    refused(
        emulator("register 5 phase 28", "shift 5 -2147"),
        "wrist_roll (id 5) reads -100 ticks",
        "mid-travel",
    )


@given(st.integers(-2047, 2047))
def test_13_negative_offsets(offset):
    assert registers.OFFSET.decode(registers.OFFSET.encode(offset), 31) == offset
    assert registers.OFFSET.encode(-100) == b"\x64\x08"


def test_14_reverse_motion_has_no_huge_velocity(emulator):
    arm = emulator()
    start(arm, 4).finish()
    arm.check_parked()
    speeds = np.concatenate([np.diff(e.observations, axis=0) for e in wm.read_log("log")]) / 0.02
    assert -3 < speeds.min() < -0.3 and 0.3 < speeds.max() < 3


@pytest.mark.parametrize("torque_with_goal", [0, 1])
def test_15_no_jump_at_activation(emulator, torque_with_goal):
    behaviour = "firmware chases_old_goal 1", f"firmware goal_turns_torque_on {torque_with_goal}"
    finishes(emulator(*behaviour, "silence 0 1", "register 0 lock 0"))


@pytest.mark.parametrize("phase", [4, 0])
def test_16_stiff_but_motionless(emulator, phase):
    finishes(emulator(f"register 0 phase {phase}"))


def test_17_usb_unplugged(emulator):
    stopped(arm := emulator(), "unplug", arm.port, "may still be powered", "wm park")
    arm.check_holding()


def test_17_a_servo_resets(emulator):
    arm = emulator(options=["--kit", "7.4"])
    stopped(arm, "reset 3", "elbow_flex (id 3) has reset itself", " V)", "Check the power")
    arm.check_holding()


def test_18_a_slow_bridge(emulator):
    refused(emulator("latency 20 10"), "A reading takes", " Hz, not 50", "direct USB")


def test_19_another_arms_calibration(emulator):
    arm = emulator()
    other = json.loads(arm.calibration.read_text())
    other["wrist_roll"]["homing_offset"] = -1650
    arm.calibration.write_text(json.dumps(other))
    refused(
        arm,
        "wrist_roll (id 5) holds the offset and range [1650,",
        "[-1650,",
        "lerobot-calibrate",
        status=2,
    )


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_20_a_signal_parks_and_releases(emulator, number):
    run = start(arm := emulator())
    arm.wait_until_exploring(run)
    run.process.send_signal(number)
    run.finish()
    arm.check_parked()
    check_log(at_least=2)
    assert Path("log/metadata.yaml").exists()


def test_20_a_second_ctrl_c_holds(emulator):
    run = start(arm := emulator())
    arm.wait_until_exploring(run)
    for _ in range(2):
        run.process.send_signal(signal.SIGINT)
        time.sleep(0.6)
    assert "The arm is holding" in run.finish(1)
    arm.check_holding()
    assert "Every servo is off" in cli("release", *arm.options, "--yes")
    report = arm.report()
    assert report["torque"] == [0] * 6 and report["fastest"] < 3 and report["fall"] < 0.02
    assert report["settings"] == arm.at_first["settings"]
