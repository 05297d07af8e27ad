"""Each table of the CartPole article, by its recipe and by ours: `python benchmarks/cartpole.py`.

Control is judged in Gymnasium itself, on the article's 100 seeds. `dqn.py` has the article's rival.
"""

from functools import partial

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
        controller = wm.Controller(model, GOALS[goal], seed=seed, **settings)
        rng = np.random.default_rng(seed)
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
    states = np.array([episode.observations[:109] for episode in test])
    pushes = np.array([episode.actions[:108] for episode in test])
    errors = model.predict(states[:, :9], pushes) - states[:, 9:]
    return np.sqrt(np.mean(errors[..., 1] ** 2, axis=0))


def accuracy(models, test):
    rows, lines = [], {}
    for name, model in models.items():
        curve, crashes = drift(model, test), wm.validate(model, test).crashes
        trusted = np.logical_and.accumulate(curve <= 0.02).sum()
        foresight = f"{crashes.recall:.0%}", f"{crashes.false_alarms / crashes.count:.1f}"
        errors = (f"{curve[h - 1]:.1e}" for h in HORIZONS)
        rows.append([name, *errors, trusted, *foresight, f"{crashes.timing:g}"])
        lines[name] = range(1, 101), curve
    more = "trusted", "crashes foreseen", "false alarms each", "fall's step off by"
    common.show("Angle's RMS error by horizon, rad", ["", *map(str, HORIZONS), *more], rows)
    return "Error by horizon", "steps", "angle's RMS error, rad", lines


def goals(planners):
    rows = [
        [name, *(cell(goal, evaluate(goal, planner(goal))) for goal in GOALS)]
        for name, planner in planners.items()
    ]
    common.show("Score / steps survived (episodes of 100 that last)", ["", *GOALS], rows)


def by_horizon(planners):
    horizons, rows, lines = (1, 3, 10, 20, 29, 40, 60, 80), [], {}
    for name, planner in planners.items():
        policies = (planner("balance", horizon=horizon) for horizon in horizons)
        lives = [evaluate("balance", policy, SEEDS[:10])[1] for policy in policies]
        rows.append([name, *(f"{life:.0f}" for life in lives)])
        lines[name] = horizons, lives
    common.show("Steps balanced by planning horizon, 10 episodes", ["", *map(str, horizons)], rows)
    return "Planning horizon", "steps", "steps balanced", lines


def main():
    data, test = common.log("cartpole"), common.collect("cartpole", 1, episodes=200)
    print(f"{sum(len(episode) - 1 for episode in data)} transitions")
    gru, model = common.model("cartpole", "gru"), wm.train(data)
    noisy = wm.train(common.collect_changed("cartpole", "twin: {noise: 0.001}", episodes=500))
    errors = accuracy({"Article's GRU": gru, "Ours": model}, test)
    planners = {"Article's planner": partial(articles, gru), "Ours": partial(ours, model)}
    goals(planners | {"Ours, 1 mm and 1 mrad of noise": partial(ours, noisy, noise=0.001)})
    common.plot("cartpole", [errors, by_horizon(planners)])


if __name__ == "__main__":
    main()
