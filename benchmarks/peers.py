"""The planners and training recipes that `speed.py` times ours against, in torch."""

import numpy as np
import torch
from pytorch_mppi import MPPI
from torch import nn

from wm_control.training import gru, mlp, servo
from wm_control.training.descent import as_tensor, load
from wm_control.training.job import Job


def torch_form(model, episodes):
    trainer = {"mlp": mlp, "gru": gru, "servo": servo}[model.kind]
    module = trainer.build(Job(model.system, episodes, np.random.default_rng(0)))
    load(module, model.dynamics.tensors)
    return module.requires_grad_(False)


def plain_net(model):
    """Three bare linear layers with the scalings folded in: torch's fastest form of the MLP."""
    w0, w1, w2 = (as_tensor(layer[:, :-1].T) for layer in model.dynamics._layers)
    b0, b1, b2 = (as_tensor(layer[:, -1]) for layer in model.dynamics._layers)

    def net(x):
        x = nn.functional.silu(torch.addmm(b0, x, w0), inplace=True)
        x = nn.functional.silu(torch.addmm(b1, x, w1), inplace=True)
        return torch.addmm(b2, x, w2)

    return net


def pendulum_mppi(model, samples, horizon, sigma=1.0, temperature=1.0, speed_weight=0.1):
    net, two = plain_net(model), torch.tensor([2.0])

    def dynamics(state, torque):
        angle, speed = state.split(1, 1)
        return state + net(torch.cat([angle.cos(), angle.sin(), speed, torque], 1))

    def total(states, torques):  # Over all steps at once, which is quicker than a running cost.
        angle = torch.remainder(states[0, ..., 0], 2 * np.pi) - np.pi
        speed, torque = states[0, ..., 1], torques[0, ..., 0]
        return (angle**2 + speed_weight * speed**2 + 0.001 * torque**2).sum(1)

    nothing = torch.zeros(samples)
    planner = MPPI(
        dynamics,
        lambda s, u: nothing,
        nx=2,
        noise_sigma=torch.tensor([[sigma**2]]),
        num_samples=samples,
        horizon=horizon,
        terminal_state_cost=total,
        lambda_=temperature,
        u_min=-two,
        u_max=two,
    )
    return lambda observation: planner.command(as_tensor(observation)).numpy()


class ArmMppi:
    """It plans the goals' steps, not the goals, so its zero padding means "stay"."""

    def __init__(self, model, path, samples, horizon, sigma=0.01, temperature=1e-3, form=None):
        self._path, self._horizon, self._time, self._past = path, horizon, 0.0, None
        self._net, self._form = None if form else plain_net(model), form
        limit, nothing = torch.tensor([0.04] * 5), torch.zeros(samples)
        self._planner = MPPI(
            self._servo_step if form else self._mlp_step,
            lambda s, u: nothing,
            6 * (10 + 4) if form else 18,
            sigma**2 * torch.eye(5),
            samples,
            horizon,
            terminal_state_cost=lambda s, u: (s[0, ..., :5] - self._targets).square().sum((1, 2)),
            lambda_=temperature,
            u_min=-limit,
            u_max=limit,
            sample_null_action=True,
            noise_abs_cost=True,
        )

    def _mlp_step(self, state, change):
        angles, steps, last = state.split(6, 1)
        goals = last + nn.functional.pad(change, (0, 1))
        steps = steps + self._net(torch.cat([angles, goals, steps, last], 1))
        return torch.cat([angles + steps, steps, goals], 1)

    def _servo_step(self, state, change):
        rows = state.T.unflatten(0, (-1, 6)).transpose(0, 1)  # (J, rows, K)
        angle, goal, steps, goal_steps, memory = rows.split([1, 1, 4, 4, 4], 1)
        change = nn.functional.pad(change, (0, 1)).T[:, None]
        goal_steps = torch.cat([goal_steps[:, 1:], self._form.squash(change)], 1)
        angle, steps, memory = self._form.step(angle, steps, memory, goal + change, goal_steps)
        rows = torch.cat([angle, goal + change, steps, goal_steps, memory], 1)
        return rows.transpose(0, 1).flatten(0, 1).T

    def __call__(self, angles, applied):
        """With no delay."""
        step, self._past = angles - (angles if self._past is None else self._past), angles
        times = self._time + 0.02 * np.arange(1, self._horizon + 1)
        self._targets = as_tensor(self._path.target(times)[:, :5])
        self._time += 0.02
        state = [angles, applied, np.zeros(72)] if self._form else [angles, step, applied]
        change = self._planner.command(as_tensor(np.concatenate(state))).numpy()
        return applied + np.append(change, 0)


def cartpole_planner(form):
    """The article's: the best of 200 random sequences of 29 pushes, from the recurrent state."""
    cell = nn.GRUCell(3, 64)
    cell.load_state_dict({name[:-3]: value for name, value in form.gru.state_dict().items()})

    def act(observation):
        pushes, hidden = torch.randint(2, (29, 200, 1)) * 2.0 - 1, torch.zeros(200, 64)
        frame, frames, logits = as_tensor(observation).expand(200, 2), [], []
        for push in pushes:
            inputs = (torch.cat([frame, push], 1) - form.input_mean) / form.input_scale
            hidden = cell(inputs, hidden)
            output = form.head(hidden)
            frames.append(frame := frame + output[:, :2] * form.output_scale + form.output_mean)
            logits.append(output[:, 2])
        frames, alive = torch.stack(frames), (torch.stack(logits) < 0).cumprod(0).sum(0)
        score = alive - frames[..., 1].abs().mean(0) - 3 * (frames[-5:, :, 0] - 1).abs().mean(0)
        return pushes[0, score.argmax()].numpy()

    return act


def train_mlp(episodes):
    """The pendulum article's recipe, in plain torch."""
    states = np.concatenate([episode.observations[:-1] for episode in episodes])
    actions = np.concatenate([episode.actions[:-1] for episode in episodes])
    changes = np.concatenate([np.diff(episode.observations, axis=0) for episode in episodes])
    if episodes[0].system.is_arm:
        features = [states, np.roll(changes, 1, axis=0), actions]
    else:
        features = [np.cos(states[:, 0]), np.sin(states[:, 0]), states[:, 1], actions]
    x, y = (as_tensor((v - v.mean(0)) / v.std(0)) for v in (np.column_stack(features), changes))
    hidden = nn.Linear(x.shape[1], 128), nn.SiLU(), nn.Linear(128, 128), nn.SiLU()
    net = nn.Sequential(*hidden, nn.Linear(128, y.shape[1]))
    optimizer = torch.optim.Adam(net.parameters(), 2e-3, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 1200)
    for rows in torch.randint(len(x), (1200, 512)):
        optimizer.zero_grad()
        nn.functional.mse_loss(net(x[rows]), y[rows]).backward()
        optimizer.step()
        schedule.step()


def train_gru(steps):
    """This many of the CartPole article's optimiser steps, on batches of the right shape."""
    body, head = nn.GRU(4, 64, batch_first=True), nn.Linear(64, 3)
    optimizer = torch.optim.Adam([*body.parameters(), *head.parameters()], 1e-3, fused=True)
    x, y = torch.randn(256, 32, 4), torch.randn(256, 24, 3)
    for _ in range(steps):
        optimizer.zero_grad()
        nn.functional.mse_loss(head(body(x)[0][:, 8:]), y).backward()
        optimizer.step()
