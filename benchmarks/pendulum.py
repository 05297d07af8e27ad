"""The pendulum article's tables, by its recipe and by ours: `python benchmarks/pendulum.py`."""

from functools import partial
from typing import NamedTuple

import common

import numpy as np

import wm_control as wm
from wm_control.arrays import wrap
from wm_control.models.simulator import true_pendulum
from wm_sim.pendulum import Pendulum

SYSTEM, HORIZONS = wm.load_system("pendulum"), (1, 5, 10, 20, 40, 60, 100)
TRIALS = 30  # for the article's planner, of which it made three


class SwingUps(NamedTuple):
    trials: int
    successes: int
    tail_error: float  # rad, the mean over the last second
    first_upright: float  # the median step
    cost: float  # the article's

    def __str__(self):
        first = f"{self.first_upright:g}".replace("inf", "never")
        return f"{self.successes}/{self.trials}, {self.tail_error:.4f}, {first}"


def episodes(count, steps, seed, scale=(np.pi, 8, 2)):
    """By the article's protocol; `scale` bounds the start's angle and speed, and the torques."""
    rng, twin, result = np.random.default_rng(seed), Pendulum(), []
    for _ in range(count):
        twin.data.qpos[0], twin.data.qvel[0] = rng.uniform(-1, 1, 2) * scale[:2]
        torques = rng.uniform(-scale[2], scale[2], steps // 2 + 1).repeat(2)[: steps + 1, None]
        times, states = np.arange(steps + 1) * SYSTEM.period, []
        for torque in torques:
            states.append(twin.observe())
            twin.step(torque, SYSTEM.period)
        result.append(wm.Episode(SYSTEM, times, np.array(states), torques))
    return result


def errors(model, test):
    """Of the angle, (episodes, steps)."""
    states, torques = (np.array([getattr(e, x) for e in test]) for x in ("observations", "actions"))
    return np.abs(wrap(model.predict(states[:, :1], torques[:, :-1]) - states[:, 1:]))[..., 0]


def articles_cost(observations, actions, times):
    angle, speed = wrap(observations[..., 0] - np.pi), observations[..., 1]
    return (angle**2 + 0.1 * speed**2 + 0.001 * actions[..., 0] ** 2).sum(axis=1)


def articles_planner(model, horizon=30, **more):
    system = SYSTEM.replace(planner={"knots": -(-horizon // 5)})
    settings = {"optimizer": "random", "samples": 100, "horizon": horizon, "system": system}
    return lambda seed: wm.Controller(model, articles_cost, seed=seed, **settings, **more).act


def our_planner(model, **settings):
    return lambda seed: wm.Controller(model, "swing_up", seed=seed, **settings).act


def swing_ups(planner, trials=TRIALS):
    twin, states, torques = Pendulum(), np.zeros((trials, 100, 2)), np.zeros((trials, 100, 1))
    for seed in range(trials):
        twin.reset(np.random.default_rng(seed))
        act = planner(seed)
        for step in range(100):
            torques[seed, step] = act(twin.observe())
            twin.step(torques[seed, step], SYSTEM.period)
            states[seed, step] = twin.observe()
    off = np.abs(wrap(states[..., 0] - np.pi))
    first = np.where(off.min(axis=1) < 0.2, 1 + (off < 0.2).argmax(axis=1), np.inf)
    successes = int((off[:, -20:].max(axis=1) < 0.2).sum())
    cost = articles_cost(states, torques, None).mean()
    return SwingUps(trials, successes, off[:, -20:].mean(), np.median(first), cost)


def accuracy(models, test):
    curves = {name: errors(model, test).mean(axis=0) for name, model in models.items()}
    rows = [[name, *(f"{curve[h - 1]:.1e}" for h in HORIZONS)] for name, curve in curves.items()]
    common.show("Mean error by horizon, rad", ["", *map(str, HORIZONS)], rows)
    lines = {name: (range(1, 101), curve) for name, curve in curves.items()}
    return "Error by horizon", "steps", "mean error, rad", lines


def sweep(title, label, planners, settings):
    """`settings` are a planner's keywords, by the value on the axis."""
    results = {
        name: [swing_ups(planner(**each)) for each in settings.values()]
        for name, planner in planners.items()
    }
    rows = list(zip(settings, *(map(str, column) for column in results.values()), strict=True))
    common.show(f"{title}: successes, tail error, first upright step", [label, *results], rows)
    lines = {name: (list(settings), [r.tail_error for r in rs]) for name, rs in results.items()}
    return title, label, "tail error, rad", lines


def planning(mlp, ours):
    def our_planner_within(horizon=None, replan=1):
        return our_planner(ours, horizon=horizon or max(replan, 18), replan=replan)

    planners = {
        "Article, true model": partial(articles_planner, true_pendulum()),
        "Article, MLP": partial(articles_planner, mlp),
        "Ours": our_planner_within,
    }
    horizons = {steps: {"horizon": steps} for steps in (10, 20, 30)}
    intervals = {steps: {"replan": steps} for steps in (1, 5, 10, 20, 30)}
    yield sweep("Planning horizon", "steps", planners, horizons)
    yield sweep("Replanning interval", "every", planners, intervals)


def starved(name, data, horizon, test):
    lone, ensemble, sparse = (wm.train(data, kind=kind) for kind in ("mlp", "ensemble", None))
    cautious = articles_planner(ensemble, horizon, caution=30.0)
    for label, model, planner in (
        ("Article, MLP", lone, articles_planner(lone, horizon)),
        ("Article, ensemble of five", ensemble, articles_planner(ensemble, horizon)),
        ("The same, spread as a cost", ensemble, cautious),
        ("Ours", sparse, our_planner(sparse)),
    ):
        error = errors(model, test).mean(axis=0)
        yield name, label, f"{error[0]:.1e}", f"{error[19]:.1e}", str(swing_ups(planner))


def main():
    data, test = common.log("pendulum"), episodes(200, 100, seed=1)
    mlp, ours = wm.train(data, kind="mlp"), wm.train(data)
    models = {f"Degree {degree}": wm.train(data, degree=degree) for degree in (1, 2, 3, 4)}
    panels = [accuracy(models | {"MLP": mlp, "Ours": ours}, test), *planning(mlp, ours)]
    common.plot("pendulum", panels)

    gentle = episodes(400, 50, 2, (0.3, 0.5, 0.5))
    rows = [*starved("Low energy", gentle, 20, test), *starved("Two episodes", data[:2], 30, test)]
    common.show("Starved of data", ["Data", "", "1-step error", "20-step error", "Swing-ups"], rows)

    table = wm.train(data, kind="ensemble").table
    rows = [(row.steps, f"{row.within_two_spreads:.0%}") for row in table.rows]
    common.show("Held-out errors within two of an ensemble's spreads", ["steps", "share"], rows)

    models = {"Ours": ours, "Our planner, true model": true_pendulum()}
    rows = [[name, str(swing_ups(our_planner(model), 100))] for name, model in models.items()]
    common.show("Our defaults", ["", "Swing-ups"], rows)


if __name__ == "__main__":
    main()
