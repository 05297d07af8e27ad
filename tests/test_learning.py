import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import wm_control as wm
from helpers import ROOT, cli, fast_log, write_csv
from wm_control.logs.windows import Windows
from wm_control.models.table import AT_GOAL, LINEAR, STILL
from wm_control.training import twin as twin_fitting
from wm_control.training.split import split


def test_the_arms_model_beats_every_baseline(arm_model):
    table = arm_model.table
    assert table.rmse(0.5) < min(0.004, *(table.rmse(0.5, b) / 2 for b in (STILL, AT_GOAL, LINEAR)))
    assert table.trusted_horizon == 50


def test_a_real_arms_model(shared):
    model = wm.train(wm.read_log(shared / "real/sage/train"), steps=1200)
    table = wm.validate(model, wm.read_log(shared / "real/sage/test"))
    assert table.rmse(0.5) < 0.006
    assert not table.trained_on
    # As measured independently on the same starts.
    assert table.rmse(0.5, STILL) == pytest.approx(0.0651, abs=1e-4)
    assert table.rmse(0.5, AT_GOAL) == pytest.approx(0.0373, abs=1e-4)


def test_the_table_is_what_predict_gives(arm_model, arm_log):
    episode = wm.read_log(arm_log)[0][:500]
    starts = range(25, 450, 5)
    errors = np.array(
        [
            arm_model.predict(episode.observations[: t + 1], episode.actions[: t + 25])[-1]
            - episode.observations[t + 25]
            for t in starts
        ]
    )[:, :5]
    table = wm.validate(arm_model, [episode])
    (row,) = (row for row in table.rows if row.steps == 25)
    position = row.overall["model"].position
    assert table.windows == len(starts)
    expected = np.abs(errors).mean(), np.median(np.abs(errors)), np.sqrt(np.mean(errors**2))
    np.testing.assert_allclose([position.mean, position.median, position.rms], expected, rtol=1e-3)


def test_commands_unlike_the_logs_give_a_plausible_motion(arm_model):
    rng, ready = np.random.default_rng(0), arm_model.system.ready
    goals = ready + rng.uniform(-0.6, 0.6, (200, 1, 6)) * np.ones((100, 1))
    past = np.tile(ready, (arm_model.history, 1))
    future = arm_model.predict(past, np.concatenate([np.tile(past[1:], (200, 1, 1)), goals], 1))
    assert np.percentile(np.abs(future[:, -1] - goals[:, -1]), 99) < 0.15


def test_predict_broadcasts_and_checks_shapes(pendulum_model):
    assert pendulum_model.predict(np.zeros((4, 1, 3, 2)), np.zeros((5, 9, 1))).shape == (4, 5, 7, 2)
    with pytest.raises(wm.InputError, match=r"\(\.\.\., T, 2\)"):
        pendulum_model.predict(np.zeros((3, 3)), np.zeros((9, 1)))


def test_each_degree_does_better_than_the_last(pendulum_log, pendulum_model):
    episodes = wm.read_log(pendulum_log)
    models = [wm.train(episodes, kind="poly", degree=degree) for degree in (1, 2, 3, 4)]
    assert [len(model.dynamics.tensors["terms"]) for model in models] == [5, 15, 35, 70]
    errors = [model.table.rmse(1.0) for model in [*models, pendulum_model]]
    assert (np.divide(errors[:-1], errors[1:]) > 3).all()


def test_hidden_velocities_and_crashes(cartpole_model):
    table = cartpole_model.table
    assert table.trusted_horizon == 100
    assert (table.crashes.recall, table.crashes.false_alarms, table.crashes.timing) == (1, 0, 0)


def test_noisy_sensors_get_a_longer_history(cartpole_model):
    Path("noisy.yaml").write_text("extends: cartpole\ntwin: {noise: 1e-3}")
    fast_log("noisy.yaml", "log", episodes=30)
    model = wm.train(wm.read_log("log"))
    assert model.history > cartpole_model.history == 2
    assert model.table.rmse(0.4) < 0.6 * model.table.rmse(0.4, LINEAR)


