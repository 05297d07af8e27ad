"""A goal: hold the pendulum at an angle."""

from wm_control.control.goals.goal import Goal, numbers


class Lean(Goal):
    def __init__(self, system, argument):
        (self.angle,) = numbers(argument, 1, "lean:ANGLE, in rad")

    def __call__(self, observations, actions, times):
        return ((observations[..., 0] - self.angle) ** 2).sum(axis=1)
