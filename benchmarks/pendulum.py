"""The pendulum article's tables, by its recipe and by ours: `python benchmarks/pendulum.py`."""

import common

import numpy as np

import wm_control as wm
from wm_control.arrays import wrap
from wm_control.models.simulator import true_pendulum
from wm_sim.pendulum import Pendulum

SYSTEM, HORIZONS = wm.load_system("pendulum"), (1, 5, 10, 20, 40, 60, 100)
TRIALS = 30  # for the article's planner, of which it made three


def episodes(count, steps, seed, scale=(np.pi, 8, 2)):
    """By the article's protocol; `scale` bounds the start's angle and speed, and the torques."""
    rng, twin, result = np.random.default_rng(seed), Pendulum(), []
    for _ in range(count):
        twin.data.qpos[0], twin.data.qvel[0] = rng.uniform(-1, 1, 2) * scale[:2]
        torques, states = (
            rng.uniform(-scale[2], scale[2], steps // 2 + 1).repeat(2)[: steps + 1, None],
            [],
        )
        for torque in torques:
            states.append(twin.observe())
            twin.step(torque, SYSTEM.period)
        result.append(
            wm.Episode(SYSTEM, np.arange(steps + 1) * SYSTEM.period, np.array(states), torques)
        )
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
    """Successes, the mean tail error, the median first upright step, and the article's cost."""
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
    return (
        successes,
        off[:, -20:].mean(),
        np.median(first),
        articles_cost(states, torques, None).mean(),
    )


def cell(result, trials=TRIALS):
    return f"{result[0]}/{trials}, {result[1]:.4f}, {result[2]:g}".replace("inf", "never")


def sweep(title, name, values, planners):
    results = {label: [swing_ups(make(v)) for v in values] for label, make in planners.items()}
    rows = [[v, *(cell(r[i]) for r in results.values())] for i, v in enumerate(values)]
    common.show(f"{title}: successes, tail error, first upright step", [name, *results], rows)
    return (
        title,
        name,
        "tail error, rad",
        {label: (values, [r[1] for r in rs]) for label, rs in results.items()},
    )


def main():
    data, test = common.collect("pendulum", episodes=400), episodes(200, 100, seed=1)
    models = {f"Degree {d}": wm.train(data, kind="poly", degree=d) for d in (1, 2, 3, 4)}
    models |= {"MLP": wm.train(data, kind="mlp"), "Ours": wm.train(data)}
    curves = {name: errors(model, test).mean(axis=0) for name, model in models.items()}
    rows = [[name, *(f"{curve[h - 1]:.1e}" for h in HORIZONS)] for name, curve in curves.items()]
    common.show("Mean error by horizon, rad", ["", *map(str, HORIZONS)], rows)
    panels = [
        (
            "Error by horizon",
            "steps",
            "mean error, rad",
            {n: (range(1, 101), c) for n, c in curves.items()},
        )
    ]

    true, mlp, ours = true_pendulum(), models["MLP"], models["Ours"]
    planners = {
        "Article, true model": (articles_planner, true),
        "Article, MLP": (articles_planner, mlp),
        "Ours": (our_planner, ours),
    }
    by_horizon = {n: lambda h, p=p, m=m: p(m, horizon=h) for n, (p, m) in planners.items()}
    panels.append(sweep("Planning horizon", "steps", (10, 20, 30), by_horizon))
    by_interval = {
        n: lambda k, p=p, m=m: p(m, horizon=30 if p is articles_planner else max(k, 18), replan=k)
        for n, (p, m) in planners.items()
    }
    panels.append(sweep("Replanning interval", "every", (1, 5, 10, 20, 30), by_interval))

    rows = []
    for name, starved, horizon in (
        ("Low energy", episodes(400, 50, 2, (0.3, 0.5, 0.5)), 20),
        ("Two episodes", data[:2], 30),
    ):
        lone, ensemble, sparse = (
            wm.train(starved, kind=kind) for kind in ("mlp", "ensemble", None)
        )
        for label, model, planner in (
            ("Article, MLP", lone, articles_planner(lone, horizon)),
            ("Article, ensemble of five", ensemble, articles_planner(ensemble, horizon)),
            (
                "The same, spread as a cost",
                ensemble,
                articles_planner(ensemble, horizon, caution=30.0),
            ),
            ("Ours", sparse, our_planner(sparse)),
        ):
            error = errors(model, test).mean(axis=0)
            rows.append(
                [name, label, f"{error[0]:.1e}", f"{error[19]:.1e}", cell(swing_ups(planner))]
            )
    common.show("Starved of data", ["Data", "", "1-step error", "20-step error", "Swing-ups"], rows)
    shares = [
        (r.steps, f"{r.within_two_spreads:.0%}") for r in wm.train(data, kind="ensemble").table.rows
    ]
    common.show("Held-out errors within two of an ensemble's spreads", ["steps", "share"], shares)
    rows = [
        [name, cell(swing_ups(our_planner(model), 100), 100)]
        for name, model in (("Ours", ours), ("Our planner, true model", true))
    ]
    common.show("Our defaults", ["", "Swing-ups"], rows)
    common.plot("pendulum", panels)


if __name__ == "__main__":
    main()
