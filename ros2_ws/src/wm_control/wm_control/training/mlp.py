"""The pendulum article's MLP, and an ensemble of five that also predict their own variance."""

import torch

from wm_control.arrays import Array
from wm_control.models.dynamics import Tensors
from wm_control.models.window import encodings, shortest_history, window_features
from wm_control.system import System
from wm_control.training.descent import Scaled, as_tensor, continuous, descend, encode, seeded
from wm_control.training.job import Job

UNITS, STEPS, BATCH, RATE = 128, 1200, 512, 2e-3
MEMBERS = 5


class MlpModule(Scaled):
    """The torch form of models.mlp."""

    def __init__(self, system: System, inputs: Array, outputs: Array, members: int) -> None:
        super().__init__(inputs, outputs)
        self.codes = encodings(system)
        self.register_buffer("history", torch.tensor([shortest_history(system)]))
        sizes = len(inputs), UNITS, UNITS, len(outputs) * (2 if members > 1 else 1)
        for i in range(3):
            for name, shape in (("w", (sizes[i + 1], sizes[i])), ("b", (sizes[i + 1],))):
                initial = (2 * torch.rand(members, *shape) - 1) / sizes[i] ** 0.5
                self.register_parameter(f"{name}{i}", torch.nn.Parameter(initial))

    def forward(self, past: torch.Tensor, actions: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """From (members, K, history, n_obs) and (members, K, history - 1 + H, n_act): the
        distances from the last known observation (members, K, H, n_obs), and log variances."""
        history, n_obs = past.shape[2:]
        moved, last_step = torch.zeros(()), past[:, :, -1] - past[:, :, 0]
        distances, variances = [], []
        for t in range(history - 1, actions.shape[2]):
            features = [*encode(self.codes, past[:, :, -1] + moved), actions[:, :, t]]
            features += [last_step, actions[:, :, t - 1]] if history > 1 else []
            x = (torch.cat(features, -1) - self.input_mean) / self.input_scale
            for i in range(3):
                weight, bias = getattr(self, f"w{i}"), getattr(self, f"b{i}")
                x = torch.baddbmm(bias[:, None], torch.nn.functional.silu(x) if i else x, weight.mT)
            change = x[..., :n_obs] * self.output_scale + self.output_mean
            last_step = last_step + change if history > 1 else change
            moved = moved + last_step
            distances.append(moved)
            variances.append(x[..., n_obs:])
        return torch.stack(distances, 2), torch.stack(variances, 2)


def build(job: Job, members: int = 1) -> MlpModule:
    history = shortest_history(job.system)
    windows = job.windows(history, 1)
    observations, actions = windows[:: 1 + len(windows) // 100_000]
    inputs = window_features(job.system, observations[:-1], actions)
    outputs = continuous(job, observations).diff(n=history, dim=1)[:, 0].T.numpy()
    with seeded(job):
        return MlpModule(job.system, inputs, outputs, members)


def fit(job: Job, members: int = 1) -> Tensors:
    module, history, horizon = build(job, members), shortest_history(job.system), job.rollout or 1
    windows = job.windows(history, horizon)
    # Each member of an ensemble learns from its own bootstrap sample.
    pools = job.rng.integers(len(windows), size=(members, len(windows)))
    growth = torch.arange(1, horizon + 1)[:, None] ** history  # of an error that persists

    def loss(progress: float) -> torch.Tensor:
        picks = job.rng.integers(len(windows), size=BATCH)
        observations, actions = windows[pools[:, picks].ravel() if members > 1 else picks]
        frames = continuous(job, observations).unflatten(0, (members, BATCH))
        commands = as_tensor(actions.transpose(2, 0, 1)).unflatten(0, (members, BATCH))
        distances, log_variances = module(frames[:, :, :history], commands)
        actual = frames[:, :, history:] - frames[:, :, history - 1 : history]
        squares = ((distances - actual) / (module.output_scale * growth)).square()
        if members == 1:
            return squares.mean()
        # The mean is fitted as the lone MLP's is, so a large variance cannot excuse a bad one.
        log_variances = log_variances.clamp(-20, 2)
        likelihood = squares.detach() / log_variances.exp() + log_variances
        return members * (squares.mean() + 1e-4 * likelihood.mean())

    optimizer = torch.optim.Adam(module.parameters(), RATE, fused=True)
    return descend(job, module, optimizer, loss, STEPS)


def fit_ensemble(job: Job) -> Tensors:
    return fit(job, MEMBERS)
