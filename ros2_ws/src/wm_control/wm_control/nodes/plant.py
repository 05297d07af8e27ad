"""The plant node: the clock of a run, with a twin or an arm behind the guard."""

import time
from collections.abc import Callable
from pathlib import Path

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.duration import Duration
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory

from wm_control.arrays import Array
from wm_control.control.summary import Durations
from wm_control.errors import InputError
from wm_control.exits import say
from wm_control.garbage import settle_memory
from wm_control.logs.bag_writer import check_unused
from wm_control.logs.records import LIVE_DELAY, Request
from wm_control.logs.stencil import joint_stencil
from wm_control.logs.wire import COMMANDS, EVENTS, RUN_INFO, STATES, Layout
from wm_control.nodes.base import (
    COUNTS,
    LATCHED,
    NEWEST,
    PLAN,
    RECORDED,
    REQUESTS,
    WmNode,
    run_node,
)
from wm_control.nodes.diagnostics import Diagnostics
from wm_control.nodes.driver_arm import DriverArm
from wm_control.nodes.plans import Plans
from wm_control.plants.arm_cycle import ArmCycle
from wm_control.plants.clock import Clock
from wm_control.plants.cycle import Cycle
from wm_control.plants.operator import Operator, announce
from wm_control.plants.setup import open_cycle, system_of, warning_before_moving
from wm_control.plants.viewer import viewing

SLACK = 0.0003  # s before a period begins, in which no more messages are taken
REPORT_INTERVAL = 10**9  # ns
REPORT_AT = 0.6  # of the way through a period, by when its plan has come


class PlantNode(WmNode):
    def __init__(self, operator: Operator) -> None:
        super().__init__("plant", operator)
        self._run = self.read_run()
        self._cycle = cycle = self._open_cycle()
        if self._run.is_real and not self._run.confirmed:
            say(warning_before_moving(cycle.system))
            raise InputError("Nothing has moved. When that space is clear, add confirmed:=true.")
        self.json_publisher(RUN_INFO, LATCHED)(cycle.info)  # First: the other nodes wait for it.
        self._plans, self._round_trips = Plans(cycle.system), Durations()
        self._sent_stamp, self._sent_at = 0, 0.0  # of the last state; monotonic s
        self._publish_state = self._joints_publisher(STATES, Layout.of_states(cycle.system))
        self._publish_command = self._joints_publisher(COMMANDS, Layout.of_commands(cycle.system))
        self._publish_event = self.json_publisher(EVENTS, LATCHED)
        self._publish_counts = self.json_publisher(COUNTS, NEWEST)
        self.create_subscription(JointTrajectory, PLAN, self._on_plan, NEWEST, raw=True)
        self.subscribe_json(REQUESTS, Request, RECORDED, cycle.hear)
        self._serve("stop", Request("hold", "Stopped by the stop service."))
        self._serve("park", Request("finish"))
        self._diagnostics = Diagnostics(self)

    def work(self) -> int:
        cycle = self._cycle
        with viewing(cycle.twin if self._run.view else None) as show:
            settle_memory()
            clock, reported = Clock(cycle.period), 0
            while not cycle.done:
                if cycle.stamp - reported >= REPORT_INTERVAL:
                    reported = cycle.stamp
                    self._listen(clock, (1 - REPORT_AT) * cycle.system.period)
                    self._report()
                self._listen(clock, SLACK)
                stamp = clock.tick()
                self.operator.steer(cycle)
                self._period(stamp)
                show()
        cycle.close()
        for publisher in self.publishers:
            if publisher.topic_name.endswith((STATES, COMMANDS, EVENTS)):
                publisher.wait_for_all_acked(Duration(seconds=0.3))
        time.sleep(0.05)
        return int(cycle.fault is not None)

    def _open_cycle(self) -> Cycle:
        run, system = self._run, system_of(self._run)
        if run.out:
            check_unused(Path(run.out))
        if run.driver:
            return ArmCycle(run, DriverArm(self, system, run.driver, run.calibration), LIVE_DELAY)
        return open_cycle(run, system, LIVE_DELAY)

    def _joints_publisher(self, topic: str, layout: Layout) -> Callable[[int, Array], None]:
        publisher = self.create_publisher(JointState, topic, RECORDED)
        stencil = joint_stencil(layout)
        return lambda stamp, values: publisher.publish(stencil.write(stamp, values.tolist()))

    def _serve(self, name: str, request: Request) -> None:
        def respond(_: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            self._cycle.hear(request)
            response.success = True
            return response

        self.create_service(Trigger, name, respond)

    def _listen(self, clock: Clock, spare: float) -> None:
        """Until `spare` s before the next period. Even a plant that is behind listens once."""
        self.spinner.spin(clock.remaining() - spare)
        while (remaining := clock.remaining() - spare) > 0:
            self.spinner.spin(remaining)

    def _on_plan(self, raw: bytes) -> None:
        plan = self._plans.decode(raw)
        if self._cycle.offer(plan) and len(plan.actions):
            older = (self._sent_stamp - plan.stamp) / 1e9  # than the last state
            self._round_trips.add(time.monotonic() - self._sent_at + older)

    def _period(self, stamp: int) -> None:
        cycle = self._cycle
        sample = None if cycle.sense(stamp) is None else cycle.act()
        events = cycle.take_events()
        # A planner must know of a start before its state, and a logger has all before the end.
        for event in events:
            announce(event)
            if event.event != "end":
                self._publish_event(event)
        if sample:
            self._sent_stamp, self._sent_at = stamp, time.monotonic()
            self._publish_command(stamp, sample.action)
            self._publish_state(stamp, sample.observation)
        if cycle.done:
            self._publish_event(events[-1])

    def _report(self) -> None:
        cycle = self._cycle
        for name, ms in self._round_trips.percentiles_ms().items():
            cycle.counts[f"round_trip_{name}_us"] = round(1e3 * ms)
        level = DiagnosticStatus.ERROR if cycle.fault else DiagnosticStatus.OK
        self._diagnostics.publish(level, cycle.fault or "running", cycle.counts)
        self._publish_counts(dict(cycle.counts))


def main() -> None:
    run_node(PlantNode)


if __name__ == "__main__":
    main()
