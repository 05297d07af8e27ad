import importlib.util
import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from click.testing import CliRunner

from wm_control.cli import main
from wm_control.cli.runner import Venue, execute
from wm_control.run import Run

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
needs_ros = pytest.mark.skipif(not importlib.util.find_spec("rclpy"), reason="needs ROS 2")

# Unfolds only a little, and briskly, since these runs take real time.
QUICK = """
extends: so101
limits: {transit_speed: 1.5, wrist_camera: false}
poses: {ready: [0, -1.0, 0.7, 0.6, 0, 0]}
"""


def quick_system(more=""):
    Path("quick.yaml").write_text(QUICK + more)
    return "quick.yaml"


def fast_log(system, folder, **settings):
    assert execute(Run(str(system), out=str(folder), **settings), Venue(fast=True)).status == 0


def cli(*words, status=0, stdin=None):
    """Runs `wm` in this process, and gives what it printed."""
    result = CliRunner().invoke(main, [str(word) for word in words], stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stdout if "--json" in words and not status else result.output


def write_csv(path, episodes, separator=","):
    system = episodes[0].system
    names = ["time", *system.observations, *system.actions, "episode", "terminated"]
    rows = [
        np.column_stack(
            [e.time, e.observations, e.actions, [i] * len(e), [0] * (len(e) - 1) + [e.terminated]]
        )
        for i, e in enumerate(episodes)
    ]
    np.savetxt(path, np.vstack(rows), "%.12g", separator, header=separator.join(names), comments="")
    return Path(path)


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


class Wm:
    """`wm` in a process of its own."""

    def __init__(self, *words, python=("-m", "wm_control.cli"), host=None):
        self._file = Path(f"output_{time.monotonic_ns()}.txt")
        with self._file.open("w") as file:
            command = ["ip", "netns", "exec", host] if host else []
            command += [sys.executable, *python, *map(str, words)]
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=file, stderr=file
            )
        self._family = []

    @property
    def output(self):
        return self._file.read_text()

    def node(self, name):
        self._family = psutil.Process(self.process.pid).children()
        return next(p for p in self._family if f"wm_control.nodes.{name}" in p.cmdline())

    def finish(self, status=0):
        assert self.process.wait(180) == status, self.output
        wait_for(lambda: not any(p.is_running() and p.status() != "zombie" for p in self._family))
        assert "Traceback" not in self.output, self.output
        return self.output


class Emulator:
    def __init__(self, process):
        self.process = process
        self.options = process.stdout.readline().split()
        self.port, self.calibration = self.options[1], Path(self.options[3])
        self.at_first = self.report()

    def do(self, line):
        print(line, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def report(self):
        return self.do("report")

    def wait_until_exploring(self, run):
        """Until shoulder_pan or wrist_roll moves, which unfolding leaves alone."""

        def exploring():
            assert run.process.poll() is None, run.output
            angles = self.report()["angles"]
            return max(abs(angles[j] - self.at_first["angles"][j]) for j in (0, 4)) > 0.05

        wait_for(exploring)

    def check_unharmed(self):
        report = self.report()
        assert report["fastest"] < 3
        assert report["farthest_goal"] < 0.6
        assert report["fall"] < 0.02
        assert report["eeprom"] == self.at_first["eeprom"]
        return report

    def check_parked(self):
        report = self.check_unharmed()
        assert report["torque"] == [0] * 6
        assert np.allclose(report["angles"][:5], self.at_first["angles"][:5], atol=0.15)
        assert report["settings"] == self.at_first["settings"]

    def check_holding(self):
        time.sleep(0.5)
        before = self.report()
        time.sleep(0.5)
        after = self.check_unharmed()
        assert after["torque"] == [1] * 6
        assert np.allclose(before["angles"], after["angles"], atol=0.01)

    def check_untouched(self):
        report = self.check_unharmed()
        assert report["goals_written"] == 0
        assert report["torque"] == [0] * 6
        assert report["settings"] == self.at_first["settings"]
