import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rosbags import rosbag2
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

import wm_control as wm
from helpers import Wm, cli, write_csv
from wm_control.logs import episode as episode_module
from wm_control.robots.calibration import GRIPPER_CLOSED, JOINTS
from wm_control.system import TICK
from wm_sim.emulator.bench import Bench
from wm_sim.so101 import Build

STORE = get_typestore(Stores.ROS2_JAZZY)


@pytest.fixture
def motion(arm_log):
    return wm.read_log(arm_log)[0][:400]


@pytest.fixture(scope="module")
def calibration():
    return Bench(Build()).calibration()


def assert_same(episodes, motion, tolerance=1e-6):
    (episode,) = episodes
    np.testing.assert_allclose(
        episode.time - episode.time[0], motion.time - motion.time[0], atol=1e-6
    )
    np.testing.assert_allclose(episode.observations, motion.observations, atol=tolerance)
    np.testing.assert_allclose(episode.actions, motion.actions, atol=tolerance)


def write_dataset(folder, states, actions, names=tuple(f"{j}.pos" for j in JOINTS)):
    Path(folder, "meta").mkdir(parents=True)
    Path(folder, "data/chunk-000").mkdir(parents=True)
    features = {key: {"names": list(names)} for key in ("observation.state", "action")}
    Path(folder, "meta/info.json").write_text(json.dumps({"fps": 50, "features": features}))
    columns = {"observation.state": list(states.astype("f4")), "action": list(actions.astype("f4"))}
    columns |= {"episode_index": [0] * len(states), "frame_index": range(len(states))}
    pyarrow.parquet.write_table(
        pa.table(columns), f"{folder}/data/chunk-000/episode_000000.parquet"
    )
    return folder


def lerobot_degrees(radians):
    values = radians / TICK * 360 / 4095
    values[:, 5] = (radians[:, 5] - GRIPPER_CLOSED) / (1.745 - GRIPPER_CLOSED) * 100
    return values