def test_an_ensemble_is_less_sure_where_it_has_no_data(pendulum_log):
    slow = [e[:10] for e in wm.read_log(pendulum_log) if abs(e.observations[0, 1]) < 3]
    model = wm.train(slow, kind="ensemble", steps=600)
    states = np.array([[[0.0, 0.0], [0.0, 25.0]]])
    spread = model.dynamics.rollout(states, np.zeros((5, 1, 2)))[-1, 2]
    assert spread[1] > 3 * spread[0]
    assert 0 < model.table.rows[0].within_two_spreads <= 1
    assert np.isfinite(wm.Controller(model, caution=10.0).act(np.zeros(2))).all()


@pytest.mark.parametrize(("log", "kind"), [("pendulum_log", "mlp"), ("cartpole_log", "gru")])
def test_training_on_rollouts(request, log, kind):
    table = wm.train(
        wm.read_log(request.getfixturevalue(log)), kind=kind, rollout=4, steps=500
    ).table
    assert table.rmse(0.1) < table.rmse(0.1, STILL) / 2


def test_training_is_seeded(arm_log):
    episodes = wm.read_log(arm_log)
    a, b, c = (wm.train(episodes, steps=10, seed=s).dynamics.tensors["w1"] for s in (1, 1, 2))
    assert (a == b).all() and (a != c).any()


def test_training_continues_from_a_model_on_a_control_run(arm_model_file):
    cli("control", arm_model_file, "--fast", "--out", "run")
    cli("train", "run", "--from", arm_model_file, "--steps", 40, "--out", "continued")
    cli("train", "run", "--steps", 40, "--out", "fresh")
    assert wm.load_model("continued").table.rmse(0.5) < wm.load_model("fresh").table.rmse(0.5) / 2


@pytest.mark.parametrize(
    "lengths", [[6000], [300], [200, 200], [3000, 100], [100] * 30, [400] * 9 + [5, 5]]
)
def test_held_out_data_is_whole_blocks_apart_from_the_rest(arm_log, lengths):
    (whole,) = wm.read_log(arm_log)
    ends = np.cumsum(lengths)
    training, held_out = split(
        whole.system, [whole[e - n : e] for e, n in zip(ends, lengths, strict=True)]
    )
    times = [np.concatenate([episode.time for episode in part]) for part in (training, held_out)]
    assert sorted(np.concatenate(times)) == list(whole.time[: ends[-1]])
    assert min(map(len, held_out)) >= 100


def test_no_window_crosses_from_one_episode_to_the_next(pendulum_log):
    episodes = [
        replace(e, observations=e.observations * 0 + i)
        for i, e in enumerate(wm.read_log(pendulum_log))
    ]
    observations, _ = Windows(episodes, 3, 10)[:]
    assert not np.ptp(observations, axis=0).any()


def test_a_log_that_was_trained_on_is_named_even_as_a_cut_copy(arm_model_file, arm_log):
    write_csv("copy.csv", [wm.read_log(arm_log)[0][200:1500]])
    fast_log("so101", "fresh", duration=10, seed=5)
    table = json.loads(cli("validate", arm_model_file, "copy.csv", "fresh", "--json"))
    assert table["trained_on"] == ["copy.csv"]
    assert "NOT HELD OUT" in cli("validate", arm_model_file, arm_log)


def test_a_model_takes_its_period_from_its_logs_and_refuses_others(arm_log, arm_model_file):
    (episode,) = wm.read_log(arm_log)
    slow = write_csv("slow.csv", [replace(episode, time=episode.time * 1.5)])
    assert wm.train(wm.read_log(slow), steps=1).period == pytest.approx(0.03)
    assert "slow.csv: Its period is 30.0 ms" in cli("validate", arm_model_file, slow, status=2)
    assert "one period" in cli("train", arm_log, slow, "--out", "m", status=2)
    cli(
        "validate",
        arm_model_file,
        write_csv("near.csv", [replace(episode, time=episode.time * 1.01)]),
    )


def test_a_model_keeps_the_limits_that_its_log_was_made_with():
    Path("desk.yaml").write_text("extends: so101\nlimits: {table: 0.01}")
    fast_log("desk.yaml", "log", duration=8)
    assert wm.train(wm.read_log("log"), steps=1).system.limits.table == 0.01


