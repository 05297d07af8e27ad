"""A control run: the controller as a policy, with the watch that is kept on it."""

import pathlib
from time import perf_counter

import numpy as np

from wm_control.arrays import Array
from wm_control.control.controller import Controller
from wm_control.control.gate import check_model_for_arm
from wm_control.control.policy import Policy
from wm_control.control.summary import Durations, Errors, Summary
from wm_control.errors import InputError
from wm_control.logs.options import LogOptions
from wm_control.logs.records import Request, RunInfo
from wm_control.models.model import Model
from wm_control.run import Run

SURPRISE_MEMORY = 0.5  # s over which live prediction error is averaged
SURPRISE_FACTOR, SURPRISE_FLOOR = 6.0, 0.015  # times the table's RMS error; rad at least


class Mpc(Policy):
    def __init__(self, run: Run, model: Model, info: RunInfo, delay: int, *, timed: bool) -> None:
        """Refuses what it must, and is compiled and warm, before anything moves."""
        check_model_for_arm(model, info, run.model)
        self._run, self._system = run, info.system
        self.name = run.follow or run.goal or info.system.planner.goal or ""
        if not self.name or (run.follow and run.goal):
            raise InputError("Give one of --goal and --follow.")
        goal: object = self.name
        if run.follow:
            from wm_control.control.goals.follow import read_path  # Arrow is large.

            options = LogOptions(run.units or None, run.calibration or None, run.arm or None)
            goal = read_path(pathlib.Path(run.follow), info.system, run.episode, options)
        budget = run.budget / 1e3 or (info.system.period / 2 if timed else None)
        self.controller = Controller(
            model, goal, seed=run.seed, budget=budget, delay=delay, system=info.system
        )
        if run.baseline and self.controller.objective.target(np.zeros(1)) is None:
            raise InputError(f"{self.name} has no path to send straight to the servos.")
        ahead = self.controller.estimator.check_steps * model.period
        self._expected = model.table.rmse(ahead) if model.table else None
        self.plan_times, self._predictions, self._tracking = Durations(), Errors(), Errors()
        self._trace: list[Array] = []  # rows of time and tracking errors, for a report only
        self._warm_up()

    def set_goal(self, goal: str) -> None:
        self.controller.goal, self.name = goal, goal

    def begin(self) -> None:
        self.controller.reset()
        self._surprise = np.zeros(len(self._system.scored))

    def plan(self, time: float, observation: Array, applied: Array | None) -> Array:
        controller, started = self.controller, perf_counter()
        goal = controller.objective
        if self._run.baseline:
            plan = self._straight_to_servos(time, observation)
        else:
            controller.act(observation, applied, time)
            plan = controller.plan
        self.plan_times.add(perf_counter() - started)
        self._tracking.add(error := goal.error(observation, time))
        if self._run.report and error is not None:
            self._trace.append(np.append(time, error))
        if controller.estimator.error is not None:
            self._watch(controller.estimator.error[self._system.scored])
        if not self._run.duration and time - (controller.goal_began or 0) >= goal.duration:
            self.request = Request("finish")
        return plan

    def summary(self, counts: dict[str, int]) -> Summary:
        """`counts` are the plant's."""
        controller, units = self.controller, [o.unit for o in self._system.observations.values()]
        adaptation = controller.estimator.adaptation
        return Summary(
            goal=self.name,
            periods=int(self.plan_times.counts.sum()),
            plan_ms=self.plan_times.percentiles_ms(),
            budget_ms=controller.budget and controller.budget * 1e3,
            missed_deadlines=counts.get("missed_deadlines", 0),
            skipped_periods=counts.get("skipped_periods", 0),
            guard_corrections=counts.get("guard_corrections", 0),
            prediction_error=self._predictions.rms,
            prediction_unit=units[self._system.scored[0]],
            prediction_steps=controller.estimator.check_steps,
            held_out_error=self._expected,
            tracking_error=self._tracking.rms,
            worst_tracking_error=self._tracking.worst,
            tracking_unit=units[0],
            payload=float(adaptation.sizes[0]) if adaptation else 0.0,
        )

    def recording(self) -> dict[str, Array]:
        """What a report draws."""
        names = [
            n
            for n, grips in zip(self._system.observations, self._system.grippers, strict=False)
            if not grips
        ]
        columns = dict(zip(["time", *names], np.transpose(self._trace), strict=False))
        return columns | {
            "plan_edges": self.plan_times.edges,
            "plan_counts": self.plan_times.counts,
        }

    def _straight_to_servos(self, time: float, observation: Array) -> Array:
        """Each goal is the path's pose at the moment that it is applied."""
        controller = self.controller
        if controller.goal_began is None:
            controller.goal_began = time
            controller.objective.begin(observation, time)
        times = time + self._system.period * (controller.delay + np.arange(controller.horizon))
        return np.asarray(controller.objective.target(times))

    def _watch(self, error: Array) -> None:
        self._predictions.add(error)
        self._surprise += (error**2 - self._surprise) * min(
            self._system.period / SURPRISE_MEMORY, 1
        )
        if self._run.is_real and self._expected is not None:
            worst = int(np.argmax(np.nan_to_num(self._surprise, nan=np.inf)))
            live = np.sqrt(self._surprise[worst])
            if not live < max(SURPRISE_FACTOR * self._expected, SURPRISE_FLOOR):
                name = list(self._system.observations)[self._system.scored[worst]]
                self.request = Request(
                    "hold",
                    f"{name} is {live * 1e3:.0f} mrad from the model's predictions; held out, it "
                    f"was {self._expected * 1e3:.1f}. Remove any load or obstacle, or train again.",
                )

    def _warm_up(self) -> None:
        system, controller = self._system, self.controller
        pose = np.array(
            system.poses.ready if system.poses else [0] * len(system.observations), float
        )
        try:
            for _ in range(controller.model.history + controller.estimator.check_steps + 2):
                controller.act(pose)
        except InputError:
            raise
        except Exception as error:  # Most likely in a user's own goal.
            raise InputError(
                f"{self.name}: Planning raised {type(error).__name__}: {error}"
            ) from error
        self.begin()