def write_bag(folder, motion, kind, *, states_a_period=1, storage="SQLITE3", compression=None):
    """As another recorder would: its own names and order, and commands sent just after states."""
    types, names = STORE.types, [f"arm_{joint}_joint" for joint in JOINTS[::-1]]

    def header(stamp):
        return types["std_msgs/msg/Header"](
            types["builtin_interfaces/msg/Time"](*divmod(stamp, 10**9)), ""
        )

    def joints(stamp, values):
        return types["sensor_msgs/msg/JointState"](
            header(stamp), names, values[::-1].copy(), *np.zeros((2, 0))
        )

    def trajectory(stamp, values):
        at_once = types["builtin_interfaces/msg/Duration"](0, 0)
        point = types["trajectory_msgs/msg/JointTrajectoryPoint"](
            values[::-1].copy(), *np.zeros((3, 0)), at_once
        )
        return types["trajectory_msgs/msg/JointTrajectory"](header(0), names, [point])

    def array(stamp, values):
        return types["std_msgs/msg/Float64MultiArray"](
            types["std_msgs/msg/MultiArrayLayout"]([], 0), values.copy()
        )

    writer = rosbag2.Writer(folder, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
    if compression:
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        connections = {}

        def write(topic, stamp, message):
            if topic not in connections:
                connections[topic] = writer.add_connection(
                    topic, message.__msgtype__, typestore=STORE
                )
            writer.write(
                connections[topic], stamp, STORE.serialize_cdr(message, message.__msgtype__)
            )

        command = {"joints": joints, "trajectory": trajectory, "array": array}[kind]
        for time, state, action in zip(
            motion.time, motion.observations, motion.actions, strict=True
        ):
            stamp = 10**18 + round(time * 1e9)
            for extra in range(states_a_period):
                at = stamp + extra * 20_000_000 // states_a_period
                write("/follower/joint_states", at, joints(at, state))
                if not extra:
                    write("/follower/commands", stamp + 10**6, command(stamp + 10**6, action))
    return folder


def test_rosbags_reads_a_finished_bag(arm_log):
    with AnyReader([arm_log]) as reader:
        stamps = {}
        for connection, stamp, raw in reader.messages():
            message = reader.deserialize(raw, connection.msgtype)
            stamps.setdefault(connection.topic, []).append(stamp)
            if connection.topic == "/run_info":
                assert json.loads(message.data)["origin"]["source"] == "twin"
    assert stamps["/joint_states"] == stamps["/joint_commands"]
    assert len(stamps["/joint_states"]) > 6000  # Unfolding and parking are there too.
    assert [len(episode) for episode in wm.read_log(arm_log)] == [6000]


def test_our_bag_is_matched_by_name_whatever_shape_its_messages_have():
    cli("log", "so101", "--fast", "--duration", 2, "--out", "log")
    with AnyReader([Path("log")]) as reader, rosbag2.Writer("copy", version=9) as writer:
        copies = {
            c.id: writer.add_connection(c.topic, c.msgtype, typestore=STORE)
            for c in reader.connections
        }
        for index, (connection, stamp, raw) in enumerate(reader.messages()):
            if "joint" in connection.topic and index % 3:
                message = reader.deserialize(raw, connection.msgtype)
                message.name, message.position = message.name[::-1], message.position[::-1].copy()
                raw = STORE.serialize_cdr(message, connection.msgtype)
            writer.write(copies[connection.id], stamp, raw)
    assert_same(wm.read_log("copy"), *wm.read_log("log"))


def test_a_log_is_never_overwritten():
    cli("log", "pendulum", "--fast", "--episodes", 2, "--out", "log")
    assert "never overwritten" in cli("log", "pendulum", "--fast", "--out", "log", status=2)
    assert len(wm.read_log("log")) == 2


@pytest.mark.parametrize("share", [0.31, 0.5, 0.77])
def test_a_cut_bag_gives_what_came_before_the_cut(arm_log, share):
    data, (whole,) = (arm_log / "log_0.mcap").read_bytes(), wm.read_log(arm_log)
    Path("cut.mcap").write_bytes(data[: int(share * len(data))])
    with pytest.warns(UserWarning, match="cut.mcap: It is cut short"):
        episodes = wm.read_log("cut.mcap")
    assert len(episodes[0]) > (share - 0.06) * len(whole)
    assert_same(episodes, whole[: len(episodes[0])])


def test_a_full_disk_parks_the_arm_and_keeps_the_log():
    limited = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (60_000,) * 2); "
    python = "-B", "-c", limited + "from wm_control.cli import main; main()"
    output = Wm("log", "so101", "--fast", "--out", "log", python=python).finish(1)
    assert "log_0.mcap: File too large" in output
    with pytest.warns(UserWarning, match="cut short"):
        assert len(wm.read_log("log")[0]) > 100


def test_failure_is_kept_apart_from_time_out(cartpole_log):
    episodes = wm.read_log(cartpole_log)
    for again in (episodes, wm.read_log(write_csv("log.csv", episodes))):
        failed = [(np.abs(e.observations[-1]) > [2.4, np.radians(12)]).any() for e in again]
        assert [e.terminated for e in again] == failed
        assert {len(e) for e in again if not e.terminated} == {501}


