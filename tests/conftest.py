import fcntl
import os
import subprocess
import sys

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import psutil
import pytest
from hypothesis import settings

import wm_control as wm
from helpers import SHARED, Emulator, fast_log

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """Makes a file once for all the workers."""
    folder = tmp_path_factory.getbasetemp()
    folder = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder

    def get(name, make):
        with (folder / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / name).exists():
                make(folder / name)
        return folder / name

    return get


@pytest.fixture(scope="session")
def arm_log(once):
    return once("arm_log", lambda path: fast_log("so101", path, duration=120))


@pytest.fixture(scope="session")
def arm_model_file(once, arm_log):
    return once("arm.model", lambda path: wm.train(wm.read_log(arm_log), steps=700).save(path))


@pytest.fixture(scope="session")
def arm_model(arm_model_file):
    return wm.load_model(arm_model_file)


@pytest.fixture(scope="session")
def pendulum_log(once):
    return once("pendulum_log", lambda path: fast_log("pendulum", path, episodes=100))


@pytest.fixture(scope="session")
def pendulum_model_file(once, pendulum_log):
    return once("pendulum.model", lambda path: wm.train(wm.read_log(pendulum_log)).save(path))


@pytest.fixture(scope="session")
def pendulum_model(pendulum_model_file):
    return wm.load_model(pendulum_model_file)


@pytest.fixture(scope="session")
def cartpole_log(once):
    return once("cartpole_log", lambda path: fast_log("cartpole", path, episodes=40))


@pytest.fixture(scope="session")
def cartpole_model(cartpole_log):
    return wm.train(wm.read_log(cartpole_log))


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the reference material in ../shared")
    return SHARED


@pytest.fixture(autouse=True)
def private(tmp_path, monkeypatch):
    """A folder, a cache and a ROS domain of its own, and no process left behind."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_LEROBOT_CALIBRATION", str(tmp_path / "calibration"))
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:])
    private_domains[0] += 1
    monkeypatch.setenv("ROS_DOMAIN_ID", str(20 + worker % 4 * 20 + private_domains[0] % 20))
    yield
    for child in psutil.Process().children(recursive=True):
        child.kill()


private_domains = [0]


@pytest.fixture
def emulator():
    """Starts `wm emulate` with these faults."""

    def start(*faults, options=()):
        command = [sys.executable, "-m", "wm_control.cli", "emulate", *options]
        command += [word for fault in faults for word in ("--fault", fault)]
        started.append(Emulator(subprocess.Popen(command, stdin=-1, stdout=-1, text=True)))
        return started[-1]

    started = []
    yield start
    for each in started:
        each.process.terminate()
        each.process.communicate()
