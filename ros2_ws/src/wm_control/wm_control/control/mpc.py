"""A control run: the controller as a policy, with the score and the watch that are kept on it."""

import pathlib
from collections.abc import Mapping
from time import perf_counter

import numpy as np

from wm_control.arrays import Array
from wm_control.control.controller import Controller
from wm_control.control.direct import Direct
from wm_control.control.gate import check_model_for_arm
from wm_control.control.policy import Policy, planning_raised
from wm_control.control.summary import Durations, Errors, Summary
from wm_control.control.surprise import Surprise
from wm_control.errors import InputError
from wm_control.logs.options import LogOptions
from wm_control.logs.records import Request, RunInfo
from wm_control.models.model import Model
from wm_control.run import Run


class Mpc(Policy):
    def __init__(self, run: Run, model: Model, info: RunInfo, delay: int, *, timed: bool) -> None:
        """Refuses what it must, and is compiled and warm, before anything moves."""
        check_model_for_arm(model, info, run.model)
        self._run, self._system = run, info.system
        self.name = run.follow or run.goal or info.system.planner.goal or ""
        if not self.name or (run.follow and run.goal):
            raise InputError("Give one of --goal and --follow.")
        budget = run.budget / 1e3 or (info.system.period / 2 if timed else None)
        kind, goal = Direct if run.baseline else Controller, self._first_goal()
        self.controller = kind(
            model, goal, seed=run.seed, budget=budget, delay=delay, system=info.system
        )
        ahead = self.controller.estimator.check_steps * model.period
        self._held_out_error = model.table.rmse(ahead) if model.table else None
        self._plan_times, self._predictions, self._tracking = Durations(), Errors(), Errors()
        self._trace: list[Array] = []  # rows of time and tracking errors, for a report only
        self._warm_up()

    def set_goal(self, goal: str) -> None:
        self.controller.goal, self.name = goal, goal

    def begin(self) -> None:
        self.controller.reset()
        self._surprise = None
        if self._run.is_real and self._held_out_error is not None:
            self._surprise = Surprise(self._system, self._held_out_error)

    def plan(self, time: float, observation: Array, applied: Array | None) -> Array:
        started = perf_counter()
        self.controller.act(observation, applied, time)
        self._took = perf_counter() - started
        return self.controller.plan

    def review(self, time: float, observation: Array) -> None:
        controller = self.controller
        self._plan_times.add(self._took)
        if (miss := controller.objective.error(observation, time)) is not None:
            self._tracking.add(miss)
            if self._run.report:
                self._trace.append(np.append(time, miss))
        is_over = time - (controller.goal_began or 0) >= controller.objective.duration
        if is_over and not self._run.duration:
            self.request = Request("finish")
        controller.estimator.check()
        if controller.estimator.error is not None:
            self._predictions.add(errors := controller.estimator.error[self._system.scored])
            if self._surprise and (objection := self._surprise.objection(errors)):
                self.request = Request("hold", objection)

    def summary(self, counts: Mapping[str, int]) -> Summary:
        """`counts` are the plant's."""
        controller, units = self.controller, [o.unit for o in self._system.observations.values()]
        adaptation = controller.estimator.adaptation
        return Summary(
            goal=self.name,
            periods=len(self._plan_times),
            plan_ms=self._plan_times.percentiles_ms(),
            budget_ms=controller.budget and controller.budget * 1e3,
            missed_deadlines=counts.get("missed_deadlines", 0),
            skipped_periods=counts.get("skipped_periods", 0),
            guard_corrections=counts.get("guard_corrections", 0),
            prediction_error=self._predictions.rms,
            prediction_unit=units[self._system.scored[0]],
            prediction_steps=controller.estimator.check_steps,
            held_out_error=self._held_out_error,
            tracking_error=self._tracking.rms,
            worst_tracking_error=self._tracking.worst,
            tracking_unit=units[0],
            payload=float(adaptation.sizes[0]) if adaptation else 0.0,
        )

    def conclude(self, counts: Mapping[str, int]) -> Summary | None:
        """Write the report, if the run asks for one. None if the run ended before any plan."""
        if not self._plan_times:
            return None
        summary = self.summary(counts)
        if self._run.report:
            from wm_control.control.report import write_run_report  # Matplotlib is large.

            path = pathlib.Path(self._run.report)
            write_run_report(path, self._system, summary, self._trace, self._plan_times)
        return summary

    def _first_goal(self) -> object:
        run = self._run
        if not run.follow:
            return self.name
        from wm_control.control.goals.follow import read_path  # Arrow is large.

        options = LogOptions(run.units or None, run.calibration or None, run.arm or None)
        return read_path(pathlib.Path(run.follow), self._system, run.episode, options)

    def _warm_up(self) -> None:
        system, controller = self._system, self.controller
        pose = system.ready if system.is_arm else np.zeros(len(system.observations))
        try:
            for _ in range(controller.model.history + controller.estimator.check_steps + 2):
                controller.act(pose)
        except InputError:
            raise
        except Exception as error:  # Most likely in a user's own goal.
            raise InputError(f"{self.name}: {planning_raised(error)}") from error
        self.begin()
