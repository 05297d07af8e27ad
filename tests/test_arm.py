"""A real arm's whole job, on the emulator."""

import json
import shutil
import time
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pytest
import serial

import wm_control as wm
from helpers import Wm, cli, quick_system, wait_for
from wm_control.control.gate import check_model_for_arm
from wm_control.control.mpc import Mpc
from wm_control.logs.records import RunInfo
from wm_control.models.table import AT_GOAL
from wm_control.plants.feetech.arm import FeetechArm
from wm_control.robots.origin import Origin
from wm_control.run import Run
from wm_control.system import TICK, Servo

pytestmark = pytest.mark.realtime
SO101 = wm.load_system("so101")


def test_the_emulator_answers_byte_for_byte(emulator):
    with serial.Serial(emulator("shift 1 8").port, 1_000_000, timeout=1) as port:
        for request, reply in {
            "ff ff 01 02 01 fb": "ff ff 01 02 00 fc",
            "ff ff 01 04 02 38 02 00 ff ff 01 04 02 38 02 be": "ff ff 01 04 00 00 08 f2",
            "ff ff 02 04 02 1f 02 d6": "ff ff 02 04 00 64 08 8d",
        }.items():
            port.write(bytes.fromhex(request))
            assert port.read(len(reply.split())).hex(" ") == reply


def test_log_train_and_control_on_a_noisy_bus(emulator, arm_model_file):
    arm, system = emulator("noise 0.01 0.01"), quick_system()
    assert "comes from the twin" in cli("control", arm_model_file, *arm.options, "--yes", status=2)
    arm.check_untouched()
    Wm("log", system, "--out", "log", "--duration", 20, *arm.options, "--yes").finish()
    arm.check_parked()
    cli(
        "train",
        "log",
        "--from",
        arm_model_file,
        "--steps",
        150,
        "--system",
        system,
        "--out",
        "model",
    )
    Path("path.csv").write_text(
        "time,x,y,z\n0,0.25,-0.05,0.2\n1.5,0.27,0.05,0.22\n3,0.25,-0.05,0.2"
    )
    output = Wm(
        "control", "model", "--follow", "path.csv", "--json", *arm.options, "--yes"
    ).finish()
    assert json.loads(output.splitlines()[-1])["tracking_error"] < 0.008
    arm.check_parked()


def test_no_wrong_reading_gets_through_a_very_noisy_bus(emulator):
    bench = emulator()
    arm = FeetechArm(SO101, bench.port, str(bench.calibration))
    bench.do("noise 0.03 0.1")
    readings = [arm.read(0) for _ in range(600)]
    arm.close()
    good = [reading for reading in readings if reading is not None]
    assert len(good) > 300
    assert np.abs(np.array(good) - bench.report()["angles"]).max() < 2 * TICK


def test_nothing_moves_until_the_owner_agrees(emulator):
    arm = emulator()
    for answer in ("", "no\n"):
        output = cli("log", "so101", "--out", "log", *arm.options, status=2, stdin=answer)
        assert "pulling the power stops it" in output and "Nothing has moved" in output
    arm.check_untouched()


def test_the_calibration_is_found_and_a_leaders_is_refused(emulator):
    arm = emulator()
    assert "No calibration under" in cli("doctor", "--port", arm.port, status=1)
    for folder, status, message in (
        ("teleoperators/so_leader", 1, "leader arm"),
        ("robots/so_follower", 0, "mine.json, which"),
    ):
        Path("calibration", folder).mkdir(parents=True)
        shutil.copy(arm.calibration, Path("calibration", folder, "mine.json"))
        assert message in cli("doctor", "--port", arm.port, status=status)
    arm.check_untouched()


def test_the_doctor_gives_every_finding_and_its_cure(emulator):
    arm = emulator("heat 2 58", "register 4 mode 1")
    output = cli("doctor", *arm.options, status=1)
    for part in (
        "shoulder_lift (id 2) is at 58 °C. Let it cool",
        "wrist_flex (id 4) is in mode 1",
        "can hold",
    ):
        assert part in output
    assert "No such device" in cli("doctor", "--port", "absent", status=2)
    arm.check_untouched()


