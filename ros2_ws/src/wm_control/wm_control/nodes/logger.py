"""The logger node: a run's topics into a rosbag2."""

import time
from functools import partial
from pathlib import Path

from sensor_msgs.msg import JointState

from wm_control.errors import Fault, InputError
from wm_control.exits import say
from wm_control.logs.bag_writer import BagWriter, check_unused
from wm_control.logs.health import assess
from wm_control.logs.reading import read_log
from wm_control.logs.records import Event, Request, RunInfo
from wm_control.logs.stencil import stamp_of
from wm_control.logs.wire import COMMANDS, STATES
from wm_control.nodes.base import RECORDED, Follower, run_node
from wm_control.plants.operator import Operator

NAP = 0.2  # s
DRAIN = 0.15  # s without a message, after which none is still on its way
LONGEST_BATCH = 1.0  # s


class LoggerNode(Follower):
    def __init__(self, operator: Operator) -> None:
        super().__init__("logger", operator)
        if not self.run.out:
            raise InputError("The logger needs the parameter `out`, a new folder.")
        check_unused(Path(self.run.out))
        self._writer: BagWriter | None = None
        self._heard: set[str] = set()
        self._stamp = 0  # of the last message

    def start(self, info: RunInfo) -> None:
        self._writer = BagWriter(Path(self.run.out), info)
        for topic in (STATES, COMMANDS):
            on_joints = partial(self._on_joints, topic)
            self.create_subscription(JointState, topic, on_joints, RECORDED, raw=True)

    def on_event(self, event: Event) -> None:
        assert self._writer
        self._writer.write(event)

    def _on_joints(self, topic: str, message: bytes) -> None:
        assert self._writer
        self._stamp = stamp_of(message)
        self._writer.write_serialized(topic, self._stamp, message)
        self._heard.add(topic)
        self.last_state = time.monotonic()

    def listen(self) -> None:
        """In batches, since waking with each state would take a core from the planner."""
        if not (self.info and self._writer and len(self._heard) == 2):
            super().listen()
            return
        # The plant does not turn torque on until it hears this, and parks if it stops.
        self.request(Request("recording"))
        # Wake in mid-period, when the plan has been made.
        period = self.info.system.period
        time.sleep(NAP + (self._stamp / 1e9 + period / 2 - time.time() - NAP) % period)
        self._catch_up(patience=0)
        self._writer.flush()

    def _catch_up(self, patience: float) -> None:
        deadline = time.monotonic() + LONGEST_BATCH
        while self.spinner.spin(patience) and time.monotonic() < deadline:
            pass

    def work(self) -> int:
        try:
            self.follow()
            self._catch_up(patience=DRAIN)
        except Fault:
            self.request(Request("finish"))
            raise
        finally:
            if self._writer:
                self._writer.close()
        if self._writer:
            say(f"Logged to {self.run.out}")
        shows_coverage = not (self.run.model or self.run.summary)  # Under `wm`, that shows it.
        if self.end and shows_coverage and (log := read_log(self.run.out)):
            say(assess(log))
        return 0


def main() -> None:
    run_node(LoggerNode)


if __name__ == "__main__":
    main()
