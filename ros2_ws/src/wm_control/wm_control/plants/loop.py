"""A whole run in one process: in real time (--direct), or as fast as it will go (--fast)."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from wm_control.arrays import Array
from wm_control.control.policy import Planner, Policy
from wm_control.errors import Fault
from wm_control.garbage import settle_memory
from wm_control.logs.bag_writer import BagWriter
from wm_control.logs.records import Event, Request, Sample
from wm_control.plants.clock import Clock
from wm_control.plants.cycle import Cycle
from wm_control.plants.operator import announce


def run_loop(
    cycle: Cycle,
    policy: Policy | None,
    out: str = "",
    *,
    real_time: bool,
    each_period: Callable[[], None] = lambda: None,
) -> None:
    """Returns when the run is over; `cycle.fault` then says if it went wrong."""
    planner = Planner(policy, cycle.offer) if policy else None
    with contextlib.ExitStack() as stack:
        writer = BagWriter(Path(out), cycle.info) if out else None
        if writer:
            stack.callback(writer.close)

        def record(item: Sample | Event) -> None:
            nonlocal writer
            try:
                if writer:
                    writer.write(item)
                    cycle.hear(Request("recording"))
            except Fault as fault:
                writer = None
                cycle.stop(str(fault), failed=True)

        def pass_on_events() -> None:
            for event in cycle.take_events():
                announce(event)
                record(event)
                if planner:
                    planner.notice(event)

        def plan(stamp: int, observation: Array, applied: Array | None) -> None:
            if planner:
                planner.answer(stamp, observation, applied)
                if planner.policy.request:
                    cycle.hear(planner.policy.request)

        if real_time:
            settle_memory()
        clock, applied = Clock(cycle.period, real_time=real_time), None
        while not cycle.done:
            stamp = clock.tick()
            each_period()
            if (observation := cycle.sense(stamp)) is not None:
                if cycle.delay == 0:
                    pass_on_events()
                    plan(stamp, observation, applied)
                if sample := cycle.act():
                    pass_on_events()
                    if cycle.delay:
                        plan(*sample)
                    record(sample)
                    applied = sample.action
            pass_on_events()