def test_limits_come_from_the_calibration(emulator):
    bench = emulator("register 5 lowest 0", "register 5 highest 4095", "shift 5 600")
    calibration = json.loads(bench.calibration.read_text())
    calibration["wrist_roll"] |= {"range_min": 0, "range_max": 4095}
    bench.calibration.write_text(json.dumps(calibration))
    arm = FeetechArm(SO101, bench.port, str(bench.calibration))
    arm.close()
    bounds = arm.info.system.bounds
    np.testing.assert_allclose(bounds[:, 4], 600 * TICK + np.array([-0.8, 0.8]), atol=0.01)
    np.testing.assert_allclose(bounds[:, 2], np.array([-1, 1]) * (1110 * TICK - 0.1), atol=0.001)


@pytest.mark.parametrize("stale_goal", [False, True])
def test_a_powered_arm_is_taken_over_without_a_twitch(emulator, stale_goal):
    Path("up.yaml").write_text("extends: so101\ntwin: {start: [0, -0.6, 0.3, 0.5, 0, 0]}")
    bench = emulator("register 0 p 32", options=["--system", "up.yaml"])
    bench.do("register 0 torque 1")
    for servo, ticks in enumerate([] if stale_goal else [2040, 1700, 2200, 2350, 2047, 2124], 1):
        bench.do(f"register {servo} goal {ticks}")
    time.sleep(1)
    before = bench.report()["angles"]
    arm = FeetechArm(SO101, bench.port, str(bench.calibration))
    arm.engage(arm.held)
    arm.close()
    time.sleep(0.5)
    np.testing.assert_allclose(bench.report()["angles"], before, atol=0.01)


def test_heat_parks(emulator):
    arm = emulator()
    run = Wm("log", quick_system(), "--out", "log", "--direct", *arm.options, "--yes")
    arm.wait_until_exploring(run)
    arm.do("heat 3 61")
    assert "elbow_flex (id 3) is at 61 °C" in run.finish(1)
    arm.check_parked()


@pytest.mark.parametrize("reading", [0, 1])
def test_a_gripper_stalled_on_an_object_is_no_fault_and_parking_leaves_it(emulator, reading):
    system = quick_system(
        "actions: {gripper_goal: {range: [-0.17, -0.1]}}\n"
        "twin: {start: [0, -1.81, 1.68, 1.25, 0, 0.6]}"
    )
    arm = emulator(
        f"firmware overload_duty_is_after {reading}", "grip 0.5", options=["--system", system]
    )
    run = Wm("log", system, "--out", "log", "--duration", 4, "--direct", *arm.options, "--yes")
    wait_for(lambda: 0.19 < -arm.report()["duty"][5] <= 0.5)
    run.finish()
    arm.check_parked()
    assert arm.report()["angles"][5] == pytest.approx(0.5, abs=0.05)


ARM = Origin("arm", Servo(), 12.0, {})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"source": "recorded"}, "not known to be of it"),
        ({"calibration": None}, "another arm"),
        ({"servo": Servo(p=32)}, "p=32"),
        ({"voltage": 7.4}, "7.4 V"),
    ],
)
def test_the_gate_wants_a_model_of_this_arm(arm_model, change, message):
    info = RunInfo(SO101, SO101, ARM)
    check_model_for_arm(replace(arm_model, origin=ARM), info, "model")
    with pytest.raises(wm.InputError, match=f"(?s){message}.*--from"):
        check_model_for_arm(
            replace(arm_model, origin=msgspec.structs.replace(ARM, **change)), info, "model"
        )


def test_the_gate_wants_this_period_and_a_model_that_beats_the_baselines(arm_model):
    model, slower = replace(arm_model, origin=ARM), SO101.replace(period=0.03)
    with pytest.raises(wm.InputError, match="period is 20"):
        check_model_for_arm(model, RunInfo(slower, slower, ARM), "model")
    table = msgspec.structs.replace(model.table, rms=model.table.rms | {AT_GOAL: [1e-5]})
    with pytest.raises(wm.InputError, match="no better than"):
        check_model_for_arm(replace(model, table=table), RunInfo(SO101, SO101, ARM), "model")


def test_it_holds_when_the_arm_stops_doing_what_the_model_says(arm_model):
    run = Run(model="model", port="port", goal="joints:0.7,-0.6,0.3,0.5,0,0")
    mpc = Mpc(run, replace(arm_model, origin=ARM), RunInfo(SO101, SO101, ARM), 1, timed=False)
    for step in range(60):
        mpc.plan(step * 0.02, SO101.ready, None)
        mpc.review(step * 0.02, SO101.ready)
    assert mpc.request.request == "hold"
    assert "shoulder_pan is" in mpc.request.message
    assert "from the model's predictions" in mpc.request.message
