"""An arm's run: wait, unfold, follow plans behind the guard, brake, park, release."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from wm_control.arrays import Array
from wm_control.errors import InputError
from wm_control.logs.records import Sample
from wm_control.plants.arm import Arm, ArmFault, Blocked, Lost
from wm_control.plants.cycle import Cycle
from wm_control.run import Run
from wm_control.safety.clearance import path_margins, settled
from wm_control.safety.contact import ContactDetector
from wm_control.safety.guard import Guard
from wm_control.safety.transit import transit

BRAKE, SETTLE = 2.0, 0.5  # s before parking; s after unfolding and before releasing
NEAR_REST = 0.3  # rad within which the table may be carrying the arm, and torque may go off
NOTABLE_CORRECTION = 1e-3  # rad
HOLDING = "The arm is holding. Clear its way, then run `wm park`."

Script = Iterator[None]  # Each turn sets one period's command.


class ArmCycle(Cycle):
    def __init__(self, run: Run, arm: Arm, delay: int, *, only_park: bool = False) -> None:
        super().__init__(run, arm.info, delay)
        self._arm, self._guard = arm, Guard(self.system)
        self._contact = ContactDetector(self.system)
        self._checked = 0  # the stamp of its last update
        self._episode_periods = self.system.exploration.steps if run.episodes else np.inf
        self._angles = self._command = self._rest = np.zeros(0)
        self._engaged = self._running = self._stopping = self._landing = False
        self._script = self._park_only() if only_park else self._whole_run()
        if only_park:
            self._heard.clear()
        # All of this also compiles now what would otherwise compile with torque on.
        ready = self.system.ready
        if objection := self._guard.objection(np.zeros(1), ready[None]):
            raise InputError(f"poses.ready is not allowed: {objection}.")
        goals = settled(self._guard.scene, self._guard.admit(ready, ready, ready), 0.0)
        ContactDetector(self.system).update(ready, goals)

    @property
    def twin(self) -> Any:
        return getattr(self._arm, "twin", None)

    def close(self) -> None:
        self._arm.close()

    def stop(self, message: str = "", *, failed: bool = False, hold: bool = False) -> None:
        if self.done or (self._stopping and not hold):
            return
        if self._running and not failed:
            self._emit("timeout")
        if hold and self._engaged:
            self._fail(f"{message}\n{HOLDING}")
        elif failed:
            self._fail(message)
        self._running, self._stopping = False, True
        # To hold is to leave the last goal latched. Its error is what carries the arm's weight.
        self._script = self._park() if self._engaged and not hold else iter(())
        if hold or not self._engaged:
            self._end()

    def sense(self, stamp: int) -> Array | None:
        self._tick(stamp, running=self._running)
        try:
            angles = None if self.done else self._arm.read(stamp)
        except ArmFault as fault:
            self._suffer(fault)
            return None
        if angles is None:
            self.counts["skipped_periods"] += self._running
            return None
        self._angles = angles
        self._published.append(stamp)
        if not self._engaged:
            self._command = angles if self._arm.held is None else self._arm.held
        return angles

    def act(self) -> Sample | None:
        try:
            if self._engaged:
                self._check_contact()
            if not self.done and next(self._script, True):
                self._end()
            if self._engaged and not self.done:
                self._arm.write(self._command)
        except ArmFault as fault:
            self._suffer(fault)
            return None
        return Sample(self.stamp, self._angles, self._command)

    def _suffer(self, fault: ArmFault) -> None:
        if isinstance(fault, Lost):
            self._fail(str(fault))
            self._end()
            return
        if isinstance(fault, Blocked) and self._engaged:
            self._command = self._contact.resting_goals(self._angles, self._command)
            try:
                self._arm.engage(self._command)
            except ArmFault as another:
                self._fail(f"{fault}\n{another}")
                self._end()
                return
        elif self._stopping:  # It is parking already, and goes on.
            self._fail(str(fault))
        self.stop(str(fault), failed=True, hold=isinstance(fault, Blocked))

    def _check_contact(self) -> None:
        supported = not self._running and self._from_rest(self._command).max() < NEAR_REST
        periods, self._checked = (self.stamp - self._checked) // self.period, self.stamp
        j = self._contact.update(self._angles, self._command, periods, supported=supported)
        if j is not None and supported and self._landing:  # A zero is off, and the table is early.
            self._script = self._let_go()
        elif j is not None:
            raise Blocked(
                f"{list(self.system.observations)[j]} is blocked at {self._angles[j]:.2f} rad, "
                f"{abs(self._command[j] - self._angles[j]):.2f} from its goal. Remove what it hit; "
                "if nothing, check its cable and lighten the load."
            )

    def _from_rest(self, pose: Array) -> Array:
        return np.abs(pose - self._rest) * ~self.system.grippers

    def _whole_run(self) -> Script:
        while not self._ready:
            yield
        self._choose_rest()
        route = self._route(self._ready_pose())
        self._engage()
        yield from self._play(route)
        yield from self._wait(SETTLE)
        while not self._time_is_up:
            yield from self._episode()
        self._stopping = True
        yield from self._park()

    def _park_only(self) -> Script:
        if self._arm.held is not None:
            self._choose_rest()
            self._engage()
            self._stopping = True
            yield from self._park()

    def _episode(self) -> Script:
        began, periods = self.stamp, min(self._episode_periods, self._periods_left)
        self._running = True
        self._emit("start")
        while self._running:
            if (planned := self._planned(began)) is not None:
                self._command = self._guard.admit(planned, self._command, self._angles)
                correction = np.abs(self._command - planned).max()
                self.counts["guard_corrections"] += int(correction > NOTABLE_CORRECTION)
            if (self.stamp - began) // self.period + 1 >= periods:
                self._running = False
                self._emit("timeout")
            yield
        self._periods_left -= periods
        self._episodes_left -= 1

    def _park(self) -> Script:
        yield from self._wait(BRAKE)
        ready = self._ready_pose()
        if self._from_rest(self._command).max() > self._from_rest(ready).max() / 2:
            yield from self._play(self._route(ready))
        self._landing = self._arm.can_release
        yield from self._play(self._route(self._rest))
        yield from self._wait(SETTLE)
        yield from self._let_go()

    def _let_go(self) -> Script:
        if (distances := self._from_rest(self._angles)).max() > NEAR_REST and self._arm.can_release:
            name = list(self.system.observations)[distances.argmax()]
            raise Blocked(
                f"{name} stopped {distances.max():.2f} rad short of rest, so torque stays on."
            )
        self._engaged = False
        self._arm.release()
        self._emit("release")
        yield

    def _choose_rest(self) -> None:
        """Where it was found, unless it was holding itself in the air."""
        self._rest, poses = self._command, self.system.poses
        if self._arm.held is not None and self._arm.can_release and poses:
            folded = np.array(poses.rest, float)
            self._rest = self._rest if self._from_rest(folded).max() < NEAR_REST / 2 else folded

    def _ready_pose(self) -> Array:
        return self.system.ready if self.system.poses else self._command.clip(*self.system.bounds)

    def _route(self, end: Array) -> Array:
        end = np.where(self.system.grippers, self._command, end)
        route = transit(self.system, self._guard.scene, self._command, end)
        boxes = path_margins(self._guard.scene, route)[:, 2]
        if boxes.min() < min(boxes[0], boxes[-1], 0) - 1e-3:
            raise Blocked(
                "Every way between rest and poses.ready crosses a keep-out box. Move one."
            )
        return route

    def _engage(self) -> None:
        self._engaged = True
        self._emit("engage")
        self._arm.engage(self._command)

    def _play(self, route: Array) -> Script:
        for self._command in route:
            yield

    def _wait(self, seconds: float) -> Script:
        for _ in range(self.system.steps(seconds)):
            yield
