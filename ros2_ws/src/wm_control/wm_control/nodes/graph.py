"""Each node graph as plain data, for the launch files and for `wm` alike.

Only the standard library may be imported here: ROS's launcher may run in another Python.
"""

import atexit
import json
import os
import re
import secrets
import tempfile
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from wm_control.errors import InputError
from wm_control.nodes import LAUNCHED
from wm_control.run import Run

NETWORK = "WM_CONTROL_NETWORK"  # An environment variable, since DDS starts before parameters do.
LOOPBACK_PROFILE = Path(__file__).parents[1] / "config" / "loopback.xml"
SIDES = ("both", "plant", "planner")


@dataclass(frozen=True)
class Graph:
    nodes: list[str]  # modules of this package, and executables of the same names
    parameters: dict[str, Any]  # of every node
    namespace: str
    environment: dict[str, str]

    def parameter_file(self) -> str:
        """A temporary one, in JSON, whose quotes stop ROS reading a text like 1e3 as a number."""
        text = json.dumps({"/**": {"ros__parameters": self.parameters}}, ensure_ascii=False)
        with tempfile.NamedTemporaryFile(suffix=".yaml", delete=False) as file:
            file.write(text.encode())
        atexit.register(Path(file.name).unlink, missing_ok=True)
        return file.name


def _graph(nodes: list[str], parameters: dict, namespace: str, network: bool) -> Graph:
    if namespace and not re.fullmatch(r"(/?[A-Za-z]\w*)(/[A-Za-z]\w*)*", namespace, re.ASCII):
        raise InputError(f"The namespace {namespace!r} must be letters, digits and underscores.")
    namespace = f"/{namespace.lstrip('/') or f'wm_{secrets.token_hex(4)}'}"
    # One BLAS thread: the products are small, and a second one only adds jitter.
    environment = {LAUNCHED: "1", NETWORK: str(int(network)), "OPENBLAS_NUM_THREADS": "1"}
    return Graph(nodes, parameters, namespace, environment)


def run_graph(run: Run, namespace: str = "", network: bool = False, side: str = "both") -> Graph:
    """The plant and its logger, and an explorer or MPC. Each `side` can have its own machine."""
    if side not in SIDES or (side != "both" and not namespace):
        raise InputError(
            f"A side is one of {', '.join(SIDES)}, and two sides need one --namespace."
        )
    plant = ["plant", "logger"] if run.out else ["plant"]
    planner = ["mpc" if run.model else "explorer"]
    nodes = {"both": plant + planner, "plant": plant, "planner": planner}[side]
    return _graph(nodes, asdict(run), namespace, network)


def train_graph(parameters: dict[str, Any]) -> Graph:
    return _graph(["trainer"], parameters, "", False)


def new_folder(name: str) -> str:
    return f"runs/{name}_{datetime.now():%Y%m%d_%H%M%S}_{secrets.token_hex(2)}"


def confine_to_loopback() -> None:
    """Call before `rclpy.init`. Does nothing for a run that was opened to the network."""
    if os.environ.get(NETWORK) != "1":
        for name in (
            "ROS_STATIC_PEERS",
            "ROS_DISCOVERY_SERVER",
            "ROS_LOCALHOST_ONLY",
            "FASTDDS_BUILTIN_TRANSPORTS",
        ):
            os.environ.pop(name, None)
        os.environ.update(
            RMW_IMPLEMENTATION="rmw_fastrtps_cpp",
            ROS_AUTOMATIC_DISCOVERY_RANGE="SYSTEM_DEFAULT",
            FASTRTPS_DEFAULT_PROFILES_FILE=str(LOOPBACK_PROFILE),
            FASTDDS_DEFAULT_PROFILES_FILE=str(LOOPBACK_PROFILE),
        )
