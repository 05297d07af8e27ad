"""The CartPole article's rival, from Stable-Baselines3: `python benchmarks/dqn.py`.

It sees all four states. Each goal needs its own training, in real steps; the waypoints' target is
a fifth input.
"""

import copy

import common

import gymnasium
import numpy as np
from stable_baselines3 import DQN
from stable_baselines3.common.callbacks import BaseCallback

import cartpole

EPISODES, DECAY_EPISODES, SEEDS, RECENT = 300, 150, range(5), 10


def inputs(goal, state, step):
    return np.append(state, (1 if step < 100 else -1) * (goal == "waypoints")).astype(np.float32)


class Task(gymnasium.Wrapper):
    def __init__(self, goal):
        super().__init__(gymnasium.make("CartPole-v1"))
        self.goal, self.observation_space = goal, gymnasium.spaces.Box(-np.inf, np.inf, (5,))

    def reset(self, **options):
        self.steps = 0
        state, info = self.env.reset(**options)
        return inputs(self.goal, state, 0), info

    def step(self, action):
        state, _, fell, timed_out, info = self.env.step(action)
        weight = 10 if self.goal == "corridor" else 1
        cost = weight * float(cartpole.miss(self.goal, state[0], self.steps))
        self.steps += 1
        reward = -1.0 if fell else 1 - cost
        return inputs(self.goal, state, self.steps), reward, fell, timed_out, info


class Schedule(BaseCallback):
    """Decays ε by episodes, and keeps the weights that did best over the last few."""

    def __init__(self):
        super().__init__()
        self.returns, self.best, self.weights = [], -np.inf, None

    def _on_step(self):
        if episode := self.locals["infos"][0].get("episode"):
            self.returns.append(episode["r"])
            mean = np.mean(self.returns[-RECENT:])
            if len(self.returns) >= RECENT and mean > self.best:
                self.best, self.weights = mean, copy.deepcopy(self.model.policy.state_dict())
        epsilon = max(0.05, 1 - 0.95 * len(self.returns) / DECAY_EPISODES)
        self.model.exploration_schedule = lambda _: epsilon
        return len(self.returns) < EPISODES


def train(goal, seed):
    """A policy for `cartpole.evaluate`, and the real steps that it cost."""
    settings = {"buffer_size": 50_000, "learning_starts": 1000, "batch_size": 64, "train_freq": 1}
    agent = DQN(
        "MlpPolicy",
        Task(goal),
        5e-4,
        target_update_interval=200,
        policy_kwargs={"net_arch": [128, 128]},
        seed=seed,
        **settings,
    )
    agent.learn(EPISODES * 500, schedule := Schedule())
    agent.policy.load_state_dict(schedule.weights)
    layers = [p.detach().numpy() for p in agent.q_net.parameters()]

    def act(state, step):
        x = inputs(goal, state, step)
        for weight, bias in zip(layers[:4:2], layers[1:4:2], strict=True):
            x = np.maximum(weight @ x + bias, 0)
        return np.argmax(layers[4] @ x + layers[5])

    return lambda seed: act, agent.num_timesteps


def main():
    agents, rows = {goal: [train(goal, seed) for seed in SEEDS] for goal in cartpole.GOALS}, []
    for goal, trained in agents.items():
        told = [cartpole.evaluate(goal, policy) for policy, _ in trained]
        untold = [cartpole.evaluate(goal, policy) for policy, _ in agents["balance"]]
        best = min(told, key=lambda result: (-result[1], result[0]))
        results = np.mean(told, axis=0), best, np.mean(untold, axis=0)
        cells = [cartpole.cell(goal, result) for result in results]
        rows.append([goal, *cells, f"{np.mean([steps for _, steps in trained]):.0f}"])
    header = [
        "",
        "retrained, mean of 5 seeds",
        "its longest-lived seed",
        "never told",
        "real steps each",
    ]
    common.show("DQN: score / steps survived (episodes of 100 that last)", header, rows)


if __name__ == "__main__":
    main()
