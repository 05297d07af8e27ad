"""The CartPole article's GRU: teacher forcing on short windows, with crashes weighted up."""

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from wm_control.arrays import Array
from wm_control.models.dynamics import Tensors
from wm_control.models.gru import Gru, gru_encodings
from wm_control.training.descent import Scaled, as_tensor, continuous, descend, encode, seeded
from wm_control.training.job import Job

UNITS, WINDOW, BATCH, RATE = 64, 32, 256, 1e-3
EPOCHS, FEWEST_STEPS, MOST_STEPS = 20, 1000, 12_000
UNSCORED = Gru.history - 1


class GruModule(Scaled):
    """The torch form of models.gru."""

    def __init__(self, codes: Array, inputs: Array, outputs: Array) -> None:
        super().__init__(inputs, outputs)
        self.codes = codes
        self.gru = torch.nn.GRU(len(inputs), UNITS, batch_first=True)
        self.head = torch.nn.Linear(UNITS, len(outputs) + 1)

    def forward(self, known: torch.Tensor, actions: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """The frame after each action (K, T, n_act), and its crash logit. The first frames are
        predicted from `known` (K, ≤ T, n_obs), and the rest from the prediction before."""
        frames, logits, hidden, done = [], [], None, 0
        while done < actions.shape[1]:
            commands = actions[:, done : done + known.shape[1]]
            x = torch.cat([*encode(self.codes, known), commands], -1)
            x, hidden = self.gru((x - self.input_mean) / self.input_scale, hidden)
            x = self.head(x)
            frames.append(known + x[..., :-1] * self.output_scale + self.output_mean)
            logits.append(x[..., -1])
            known, done = frames[-1][:, -1:], done + known.shape[1]
        return torch.cat(frames, 1), torch.cat(logits, 1)


def build(job: Job) -> GruModule:
    codes, pairs = gru_encodings(job.system), job.windows(1, 1)
    observations, actions = pairs[:: 1 + len(pairs) // 100_000]
    frames = continuous(job, observations)
    inputs = torch.cat([*encode(codes, frames[:, 0]), as_tensor(actions[0].T)], -1)
    with seeded(job):
        return GruModule(codes, inputs.T.numpy(), frames.diff(dim=1)[:, 0].T.numpy())


def fit(job: Job) -> Tensors:
    module, windows = build(job), job.windows(1, UNSCORED + 1)
    known = WINDOW + 1 - min(job.rollout or 1, WINDOW - UNSCORED)
    rarity = torch.tensor(len(windows.terminal) / max(windows.terminal.sum(), 1))
    lengths = [len(episode) for episode in job.episodes]
    last_frames = np.repeat(np.cumsum(lengths) - 1, lengths)

    def loss(progress: float) -> torch.Tensor:
        # A window may run past its episode's end, unscored. If each had to fit, a crash would only
        # ever be a window's last step, and the network would learn to count steps.
        starts = job.rng.choice(windows.starts, BATCH)
        wanted = starts + np.arange(WINDOW + 1)[:, None]
        rows = np.minimum(wanted, last_frames[starts])
        scored = torch.from_numpy((rows == wanted)[1 + UNSCORED :].T)
        frames = continuous(job, windows.observations[rows].swapaxes(1, 2))
        actions = as_tensor(windows.actions[rows[:-1].T]).nan_to_num()
        predicted, logits = module(frames[:, :known], actions)
        errors = (predicted - frames[:, 1:])[:, UNSCORED:][scored] / module.output_scale
        crashes = as_tensor(windows.terminal[rows[1 + UNSCORED :].T])[scored]
        logits = logits[:, UNSCORED:][scored]
        alarms = binary_cross_entropy_with_logits(logits, crashes, pos_weight=rarity)
        return errors.square().mean() + alarms

    steps = min(max(EPOCHS * len(windows) // BATCH, FEWEST_STEPS), MOST_STEPS)
    optimizer = torch.optim.Adam(module.parameters(), RATE, fused=True)
    return descend(job, module, optimizer, loss, steps, decay=False)
