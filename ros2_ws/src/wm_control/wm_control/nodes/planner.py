"""A node that answers each state with a plan."""

import time
from functools import partial

import numpy as np
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from wm_control.arrays import Array
from wm_control.control.policy import Planner, Policy
from wm_control.logs.records import Event, RunInfo
from wm_control.logs.wire import COMMANDS, STATES, Layout, nanoseconds
from wm_control.nodes.base import NEWEST, PLAN, Follower
from wm_control.nodes.messages import Plans


class PlannerNode(Follower):
    def make_policy(self, info: RunInfo) -> Policy:
        raise NotImplementedError

    def after_plan(self, stamp: int, planned: bool) -> None:
        """For what may wait until the plan is on its way."""

    def start(self, info: RunInfo) -> None:
        self.planner, self._plans = Planner(self.make_policy(info)), Plans(info.system)
        self._publisher = self.create_publisher(JointTrajectory, PLAN, NEWEST)
        self._newest: dict[str, tuple[int, Array]] = {}
        self._asked = False
        # The newest only: a planner that is behind must not work through old states.
        for topic, layout in (
            (COMMANDS, Layout.of_commands(info.system)),
            (STATES, Layout.of_states(info.system)),
        ):
            self.create_subscription(
                JointState, topic, partial(self._on_joints, topic, layout), NEWEST
            )

    def on_event(self, event: Event) -> None:
        self.planner.notice(event)

    def _on_joints(self, topic: str, layout: Layout, message: JointState) -> None:
        self.last_state, stamp = time.monotonic(), nanoseconds(message.header.stamp)
        try:
            self._newest[topic] = stamp, np.array(layout.unpack(message))
        except (ValueError, IndexError):
            return
        if [at for at, _ in self._newest.values()] == [stamp, stamp]:
            plan = self.planner.plan(stamp, self._newest[STATES][1], self._newest[COMMANDS][1])
            self._publisher.publish(self._plans.encode(plan))
            if self.planner.policy.request and not self._asked:
                self._asked = True
                self.request(self.planner.policy.request)
            self.after_plan(stamp, len(plan.actions) > 0)
