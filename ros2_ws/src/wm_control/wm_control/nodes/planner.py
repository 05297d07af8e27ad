"""A node that answers each state with a plan."""

import time
from functools import partial

import numpy as np
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from wm_control.control.policy import Planner, Policy
from wm_control.logs.records import Event, RunInfo
from wm_control.logs.stencil import Decoder
from wm_control.logs.wire import COMMANDS, JOINT_STATE, STATES, Layout
from wm_control.nodes.base import NEWEST, PLAN, Follower
from wm_control.nodes.plans import Plans


class PlannerNode(Follower):
    def make_policy(self, info: RunInfo) -> Policy:
        raise NotImplementedError

    def after_plan(self, stamp: int) -> None:
        """Called once it is on its way."""

    def start(self, info: RunInfo) -> None:
        policy, plans = self.make_policy(info), Plans(info.system)
        publisher = self.create_publisher(JointTrajectory, PLAN, NEWEST)
        self.planner = Planner(policy, lambda plan: publisher.publish(plans.encode(plan)))
        self._newest: dict[str, tuple[int, list[float]]] = {COMMANDS: (0, []), STATES: (0, [])}
        self._asked = False
        for topic, layout in ((COMMANDS, Layout.of_commands), (STATES, Layout.of_states)):
            decoder = Decoder(JOINT_STATE, layout(info.system).pick)
            on_joints = partial(self._on_joints, topic, decoder)
            # The newest only: a planner that is behind must not work through old states.
            self.create_subscription(JointState, topic, on_joints, NEWEST, raw=True)

    def on_event(self, event: Event) -> None:
        self.planner.notice(event)

    def _on_joints(self, topic: str, decoder: Decoder, raw: bytes) -> None:
        self.last_state = time.monotonic()
        try:
            self._newest[topic] = decoder.read(raw)
        except (ValueError, IndexError):
            return
        (applied_at, applied), (stamp, observation) = self._newest.values()
        if applied_at == stamp:
            planned = self.planner.answer(stamp, np.array(observation), np.array(applied))
            if self.planner.policy.request and not self._asked:
                self._asked = True
                self.request(self.planner.policy.request)
            if planned:
                self.after_plan(stamp)
