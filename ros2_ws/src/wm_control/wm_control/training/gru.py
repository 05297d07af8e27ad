"""The CartPole article's GRU: teacher forcing on short windows, with crashes weighted up."""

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
    module, windows = build(job), job.windows(1, WINDOW)
    known = WINDOW + 1 - min(job.rollout or 1, WINDOW - UNSCORED)
    # Among the scored steps. A crash ends its episode, so only one window holds it.
    count = max(windows.terminal[windows.starts + WINDOW].sum(), 1)
    rarity = torch.tensor(len(windows) * (WINDOW - UNSCORED) / count)

    def loss(progress: float) -> torch.Tensor:
        picks = job.rng.integers(len(windows), size=BATCH)
        observations, actions = windows[picks]
        frames = continuous(job, observations)
        predicted, logits = module(frames[:, :known], as_tensor(actions.transpose(2, 0, 1)))
        errors = (predicted - frames[:, 1:])[:, UNSCORED:] / module.output_scale
        crashes = as_tensor(windows.terminal[windows.frames(picks)[1 + UNSCORED :]].T)
        alarms = binary_cross_entropy_with_logits(logits[:, UNSCORED:], crashes, pos_weight=rarity)
        return errors.square().mean() + alarms

    steps = min(max(EPOCHS * len(windows) // BATCH, FEWEST_STEPS), MOST_STEPS)
    optimizer = torch.optim.Adam(module.parameters(), RATE, fused=True)
    return descend(job, module, optimizer, loss, steps, decay=False)
