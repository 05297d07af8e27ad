"""What every plant does each period: sense, take the current plan's entry, guard it, apply it."""

from abc import ABC, abstractmethod
from collections import Counter, deque
from typing import Any

import numpy as np

from wm_control.arrays import Array
from wm_control.logs.records import PLAN_LIFE, Event, Plan, Request, RunInfo, Sample
from wm_control.run import LOG_SECONDS, Run

SILENCE = 2.0  # s without a word from the planner or the logger, after which the run is over
PATIENCE = 120.0  # s to wait for them at the start, which includes compiling on a slow machine


class Cycle(ABC):
    """Call `sense` and, unless it gives None, `act`. A plan may be offered at any time."""

    def __init__(self, run: Run, info: RunInfo, delay: int) -> None:
        self.info, self.system, self.delay = info, info.system, delay
        self.period = round(info.system.period * 1e9)  # ns
        seconds = run.duration or (0 if run.episodes or run.model else LOG_SECONDS)
        self._periods_left = max(info.system.steps(seconds), 1) if seconds else np.inf
        self._episodes_left = run.episodes or np.inf
        self._events: list[Event] = []
        self.counts: Counter[str] = Counter()
        self.done = False
        self.fault: str | None = None
        self.stamp = 0
        self._published: deque[int] = deque(maxlen=64)
        self._plan = Plan(0, np.zeros((0, 0)))
        self._heard = {"planner": 0} | ({"logger": 0} if run.out else {})
        self._first_stamp = 0

    @abstractmethod
    def sense(self, stamp: int) -> Array | None:
        """The observation at this stamp, or None if there is none to trust."""

    @abstractmethod
    def act(self) -> Sample | None:
        """Apply this period's command."""

    @abstractmethod
    def stop(self, message: str = "", *, failed: bool = False, hold: bool = False) -> None:
        """End the run: an arm parks, or with `hold` stays where it is."""

    def close(self) -> None:  # noqa: B027
        """Let go of the hardware."""

    @property
    def twin(self) -> Any:
        """The wm_sim twin behind this plant, if it is one."""
        return None

    def offer(self, plan: Plan) -> bool:
        """Whether it is taken. Only a plan made from one of this plant's recent states is."""
        stamp, actions = plan
        is_recent = stamp in self._published and stamp >= self._plan.stamp
        fits = not len(actions) or actions.shape[1:] == (len(self.system.actions),)
        if not (is_recent and fits and np.isfinite(actions).all()):
            self.counts["rejected_plans"] += 1
            return False
        self._plan, self._heard["planner"] = plan, self.stamp
        return True

    def hear(self, request: Request) -> None:
        if request.request == "recording":
            self._heard["logger"] = self.stamp
        else:
            failed = request.request != "finish"
            self.stop(request.message, failed=failed, hold=request.request == "hold")

    def take_events(self) -> list[Event]:
        events, self._events = self._events, []
        return events

    def _tick(self, stamp: int, *, running: bool) -> None:
        if running:
            self.counts["skipped_periods"] += round((stamp - self.stamp) / self.period) - 1
        if self.stamp and (stall := (stamp - self.stamp) / 1e9) > SILENCE:
            self._abort(f"The plant stalled for {stall:.0f} s. Is this machine overloaded?")
        self.stamp, self._first_stamp = stamp, self._first_stamp or stamp
        for who, heard in self._heard.items():
            limit = SILENCE if heard else PATIENCE
            if stamp - (heard or self._first_stamp) > limit * 1e9:
                self._abort(f"The {who} has been silent for {limit:g} s. Is it still running?")

    def _abort(self, message: str) -> None:
        self.stop(message, failed=True)

    @property
    def _ready(self) -> bool:
        """Whether the planner is warm and the logger is recording."""
        return all(self._heard.values())

    @property
    def _time_is_up(self) -> bool:
        return min(self._periods_left, self._episodes_left) <= 0

    def _planned(self, since: int) -> Array | None:
        """This period's entry of a plan made since that stamp, or None if it has expired."""
        made, actions = self._plan
        awaited = self._published[-1 - self.delay] if len(self._published) > self.delay else 0
        self.counts["periods"] += 1
        self.counts["missed_deadlines"] += since <= awaited and made < awaited
        index = round((self.stamp - made) / self.period) - self.delay
        is_alive = made >= since and 0 <= index < min(len(actions), PLAN_LIFE)
        return actions[index] if is_alive else None

    def _emit(self, event: Any, message: str = "") -> None:
        self._events.append(Event(self.stamp, event, message))

    def _fail(self, message: str) -> None:
        self.fault = self.fault or message
        self._emit("fault", message)

    def _end(self) -> None:
        self.done = True
        self._events.append(Event(self.stamp, "end", counts=dict(self.counts)))
