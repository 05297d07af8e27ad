import json
from pathlib import Path

import pytest

import wm_control as wm
from helpers import cli
from wm_control.robots.calibration import read_calibration
from wm_sim.emulator.bench import Bench
from wm_sim.so101 import Build

MINE = "extends: so101\nlimits:\n  speed: 1.5\n"


@pytest.mark.parametrize(
    "data",
    [
        MINE.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        MINE.encode("utf-16"),
        MINE.replace("limits", "Limits").replace("speed", "SPEED").encode(),
        MINE.replace("1.5", "15e-1").encode(),
    ],
)
def test_yaml_as_people_save_it(data):
    Path("mine.yaml").write_bytes(data)
    assert wm.load_system("mine.yaml") == wm.load_system("so101").replace(limits={"speed": 1.5})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "No such file"),
        ("", "empty"),
        ("- a\n- b", "key: value"),
        ("My arm\n" + MINE, "line 2"),
        (MINE.replace("speed", "sped"), "Did you mean 'speed'?"),
        (MINE.replace("limits", "limts"), "Did you mean 'limits'?"),
        (MINE.replace("1.5", "1,5"), "limits.speed"),
        (MINE.replace("1.5", "-1"), "limits.speed"),
        (MINE.replace("1.5", ".nan"), "limits.speed"),
        (MINE + "limits:\n  lead: 0.2", "'limits' is repeated"),
        ("extends: so101\nlimits: {table: 0,05}", "not a comma"),
        ("extends: so102", "Did you mean 'so101'?"),
        ("extends: so101\nactions: {shoulder_pan_goal: {range: [1, -1]}}", "low to high"),
        ("name: x\nperiod: 0.02\nobservations: {a: {}}", "actions"),
        ("#" * 2_000_000, "1 MB"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_bad_system_is_named_with_its_cause(text, message):
    if text is not None:
        Path("mine.yaml").write_text(text)
    output = cli("log", "mine.yaml", "--fast", "--out", "log", status=2)
    assert output.startswith("Error: mine.yaml") and message in output


def test_a_mistyped_twin_setting():
    Path("mine.yaml").write_text("extends: so101\ntwin: {paylod: 0.1}")
    assert "Did you mean 'payload'?" in cli("log", "mine.yaml", "--fast", "--out", "log", status=2)


@pytest.fixture(scope="module")
def calibration():
    return Bench(Build()).calibration()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_calibration_as_editors_save_it(calibration, encoding):
    Path("arm.json").write_text(
        json.dumps(calibration, indent="\t").upper(), encoding, newline="\r\n"
    )
    assert read_calibration("arm.json").joints["elbow_flex"].homing_offset == 1210


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"range_min": 2000, "range_max": 2100}, "elbow_flex was swept over 9°"),
        ({"range_min": 0, "range_max": 4095}, "elbow_flex was swept over 360°"),
        ({"range_min": -20}, "beyond 0 to 4095"),
        ({"homing_offset": 2114}, "offset 2114"),
        ({"drive_mode": 1}, "drive_mode 1"),
        ({"range_max": "many"}, "range_max"),
    ],
)
def test_an_implausible_calibration(calibration, change, message):
    Path("arm.json").write_text(
        json.dumps(calibration | {"elbow_flex": calibration["elbow_flex"] | change})
    )
    with pytest.raises(wm.InputError, match=f"arm.json.*{message}"):
        read_calibration("arm.json")


def test_real_calibrations(shared):
    folder = shared / "real/calibration"
    assert read_calibration(folder / "follower.json").roll_is_swept
    assert not read_calibration(folder / "two-arms-right.json").roll_is_swept
    with pytest.raises(wm.InputError, match="before June 2025"):
        read_calibration(folder / "old-format.json")
