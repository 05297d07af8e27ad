"""Each compiled form agrees with the torch form that it was trained as."""

import numpy as np
import pytest
import torch
from numba import njit

import wm_control as wm
from wm_control.models import layers
from wm_control.models.kinds import KINDS
from wm_control.training import gru, mlp, servo
from wm_control.training.descent import as_tensor, continuous, load
from wm_control.training.job import Job

HORIZON = 12


def trained(log, kind, module):
    episodes = wm.read_log(log)
    model = wm.train(episodes, kind=kind, steps=30)
    job = Job(model.system, episodes, np.random.default_rng(0))
    form = module.build(job, mlp.MEMBERS) if kind == "ensemble" else module.build(job)
    load(form, model.dynamics.tensors)
    observations, actions = job.windows(model.history, HORIZON)[::97]
    compiled = model.dynamics.rollout(observations[: model.history], actions)
    return model, form, continuous(job, observations)[:, : model.history], actions, compiled


def test_servo(arm_log):
    _, form, past, actions, compiled = trained(arm_log, "servo", servo)
    expected = form(past.permute(2, 1, 0), as_tensor(actions).transpose(0, 1))
    np.testing.assert_allclose(compiled, expected.detach().transpose(0, 1), atol=2e-5)


@pytest.mark.parametrize("kind", ["mlp", "ensemble"])
@pytest.mark.parametrize("log", ["pendulum_log", "arm_log"])
def test_mlp(request, log, kind):
    _, form, past, actions, compiled = trained(request.getfixturevalue(log), kind, mlp)
    members = len(form.w0)
    commands = as_tensor(actions.transpose(2, 0, 1))
    moved, _ = form(past.expand(members, -1, -1, -1), commands.expand(members, -1, -1, -1))
    expected = (past[:, -1:] + moved.mean(0)).detach().permute(1, 2, 0)
    np.testing.assert_allclose(compiled[:, : past.shape[2]], expected, atol=1e-3, rtol=1e-4)


def test_gru(cartpole_log):
    model, form, past, actions, compiled = trained(cartpole_log, "gru", gru)
    frames, logits = form(past, as_tensor(actions.transpose(2, 0, 1)))
    expected = torch.cat([frames, logits[..., None]], -1)[:, model.history - 1 :]
    np.testing.assert_allclose(compiled, expected.detach().permute(1, 2, 0), atol=2e-4)


def test_approximations():
    both = njit(lambda x: (layers.tanh(x), layers.sine(x)))
    x = np.linspace(-20, 20, 4001, dtype=np.float32)
    np.testing.assert_allclose(
        [both(v) for v in x], np.transpose([np.tanh(x), np.sin(x)]), atol=1e-5
    )


@pytest.mark.parametrize("kind", KINDS)
def test_a_rollout_can_be_made_in_parts(arm_log, kind):
    """The controller relies on it, to step through a command in flight."""
    (episode,) = wm.read_log(arm_log)
    degree = 1 if kind in ("poly", "sparse") else None
    dynamics = wm.train([episode[:600]], kind=kind, steps=3, degree=degree).dynamics
    past, actions = episode.observations[: dynamics.history, :, None], episode.actions[:30, :, None]
    state = dynamics.start(dynamics.cast(past), dynamics.cast(actions[: len(past) - 1]))
    parts = [
        dynamics.advance(state, dynamics.cast(a)) for a in np.split(actions[len(past) - 1 :], [1])
    ]
    np.testing.assert_allclose(np.concatenate(parts), dynamics.rollout(past, actions), atol=1e-5)


def test_planning_compiles(arm_model, pendulum_model):
    for model in (arm_model, pendulum_model):
        controller = wm.Controller(model)
        start = model.system.ready if model.system.is_arm else np.zeros(2)
        assert np.isfinite([controller.act(start) for _ in range(20)]).all()
