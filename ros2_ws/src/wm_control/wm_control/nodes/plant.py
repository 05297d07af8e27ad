"""The plant node: the clock of a run, with a twin or an arm behind the guard."""

import time
from pathlib import Path

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.duration import Duration
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory

from wm_control.control.summary import Durations
from wm_control.errors import InputError
from wm_control.exits import say
from wm_control.logs.bag_writer import check_unused
from wm_control.logs.records import Request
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
    settle_memory,
)
from wm_control.nodes.diagnostics import Diagnostics
from wm_control.nodes.driver_arm import DriverArm
from wm_control.nodes.messages import JointStates, Plans
from wm_control.plants.arm_cycle import ArmCycle
from wm_control.plants.clock import Clock
from wm_control.plants.cycle import Cycle
from wm_control.plants.operator import Operator, announce
from wm_control.plants.setup import open_cycle, system_of, warning_before_moving
from wm_control.plants.viewer import viewing

DELAY = 1  # A plan made from one state starts with the next.
SLACK = 0.0003  # s before a period begins, in which no more messages are taken


class PlantNode(WmNode):
    def __init__(self, operator: Operator) -> None:
        super().__init__("plant", operator)
        self._run = run = self.read_run()
        system = system_of(run)
        if run.out:
            check_unused(Path(run.out))
        self._cycle: Cycle = (
            ArmCycle(run, DriverArm(self, system, run.driver, run.calibration), DELAY)
            if run.driver
            else open_cycle(run, system, DELAY)
        )
        cycle, self._plans = self._cycle, Plans(system)
        self._round_trips, self._sent = Durations(), (0, 0.0)  # the last state's stamp, and when
        if run.is_real and not run.confirmed:
            say(warning_before_moving(cycle.system))
            raise InputError("Nothing has moved. When that space is clear, add confirmed:=true.")
        self._states = (
            self.create_publisher(JointState, STATES, RECORDED),
            JointStates(Layout.of_states(system)),
        )
        self._commands = (
            self.create_publisher(JointState, COMMANDS, RECORDED),
            JointStates(Layout.of_commands(system)),
        )
        self._publish_event = self.json_publisher(EVENTS, LATCHED)
        self._publish_counts = self.json_publisher(COUNTS, NEWEST)
        self.json_publisher(RUN_INFO, LATCHED)(cycle.info)
        self.create_subscription(JointTrajectory, PLAN, self._on_plan, NEWEST)
        self.subscribe_json(REQUESTS, Request, RECORDED, cycle.hear)
        self._serve("stop", Request("hold", "Stopped by the stop service."))
        self._serve("park", Request("finish"))
        self._diagnostics = Diagnostics(self)

    def _on_plan(self, message: JointTrajectory) -> None:
        plan = self._plans.decode(message)
        self._cycle.offer(plan)
        if len(plan.actions):  # One for an older state took at least a period more.
            self._round_trips.add(
                time.monotonic() - self._sent[1] + (self._sent[0] - plan.stamp) / 1e9
            )

    def _serve(self, name: str, request: Request) -> None:
        def respond(_: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            self._cycle.hear(request)
            response.success = True
            return response

        self.create_service(Trigger, name, respond)

    def work(self) -> int:
        cycle = self._cycle
        with viewing(cycle.twin if self._run.view else None) as show:
            settle_memory()
            clock = Clock(cycle.period)
            while not cycle.done:
                # At least once, so that even a plant that is behind hears its planner.
                self.spinner.spin_once(0)
                while (remaining := clock.remaining() - SLACK) > 0:
                    self.spinner.spin_once(remaining)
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
            self._sent = stamp, time.monotonic()
            for (publisher, states), values in (
                (self._commands, sample.action),
                (self._states, sample.observation),
            ):
                publisher.publish(states.encode(stamp, values))
        if cycle.done:
            self._publish_event(events[-1])
        if self._diagnostics.due():
            level = DiagnosticStatus.ERROR if cycle.fault else DiagnosticStatus.OK
            for name, ms in self._round_trips.percentiles_ms().items():
                cycle.counts[f"round_trip_{name}_us"] = round(1e3 * ms)
            self._diagnostics.publish(level, cycle.fault or "running", cycle.counts)
            self._publish_counts(dict(cycle.counts))


def main() -> None:
    run_node(PlantNode)


if __name__ == "__main__":
    main()
