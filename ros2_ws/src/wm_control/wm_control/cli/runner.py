"""Carries out a run: checks it, asks before a real arm moves, and starts it where it is to run."""

import contextlib
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from wm_control.control.explorers import make_explorer
from wm_control.control.mpc import Mpc
from wm_control.control.policy import Policy
from wm_control.control.summary import Summary
from wm_control.errors import InputError
from wm_control.exits import say
from wm_control.logs.bag_writer import check_unused
from wm_control.logs.records import LIVE_DELAY
from wm_control.models.model import load_model
from wm_control.nodes.graph import run_graph
from wm_control.nodes.processes import has_ros, launch
from wm_control.plants.cycle import Cycle
from wm_control.plants.loop import run_loop
from wm_control.plants.operator import Operator
from wm_control.plants.setup import open_cycle, system_of, warning_before_moving
from wm_control.plants.viewer import viewing
from wm_control.run import Run


@dataclass(frozen=True)
class Venue:
    fast: bool = False
    direct: bool = False
    network: bool = False
    namespace: str = ""
    side: str = "both"


@dataclass(frozen=True)
class Outcome:
    status: int
    interrupted: bool
    summary: Summary | None = None


def confirm(warning: str, confirmed: bool) -> None:
    say(warning)
    if not confirmed:
        say("Press Enter to go on, or Ctrl-C to leave it.")
        answer = sys.stdin.readline() if sys.stdin else ""
        if not answer or answer.strip().lower() not in ("", "y", "yes"):
            raise InputError("Nothing has moved. Press Enter at the prompt, or pass --yes.")


def execute(run: Run, venue: Venue) -> Outcome:
    _check_options(run, venue)
    over_ros, system = has_ros() and not (venue.fast or venue.direct), system_of(run)
    if run.out and venue.side != "planner":
        check_unused(Path(run.out))
    if run.driver or venue.side == "planner":  # Only the nodes can reach the plant.
        if venue.side != "planner":
            confirm(warning_before_moving(system), run.confirmed)
        return _over_ros(run, venue)

    # Whatever can be refused is refused here, before the question and before any process starts.
    delay = system.delay if venue.fast and not system.is_arm else LIVE_DELAY
    with contextlib.closing(open_cycle(run, system, delay)) as cycle:
        policy = _policy(run, cycle, timed=not venue.fast)
        if run.port:
            confirm(warning_before_moving(cycle.system), run.confirmed)
        if not over_ros:
            return _in_process(run, cycle, policy, real_time=not venue.fast)
    return _over_ros(run, venue)


def _check_options(run: Run, venue: Venue) -> None:
    if sum(map(bool, (venue.fast, run.view, run.port, run.driver))) > 1:
        raise InputError("--fast, --view, --port and --driver do not go together. Choose one.")
    needs_ros = run.driver or venue.network or venue.namespace or venue.side != "both"
    if needs_ros and (venue.fast or venue.direct or not has_ros()):
        raise InputError(
            "--driver, --network, --namespace and --side need ROS 2, and not --fast or --direct."
        )


def _policy(run: Run, cycle: Cycle, *, timed: bool) -> Policy:
    if run.model:
        mpc = Mpc(run, load_model(run.model), cycle.info, cycle.delay, timed=timed)
        if not (timed or run.duration or mpc.controller.objective.duration < float("inf")):
            raise InputError("With --fast nothing can be streamed, and this goal would never end.")
        return mpc
    return make_explorer(cycle.system, run.seed, None if cycle.delay else lambda: cycle.twin.state)


def _in_process(run: Run, cycle: Cycle, policy: Policy, *, real_time: bool) -> Outcome:
    with Operator() as operator, viewing(cycle.twin if run.view else None) as show:

        def each_period() -> None:
            operator.steer(cycle)
            show()

        run_loop(cycle, policy, run.out, real_time=real_time, each_period=each_period)
    summary = policy.conclude(cycle.counts) if isinstance(policy, Mpc) else None
    return Outcome(int(cycle.fault is not None), operator.wants_stop, summary)


def _over_ros(run: Run, venue: Venue) -> Outcome:
    with tempfile.TemporaryDirectory() as scratch, Operator() as operator:
        file = Path(scratch, "summary.json")
        run = replace(run, confirmed=True, summary=str(file))
        graph = run_graph(run, venue.namespace, venue.network, venue.side)
        say(f"ROS 2 nodes in {graph.namespace}: {', '.join(graph.nodes)}")
        status = launch(graph, operator)
        summary = msgspec.json.decode(file.read_bytes(), type=Summary) if file.exists() else None
    return Outcome(status, operator.wants_stop, summary)
