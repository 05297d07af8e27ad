"""The cycle of a twin that can simply be put back to its start: the pendulum, and CartPole."""

import numpy as np

from wm_control.arrays import Array
from wm_control.logs.records import RunInfo, Sample
from wm_control.plants.cycle import Cycle
from wm_control.run import Run
from wm_control.safety.bounds import nearest_allowed
from wm_sim.twin import Twin


class EpisodeCycle(Cycle):
    def __init__(self, run: Run, info: RunInfo, delay: int, twin: Twin) -> None:
        super().__init__(run, info, delay)
        self._twin, self._exploring = twin, not run.model
        self._rng = np.random.default_rng([run.seed, 1])  # Apart from the explorer's numbers.
        self._idle = nearest_allowed(self.system, np.zeros(len(self.system.actions)))
        self._action, self._observation = self._idle, twin.observe()
        self._began: int | None = None
        self._stopping = False

    @property
    def twin(self) -> Twin:
        return self._twin

    def stop(self, message: str = "", *, failed: bool = False, hold: bool = False) -> None:
        if failed and not self._stopping:
            self._fail(message)
        self._stopping = True

    def sense(self, stamp: int) -> Array:
        elapsed = (stamp - self.stamp) / 1e9
        self._tick(stamp, running=self._began is not None)
        if self._began is not None:
            self._twin.step(self._action, elapsed)
        elif self._ready and not self._stopping:
            self._twin.reset(self._rng, exploring=self._exploring)
            self._began = stamp
            self._emit("start")
        self._published.append(stamp)
        self._observation = self._twin.observe()
        return self._observation

    def act(self) -> Sample:
        if self._began is not None:
            planned = self._planned(self._began)
            self._action = self._idle if planned is None else nearest_allowed(self.system, planned)
            corrected = planned is not None and planned.tolist() != self._action.tolist()
            self.counts["guard_corrections"] += corrected
            self._periods_left -= 1
            age = (self.stamp - self._began) // self.period
            over = self._exploring and age >= self.system.exploration.steps
            if self._twin.failed or over or self._stopping or self._periods_left <= 0:
                self._emit("failure" if self._twin.failed else "timeout")
                self._began, self._episodes_left = None, self._episodes_left - 1
                if self._twin.failed and not self._exploring:
                    self.stop(f"{self.system.name} failed after {age} steps.", failed=True)
        if self._began is None and (self._stopping or self._time_is_up):
            self._end()
        return Sample(self.stamp, self._observation, self._action)