def test_a_saved_model_is_the_same_model(arm_model, arm_log):
    arm_model.save("copy")
    copy, episode = wm.load_model("copy"), wm.read_log(arm_log)[0]
    past, actions = episode.observations[:20], episode.actions[:60]
    assert (copy.predict(past, actions) == arm_model.predict(past, actions)).all()
    assert (copy.table, copy.system, copy.origin) == (
        arm_model.table,
        arm_model.system,
        arm_model.origin,
    )


def test_a_failed_save_leaves_the_old_model(arm_model, pendulum_model, monkeypatch):
    pendulum_model.save("model")

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(wm.InputError, match="model: No space"):
        arm_model.save("model")
    assert wm.load_model("model").system.name == "pendulum"
    assert [path.name for path in Path().iterdir()] == ["model"]


def test_a_model_never_replaces_a_log(pendulum_log):
    log = write_csv("log.csv", wm.read_log(pendulum_log))
    assert "is not a model" in cli("train", log, "--out", log, status=2)
    assert len(wm.read_log(log)) == 100


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: None, "No such file"),
        (lambda data: b"", "empty"),
        (lambda data: data[: len(data) // 2], "cut short"),
        (lambda data: b"time,x\n" * 9, "not a model"),
        (lambda data: data[:-9] + bytes([data[-9] ^ 64]) + data[-8:], "checksum"),
        (lambda data: data.replace(b'"format_version":"1"', b'"format_version":"7"'), "version 7"),
    ],
)
def test_a_bad_model_file_is_named_with_its_cause(arm_model_file, arm_log, damage, message):
    if (data := damage(arm_model_file.read_bytes())) is not None:
        Path("bad.model").write_bytes(data)
    for words in (("validate", "bad.model", arm_log), ("control", "bad.model", "--fast")):
        output = cli(*words, status=2)
        assert output.startswith("Error: bad.model") and message in output


def test_a_log_of_another_system_is_refused(arm_model_file, pendulum_log):
    output = cli("validate", arm_model_file, pendulum_log, status=2)
    assert "log of pendulum, not of so101" in output


def test_files_in_format_1_still_open():
    """These were written once, and are never to be written again."""
    stored = ROOT / "tests/data/format_1"
    model, episodes = wm.load_model(stored / "so101.safetensors"), wm.read_log(stored / "log")
    assert [len(episode) for episode in episodes] == [150]
    assert wm.validate(model, episodes).rmse(0.5) < 0.004


def test_the_report_is_self_contained_and_keeps_names_as_text(pendulum_log):
    Path("odd.yaml").write_text(
        "name: <i>\nperiod: 0.05\n"
        "observations: {'<b>$\\x$': {wraps: true}, w: {rate_of: '<b>$\\x$'}}\n"
        "actions: {u: {range: [-2, 2]}}"
    )
    episodes = [replace(e, system=wm.load_system("odd.yaml")) for e in wm.read_log(pendulum_log)]
    log = write_csv("<script>.csv", episodes)
    cli("train", log, "--system", "odd.yaml", "--out", "model")
    cli("validate", "model", log, "--report", "report.html")
    page = Path("report.html").read_text()
    assert page.count('src="data:image/png') == page.count("src=") == 4
    assert "&lt;script&gt;" in page
    assert not any(tag in page for tag in ("<script", "<i>", "<b>", "http:", "https:"))


def test_fitting_the_twin_finds_its_friction(arm_log, monkeypatch):
    monkeypatch.setattr(twin_fitting, "WINDOWS", 20)
    monkeypatch.setattr(twin_fitting, "ITERATIONS", 5)
    cli("fit-twin", arm_log, "--out", "fitted.yaml")
    fitted = wm.load_system("fitted.yaml").twin
    assert fitted["weight_friction"] == pytest.approx(
        wm.load_system("so101").twin["weight_friction"], abs=0.25
    )


def test_using_a_model_imports_neither_torch_nor_ros(arm_model_file, arm_log):
    script = (
        "import sys, wm_control as wm; model = wm.load_model(sys.argv[1]); "
        "wm.validate(model, wm.read_log(sys.argv[2])); "
        "wm.Controller(model).act(model.system.ready); "
        "assert not {'torch', 'rclpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, arm_model_file, arm_log], check=True)
