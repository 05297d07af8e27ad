"""Model-predictive control: an observation in, an action out."""

from time import perf_counter
from typing import Any

import msgspec
import numpy as np

from wm_control.arrays import Array
from wm_control.control.estimator import Estimator
from wm_control.control.goals.goal import Goal
from wm_control.control.goals.registry import make_goal
from wm_control.control.optimizers.problem import Problem
from wm_control.control.optimizers.registry import make_optimizer
from wm_control.control.response import goal_response
from wm_control.errors import InputError
from wm_control.models.model import Model
from wm_control.safety.bounds import nearest_allowed
from wm_control.safety.guard import Guard
from wm_control.settings import convert
from wm_control.system import Planning, System

LONGEST_HORIZON, MOST_FRAMES = 2000, 10_000_000  # steps; samples × steps
BUDGET_SHARE = 0.85  # The rest is for the pauses that any operating system makes.


class Controller:
    """Plans in `model` towards `goal`: a name such as "park:1.0", or a function.

    `optimizer`, `samples`, `horizon` (in steps) and `iterations` default to the system's. No pass
    is begun that would end after `budget` seconds, but the first is always made. An action takes
    effect `delay` periods after its observation. A plan is used for `replan` periods. `caution`
    is the cost of an ensemble's spread. `system` replaces the model's limits and settings.
    """

    goal_began: float | None  # the time of the first observation under this goal
    passes = 0  # that the optimiser made for the last plan

    def __init__(
        self,
        model: Model,
        goal: Any = None,
        *,
        seed: int = 0,
        optimizer: str | None = None,
        samples: int | None = None,
        horizon: int | None = None,
        iterations: int | None = None,
        budget: float | None = None,
        delay: int = 0,
        replan: int = 1,
        caution: float = 0.0,
        system: System | None = None,
    ) -> None:
        self.model, self.system = model, system or model.system
        given = {"optimizer": optimizer, "samples": samples, "iterations": iterations}
        settings = msgspec.to_builtins(self.system.planner)
        settings |= {name: value for name, value in given.items() if value is not None}
        self._settings = convert(settings, Planning, "Controller")
        if horizon is None:
            trusted = model.table.trusted_horizon if model.table else LONGEST_HORIZON
            horizon = max(min(self.system.steps(self._settings.horizon), trusted), 2)
        if not 0 < replan <= horizon <= min(LONGEST_HORIZON, MOST_FRAMES // self._settings.samples):
            raise InputError(
                f"Needs 1 ≤ replan ≤ horizon ≤ {LONGEST_HORIZON} and samples × horizon ≤ 1e7."
            )
        if not 0 <= delay <= 100 or not (budget is None or budget > 0):
            raise InputError("Needs a delay of 0 to 100 periods, and a budget above 0 s or None.")
        if caution and model.dynamics.extra != "spread":
            raise InputError("Only an ensemble has a spread to be cautious of.")
        self.horizon, self.budget, self.delay = horizon, budget, delay
        # Seconds to each frame of a plan, and to the two more that adaptation looks at.
        self._ahead = self.system.period * (delay + np.arange(1, horizon + 3))
        self._seed, self._replan, self._caution = seed, replan, caution
        self._guard = Guard(self.system) if self.system.is_arm else None
        self._guarding = 0.0  # s that the guard last took, to be kept out of the budget
        self._response = None
        if self.system.is_arm:
            self._response = goal_response(self.system, model.dynamics, horizon)
        self.goal = self._settings.goal if goal is None else goal
        self.reset()

    @property
    def goal(self) -> Any:
        """As it was given. It may be set at any time; a refused one changes nothing."""
        return self._goal

    @goal.setter
    def goal(self, goal: Any) -> None:
        objective = make_goal(goal, self.system)
        self._optimizer = make_optimizer(self.system, self._settings, self.horizon, objective)
        self._goal, self.goal_began = goal, None
        self.objective: Goal = objective

    @property
    def time(self) -> float:
        """Of the last observation, in s."""
        return self.estimator.history.time

    def reset(self) -> None:
        """Forget the history, the plan and the clock, and start the random numbers again."""
        self._rng = np.random.default_rng(self._seed)
        self.estimator = Estimator(self.system, self.model.dynamics, self.delay)
        self.plan = nearest_allowed(self.system, np.zeros((self.horizon, len(self.system.actions))))
        self.goal_began = None
        self._age = self._replan

    def act(
        self, observation: Array, applied: Array | None = None, time: float | None = None
    ) -> Array:
        """The next action, (n_act,).

        `applied` is what became of the last one, if not what was returned; `time` is the
        observation's, in s, if not one period on from the last.
        """
        started = perf_counter()
        self.estimator.check()  # Of the last frame, unless the caller has found time for it since.
        periods = self._observe(observation, applied, time)
        with np.errstate(all="ignore"):  # A candidate may diverge; it then ranks last.
            state = self.estimator.update(periods)
            if self._age >= self._replan:
                self._improve(self._problem(state), started)
        self.estimator.history.send(self.plan[0])
        return self.plan[0].copy()

    def imagine(self) -> Array:
        """Where the model expects the plan to lead, (H, n_obs)."""
        outputs = self._last_problem.predict(self.plan[..., None])
        return outputs[:, : len(self.system.observations), 0]

    def _observe(self, observation: Array, applied: Array | None, time: float | None) -> int | None:
        """Move the history, the plan and the goal on. Returns the periods that have passed."""
        history = self.estimator.history
        periods = history.add(observation, applied, time)
        if periods is None:
            self.plan = nearest_allowed(self.system, history.actions[-1:].repeat(self.horizon, 0))
            self._age = self._replan
        else:  # A shifted plan repeats its end. For position goals, a zero would be a lunge.
            self.plan = self.plan.take(range(periods, periods + self.horizon), 0, mode="clip")
            self._age += periods
        if self.goal_began is None:
            self.goal_began, self._age = history.time, self._replan
            self.objective.begin(history.observations[-1].copy(), history.time)
        return periods

    def _problem(self, state: Array) -> Problem:
        system, history, dynamics = self.system, self.estimator.history, self.model.dynamics
        times = history.time + self._ahead
        offsets, still = np.zeros(self.plan.shape), np.zeros(len(system.actions), bool)
        if adaptation := self.estimator.adaptation:
            poses = self.objective.target(times)
            if poses is None:
                poses = history.observations[-1:].repeat(len(times), axis=0)
            else:
                np.copyto(self.plan, poses[: self.horizon], where=system.grippers)
                still = (poses == poses[0]).all(axis=0)
            offsets = adaptation.planned_offsets(poses)
        return Problem(
            system,
            dynamics,
            self.objective,
            state,
            times[: self.horizon],
            sent=history.actions[-2:],
            offsets=offsets[..., None],
            response=self._response,
            still=still,
            caution=self._caution,
        )

    def _improve(self, problem: Problem, started: float) -> None:
        self._age, self._last_problem, plan = 0, problem, self.plan
        now, longest = perf_counter(), 0.0
        deadline = started + BUDGET_SHARE * self.budget if self.budget else np.inf
        self.passes = 0
        while self.passes < self._settings.iterations:
            plan = self._optimizer.improve(plan, problem, self._rng)
            self.passes += 1
            before, now = now, perf_counter()
            longest = max(longest, now - before)
            if now + 1.5 * (longest + self._guarding) > deadline:
                break
        if self._guard:
            expected = self.estimator.history.expected(self.horizon)
            plan = self._guard.admit_plan(plan, problem.sent[-1], expected)
            self._guarding = perf_counter() - now
        self.plan = plan
