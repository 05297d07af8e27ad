"""Each table of the CartPole article, by its recipe and by ours: `python benchmarks/cartpole.py`.

Control is judged in Gymnasium itself, on the article's 100 seeds. `dqn.py` has the article's rival.
"""

import tempfile
from pathlib import Path

import common

import gymnasium
import numpy as np

import wm_control as wm

HORIZONS, SEEDS = (1, 10, 20, 29, 50, 100), range(50000, 50100)
GOALS = {
    "balance": "balance",
    "park": "park:1.0",
    "corridor": "corridor:0.5",
    "waypoints": "waypoints:1.0@0,-1.0@2",
}


def miss(goal, x, step):
    """Metres from what the goal wants, once the push of this step has acted."""
    target = {"park": 1.0, "waypoints": np.where(step < 100, 1.0, -1.0)}.get(goal, 0.0)
    return np.maximum(np.abs(x - target) - 0.5 * (goal == "corridor"), 0) * (goal != "balance")


def evaluate(goal, policy, seeds=SEEDS):
    """The score over the steps survived, the mean of those steps, and the episodes that lasted.

    `policy(seed)` gives a function from Gymnasium's state and the step to a push.
    """
    env, scores, lives, lasted = gymnasium.make("CartPole-v1"), [], [], 0
    for seed in seeds:
        (state, _), act, places, over = env.reset(seed=seed), policy(seed), [], False
        while not over:
            state, _, fell, timed_out, _ = env.step(int(act(state, len(places)) > 0))
            places.append(state[0])
            over = fell or timed_out
        misses = miss(goal, np.array(places), np.arange(len(places)))
        scores.append(100 * np.mean(misses > 0) if goal == "corridor" else misses.mean())
        lives.append(len(places))
        lasted += not fell
    return np.mean(scores), np.mean(lives), lasted


def cell(goal, result):
    score = {"balance": "", "corridor": f"{result[0]:.1f} % / "}.get(goal, f"{result[0]:.3f} m / ")
    return f"{score}{result[1]:.0f} ({result[2]:g})"


def ours(model, goal, noise=0.0, **settings):
    def policy(seed):
        controller, rng = (
            wm.Controller(model, GOALS[goal], seed=seed, **settings),
            np.random.default_rng(seed),
        )
        return lambda state, step: controller.act(state[[0, 2]] + rng.normal(0, noise, 2))[0]

    return policy


def articles(model, goal, horizon=None):
    """The controller adds the steps lost to a predicted crash."""
    horizon = horizon or (29 if goal in ("park", "waypoints") else 15)

    def cost(observations, actions, times):
        misses = miss(goal, observations[..., 0], np.rint(times / 0.02) - 1)
        away = 10 * misses.mean(axis=1) if goal == "corridor" else 3 * misses[:, -5:].mean(axis=1)
        return np.abs(observations[..., 1]).mean(axis=1) + away

    def policy(seed):
        system = model.system.replace(planner={"knots": horizon})
        controller = wm.Controller(
            model, cost, seed=seed, optimizer="random", samples=200, horizon=horizon, system=system
        )
        push = None

        def act(state, step):
            nonlocal push
            planned = controller.act(state[[0, 2]], push)
            push = planned if step >= 8 else np.sign(state[2:3] + 0.5 * state[3:])
            return push[0]

        return act

    return policy


def drift(model, test):
    """The angle's RMS error at each of 100 steps, after 8 of history."""
    test = [e for e in test if len(e) >= 109]
    states, pushes = (
        np.array([e.observations[:109] for e in test]),
        np.array([e.actions[:108] for e in test]),
    )
    return np.sqrt(
        np.mean((model.predict(states[:, :9], pushes) - states[:, 9:])[..., 1] ** 2, axis=0)
    )


def noisy_model():
    with tempfile.TemporaryDirectory() as folder:
        (system := Path(folder, "noisy.yaml")).write_text("extends: cartpole\ntwin: {noise: 0.001}")
        return wm.train(common.collect(str(system), episodes=500))


def main():
    data, test = (
        common.collect("cartpole", episodes=500),
        common.collect("cartpole", 1, episodes=200),
    )
    gru, model = common.kept("cartpole_gru", lambda: wm.train(data, kind="gru")), wm.train(data)
    rows, curves = [], {"Article's GRU": drift(gru, test), "Ours": drift(model, test)}
    for (name, curve), its in zip(curves.items(), (gru, model), strict=True):
        crashes = wm.validate(its, test).crashes
        trusted = np.logical_and.accumulate(curve <= 0.02).sum()
        alarms = crashes.false_alarms / crashes.count
        rows.append(
            [
                name,
                *(f"{curve[h - 1]:.1e}" for h in HORIZONS),
                trusted,
                f"{crashes.recall:.0%}",
                f"{alarms:.1f}",
                f"{crashes.timing:g}",
            ]
        )
    header = [
        "",
        *map(str, HORIZONS),
        "trusted",
        "crashes foreseen",
        "false alarms each",
        "fall's step off by",
    ]
    common.show(
        f"Angle's RMS error by horizon, rad, after {sum(map(len, data)) - 500} transitions",
        header,
        rows,
    )

    noisy = noisy_model()
    planners = {
        "Article's planner": lambda goal: articles(gru, goal),
        "Ours": lambda goal: ours(model, goal),
        "Ours, 1 mm and 1 mrad of noise": lambda goal: ours(noisy, goal, 0.001),
    }
    rows = [
        [name, *(cell(g, evaluate(g, make(g))) for g in GOALS)] for name, make in planners.items()
    ]
    common.show("Score / steps survived (episodes of 100 that last)", ["", *GOALS], rows)

    horizons, lives = (1, 3, 10, 20, 29, 40, 60, 80), {}
    for name, make, its in (("Article's planner", articles, gru), ("Ours", ours, model)):
        lives[name] = [
            evaluate("balance", make(its, "balance", horizon=h), SEEDS[:10])[1] for h in horizons
        ]
    rows = [[name, *(f"{life:.0f}" for life in row)] for name, row in lives.items()]
    common.show("Steps balanced by planning horizon, 10 episodes", ["", *map(str, horizons)], rows)
    common.plot(
        "cartpole",
        [
            (
                "Error by horizon",
                "steps",
                "angle's RMS error, rad",
                {n: (range(1, 101), c) for n, c in curves.items()},
            ),
            (
                "Planning horizon",
                "steps",
                "steps balanced",
                {n: (horizons, row) for n, row in lives.items()},
            ),
        ],
    )


if __name__ == "__main__":
    main()