@given(st.sets(st.integers(0, 99), max_size=15), st.booleans())
def test_no_episode_spans_a_gap(lost, as_nan):
    time = np.arange(100) * 0.05
    values, kept = np.column_stack([time, time]), ~np.isin(np.arange(100), list(lost))
    values[~kept] = np.nan
    rows = slice(None) if as_nan else kept
    parts = wm.Episode(
        wm.load_system("pendulum"), time[rows], values[rows], values[rows, :1]
    ).without_gaps()
    steps = np.concatenate([np.diff(part.observations[:, 0]) for part in parts])
    np.testing.assert_allclose(steps, 0.05)
    assert len(steps) == (kept[1:] & kept[:-1]).sum()


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace(",", ";").replace(".", ",").encode(),
        lambda text: text.replace(",", "\t").encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.upper().encode(),
        lambda text: ("Größe, time and more\n\n" + text).encode("cp1252"),
        lambda text: text.replace("\n", "\n\n,,,\n", 9).encode(),
        lambda text: text.replace(",", ", ").encode(),
        lambda text: (
            '"' + text.strip().replace(",", '","').replace("\n", '"\n"').replace(".", ",") + '"'
        ).encode(),
    ],
)
def test_csv_as_spreadsheets_save_it(motion, save):
    Path("saved.CSV").write_bytes(save(write_csv("clean.csv", [motion]).read_text()))
    assert_same(wm.read_log("saved.CSV"), motion)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "", "empty"),
        (lambda text: text.split("\n")[0] + "\n", "no rows"),
        (lambda text: text[:-60], "cut short"),
        (lambda text: text.replace("time", "t"), "`time` column"),
        (lambda text: text.replace("elbow_flex,", "elbow,"), "no column elbow_flex"),
        (lambda text: text.replace("_goal", "_speed"), "no commands"),
        (lambda text: text.replace("episode", "gripper"), "gripper appears twice"),
        (lambda text: text[:-4] + "x,0\n", "must be a number"),
    ],
)
def test_a_bad_csv_is_named_with_its_cause(motion, damage, message):
    Path("bad.csv").write_text(damage(write_csv("clean.csv", [motion]).read_text()))
    output = cli("inspect", "bad.csv", status=2)
    assert output.startswith("Error: bad.csv") and message in output and output.count("\n") == 1


def test_other_bad_logs_are_named_with_their_cause(arm_log, monkeypatch):
    for folder, content in {
        "empty": b"",
        "junk": b"junk" * 9,
        "stub": b"\x89MCAP0\r\n\x01",
    }.items():
        Path(folder).mkdir()
        Path(folder, "log.mcap").write_bytes(content)
    Path("nothing").mkdir()
    Path("junk.db3").write_text("junk" * 99)
    causes = {
        "absent": "No such",
        "nothing": "holds no",
        "empty": "is empty",
        "junk": "not an MCAP",
    }
    for path, cause in (causes | {"stub": "cut short", "junk.db3": "damaged"}).items():
        output = cli("inspect", path, status=2)
        assert output.startswith(f"Error: {path}") and cause in output
    monkeypatch.setattr(episode_module, "MOST_FRAMES", 1000)
    assert "More than 1,000 frames" in cli("inspect", arm_log, status=2)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda e: replace(e, observations=e.observations * 0), "Nothing moves"),
        (lambda e: replace(e, actions=e.observations), "copy the same frame"),
        (lambda e: replace(e, actions=np.roll(e.observations, -1, 0)), "copy the next frame"),
        (lambda e: replace(e, observations=np.degrees(e.observations)), "cannot be radians"),
        (lambda e: replace(e, time=e.time * 1000), "in seconds"),
        (lambda e: e[:30], "Too short"),
    ],
)
def test_a_log_that_cannot_teach_is_read_but_not_trained_on(motion, spoil, message):
    episodes = wm.read_log(write_csv("log.csv", [spoil(motion)]))
    with pytest.raises(wm.InputError, match=f"log.csv: .*{message}"):
        wm.train(episodes, steps=1)


def test_a_joint_that_ignores_its_goal_is_only_a_warning(motion):
    with pytest.warns(UserWarning, match="wrist_roll does not follow"):
        wm.train([replace(motion, observations=motion.observations * [1, 1, 1, 1, 0, 1])], steps=1)


@pytest.mark.parametrize("kind", ["joints", "trajectory", "array"])
@pytest.mark.parametrize("states_a_period", [1, 4])
def test_another_recorders_bag(motion, kind, states_a_period):
    episodes = wm.read_log(write_bag("bag", motion, kind, states_a_period=states_a_period))
    assert_same(episodes, motion)


@pytest.mark.parametrize(
    ("storage", "compression"),
    [("MCAP", None), ("MCAP", "STORAGE"), ("SQLITE3", "FILE"), ("SQLITE3", "MESSAGE")],
)
def test_bags_however_they_are_stored(motion, storage, compression):
    assert_same(
        wm.read_log(write_bag("bag", motion, "array", storage=storage, compression=compression)),
        motion,
    )


