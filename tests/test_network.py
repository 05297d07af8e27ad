"""Two hosts, as network namespaces joined by one cable."""

import json
import os
import shutil
import subprocess
import time
from dataclasses import replace

import pytest

import wm_control as wm
from helpers import ROOT, Wm, needs_ros, quick_system
from wm_control.plants.feetech.arm import FeetechArm

pytestmark = [needs_ros, pytest.mark.realtime]
ADDRESSES = "10.213.0.1", "10.213.0.2"


def ip(line):
    subprocess.run(["ip", *line.split()], check=True, capture_output=True)


@pytest.fixture
def hosts():
    robot, desk = names = f"wm_robot_{os.getpid()}", f"wm_desk_{os.getpid()}"
    if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", robot]).returncode:
        pytest.skip("needs iproute2, and the right to make network namespaces")
    try:
        ip(f"netns add {desk}")
        ip(f"link add cable netns {robot} type veth peer name cable netns {desk}")
        for name, address in zip(names, ADDRESSES, strict=True):
            for line in (f"addr add {address}/24 dev cable", "link set lo up", "link set cable up"):
                ip(f"-n {name} {line}")
            ip(f"-n {name} route add 224.0.0.0/4 dev cable")
        yield names
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name])


@pytest.mark.parametrize("network", [False, True])
def test_another_host_gets_in_only_with_the_network_on(hosts, emulator, monkeypatch, network):
    arm = emulator()
    words = ["--out", "log", "--namespace", "test", "--yes", *["--network"] * network]
    run = Wm("log", quick_system(), *words, *arm.options, host=hosts[0])
    arm.wait_until_exploring(run)
    monkeypatch.setenv("ROS_STATIC_PEERS", ADDRESSES[0])
    peer = Wm("stranger", "/test", python=[str(ROOT / "tests/ros_peer.py")], host=hosts[1])
    seen = json.loads(peer.finish())
    if network:
        assert "Stopped by the stop service" in run.finish(1)
    else:
        assert seen == {"heard": 0, "nodes": ["peer"]}
        run.process.terminate()
        run.finish()


def test_a_planner_on_another_host_tracks_until_the_link_is_cut(hosts, emulator, arm_model):
    bench = emulator()
    arm = FeetechArm(wm.load_system("so101"), bench.port, str(bench.calibration))
    arm.close()
    replace(arm_model, origin=arm.info.origin).save("model")  # The emulator moves the same twin.
    words = "control", "model", "--system", quick_system(), "--namespace", "test", "--network"
    words += "--goal", "joints:0.4,-0.8,0.5,0.6,0,0", "--duration", 60
    plant = Wm(*words, "--side", "plant", *bench.options, "--yes", host=hosts[0])
    planner = Wm(*words, "--side", "planner", "--json", host=hosts[1])
    bench.wait_until_exploring(plant)
    time.sleep(3)
    assert bench.report()["angles"][:5] == pytest.approx([0.4, -0.8, 0.5, 0.6, 0], abs=0.01)
    ip(f"-n {hosts[1]} link set cable down")
    bench.check_holding()
    assert "planner has been silent" in plant.finish(1)
    bench.check_parked()
    planner.process.terminate()
    assert json.loads(planner.finish().splitlines()[-1])["tracking_error"] < 0.01
