"""A kind of model: each joint closes a fixed share of its error in a period."""

import numpy as np

from wm_control.models.dynamics import Dynamics


class Lag(Dynamics):
    history = 2

    def start(self, observations, actions):
        return observations[-1].copy()

    def advance(self, state, actions):
        outputs = np.empty_like(actions)
        for t, goals in enumerate(actions):
            state += self.tensors["shares"][:, None] * (goals - state)
            outputs[t] = state
        return outputs


def fit(job):
    (before, after), (goals,) = job.windows(1, 1)[:]
    errors, steps = goals - before, after - before
    return {"shares": (errors * steps).sum(axis=1) / (errors**2).sum(axis=1)}