@pytest.mark.parametrize(("storage", "suffix"), [("MCAP", "mcap"), ("SQLITE3", "db3")])
def test_a_split_bag_with_no_metadata(motion, storage, suffix):
    Path("split").mkdir()
    for number, part in ((9, motion[:150]), (10, motion[150:])):
        write_bag(f"b{number}", part, "array", storage=storage)
        shutil.move(f"b{number}/b{number}.{suffix}", f"split/bag_{number}.{suffix}")
    assert_same(wm.read_log("split"), motion)
    output = cli("inspect", "split", "--command-topic", "follower/command", status=2)
    assert "Did you mean '/follower/commands'" in output


def test_the_same_motion_gives_the_same_table_in_every_format(arm_model, motion):
    dataset = write_dataset(
        "dataset", lerobot_degrees(motion.observations), lerobot_degrees(motion.actions)
    )
    logs = [
        wm.read_log(write_bag("bag", motion, "joints")),
        wm.read_log(write_csv("log.csv", [motion])),
    ]
    curves = [
        wm.validate(arm_model, log).rms["model"]
        for log in [*logs, wm.read_log(dataset, units="degrees")]
    ]
    np.testing.assert_allclose(
        curves, [wm.validate(arm_model, [motion]).rms["model"]] * 3, rtol=1e-3
    )


def test_units_are_never_guessed(motion, arm_model_file):
    dataset = write_dataset(
        "dataset", lerobot_degrees(motion.observations), lerobot_degrees(motion.actions)
    )
    assert "Pass --units" in cli("inspect", dataset, status=2)
    output = cli("validate", arm_model_file, dataset, "--units", "normalized", status=2)
    assert "nominal ranges" in output
    assert "--calibration" in cli("inspect", dataset, "--units", "ticks", status=2)


def test_old_names_have_old_zeros(motion):
    old = [
        lerobot_degrees(x) * [1, -1, 1, 1, 1, 1] + [0, 90, 90, 0, 0, 0]
        for x in (motion.observations, motion.actions)
    ]
    assert_same(
        wm.read_log(write_dataset("old", *old, [f"main_{joint}" for joint in JOINTS])), motion
    )


@pytest.mark.parametrize("units", ["normalized", "ticks"])
def test_units_that_need_a_calibration(motion, calibration, units):
    Path("arm.json").write_text(json.dumps(calibration))
    low, high = np.transpose([(j["range_min"], j["range_max"]) for j in calibration.values()])
    zeros = np.append((low + high)[:5] / 2, low[5] - GRIPPER_CLOSED / TICK)
    values = [x / TICK + zeros for x in (motion.observations, motion.actions)]
    if units == "normalized":
        values = [
            (x - low) / (high - low) * ([200] * 5 + [100]) - ([100] * 5 + [0]) for x in values
        ]
    assert_same(
        wm.read_log(write_dataset("dataset", *values), units=units, calibration="arm.json"), motion
    )


def test_replaying_an_episode_of_a_dataset(motion, arm_model_file):
    write_dataset("dataset", lerobot_degrees(motion.observations), lerobot_degrees(motion.actions))
    words = "control", arm_model_file, "--fast", "--follow", "dataset", "--units", "degrees"
    assert json.loads(cli(*words, "--json"))["tracking_error"] < 0.004
    assert "no episode 3" in cli(*words, "--episode", 3, status=2)


@pytest.mark.parametrize(
    ("folder", "cause"),
    [
        ("bag-ur10", "no commands"),
        ("calibration", "holds no CSV file"),
        ("lerobot-v2-koch", "no gripper"),
        ("lerobot-v3-motionless", "Nothing moves"),
        ("lerobot-v3-two-arms", "--arm left|right"),
    ],
)
def test_real_logs_are_refused_with_their_true_cause(shared, folder, cause):
    output = cli("train", shared / "real" / folder, "--system", "so101", "--out", "m", status=2)
    assert cause in output


def test_a_real_dataset_trains(shared):
    episodes = wm.read_log(shared / "real/lerobot-v3-two-arms", arm="right")
    table = wm.validate(wm.train(episodes[:40], steps=300), episodes[40:])
    assert len(episodes) == 50 and table.period == pytest.approx(1 / 30)
    assert table.rmse(0.5) < 0.01
