"""Trains the arm's model on its own rollouts, short at first and then half a second long."""

import numpy as np
import torch
from torch.nn.functional import softshrink

from wm_control.arrays import Array
from wm_control.models import servo
from wm_control.models.dynamics import Tensors
from wm_control.models.servo import HIDDEN, LAGS, OWN_INPUTS, ServoNet
from wm_control.safety.kinematics import Chain, gravity_torques, tips
from wm_control.system import System
from wm_control.training.descent import as_tensor, descend, seeded
from wm_control.training.job import Job
from wm_control.training.soap import Soap

UNITS, BATCH, RATE, DECAY = 32, 128, 5e-3, 0.1
FEWEST_STEPS, MOST_STEPS, FRAMES_A_STEP = 2000, 6000, 8
ROLLOUT = 0.5  # s
CURRICULUM = ((0.3, 0.16), (0.6, 0.4), (1.0, 1.0))  # until this share of training, of the rollout
TYPICAL_SPEED = 0.5  # rad/s
BLUR = 0.6  # rad of noise on the angles as inputs, or they would serve to recognise a recording
KNEE = 0.01  # rad of error, past which the loss grows only linearly, and so shrugs off contact


class ServoModule(torch.nn.Module):
    """The torch form of models.servo."""

    step_scale: torch.Tensor
    seen: torch.Tensor
    pitches: torch.Tensor
    loads: torch.Tensor

    def __init__(self, system: System, angles: Array) -> None:
        super().__init__()
        pitches, loads = _load_features(system)
        seen = np.array([angles.min(axis=0), angles.max(axis=0)])
        buffers = {"step_scale": [TYPICAL_SPEED * system.period], "seen": seen}
        for name, value in (buffers | {"pitches": pitches, "loads": loads}).items():
            self.register_buffer(name, as_tensor(np.asarray(value)))
        joints = len(system.observations)
        inputs = OWN_INPUTS + 2 * joints + len(loads)

        def weights(count: int, rows: int, columns: int, gain: float) -> torch.nn.Parameter:
            return torch.nn.Parameter(gain / columns**0.5 * torch.randn(count, rows, columns))

        self.w0, self.w0_shared = weights(joints, UNITS, inputs, 0.3), weights(1, UNITS, inputs, 1)
        self.w1, self.w2 = weights(1, UNITS, UNITS, 1), weights(1, 1 + HIDDEN, UNITS, 0.1)
        self.b0, self.b1 = weights(joints, UNITS, 1, 0.05), weights(joints, UNITS, 1, 0.05)
        self.b2 = weights(joints, 1 + HIDDEN, 1, 0.05)

    def squash(self, goal_steps: torch.Tensor) -> torch.Tensor:
        return goal_steps / (self.step_scale + goal_steps.abs() / servo.GOAL_KNEE)

    def step(
        self,
        angle: torch.Tensor,
        steps: torch.Tensor,
        memory: torch.Tensor,
        goal: torch.Tensor,
        goal_steps: torch.Tensor,
        known: torch.Tensor | None = None,
        blur: torch.Tensor | float = 0.0,
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The next angle, steps and memory, each (J, rows, K), by the `known` step if given."""
        joints, scale, (low, high) = len(angle), float(self.step_scale), self.seen[..., None]
        with torch.no_grad():  # The gradient through the arm's pose is too small to matter.
            pose = angle[:, 0].clamp(low, high) - (low + high) / 2
            pitch = self.pitches @ angle[:, 0]
            loads = self.loads @ torch.cat([pitch.sin(), pitch.cos()])
            arm = torch.cat([pose + blur, steps[:, -1] - steps[:, -2], loads])
        error = (goal - angle) / servo.ERROR_SCALE
        x = torch.cat([steps, goal_steps, memory, error, arm.expand(joints, -1, -1)], 1)
        x = torch.baddbmm(self.b0, self.w0 + self.w0_shared, x).relu_()
        x = torch.baddbmm(self.b1, self.w1.expand(joints, -1, -1), x).relu_()
        x = torch.baddbmm(self.b2, self.w2.expand(joints, -1, -1), x)
        push, update = x.split([1, HIDDEN], 1)
        memory = (memory + update).clamp(-servo.HIDDEN_LIMIT, servo.HIDDEN_LIMIT)
        if known is None:
            push = push.add(error, alpha=servo.PULL * servo.ERROR_SCALE / scale)
            known = softshrink(push, servo.DEAD_BAND).clamp(-servo.LONGEST_STEP, servo.LONGEST_STEP)
        steps = torch.cat([steps[:, 1:], known], 1)
        return angle.add(known, alpha=scale), steps, memory * servo.HIDDEN_DECAY

    def forward(self, past: torch.Tensor, goals: torch.Tensor, blur: float = 0.0) -> torch.Tensor:
        """(J, H, K) from angles (J, history, K) and goals (J, history - 1 + H, K)."""
        joints, history, width = past.shape
        known, goal_steps = past.diff(dim=1) / self.step_scale, self.squash(goals.diff(dim=1))
        state = past[:, LAGS, None], known[:, :LAGS], torch.zeros(joints, HIDDEN, width)
        future, noise = [], blur * torch.randn(joints, width)
        for t in range(LAGS, goals.shape[1]):
            actual = known[:, t, None] if t < history - 1 else None
            state = self.step(*state, goals[:, t, None], goal_steps[:, t - LAGS : t], actual, noise)
            future.append(state[0])
        return torch.cat(future[history - 1 - LAGS :], 1)


def _load_features(system: System) -> tuple[Array, Array]:
    """The gravity torques on the joints that pitch, and the tip's height, as standardised linear
    functions of the sines and cosines of the links' pitches."""
    chain, joints = Chain.of(system), len(system.observations)
    level = [j for j in range(chain.tip_frame) if abs(chain.axes[j, 2]) < 0.01]
    pitching = [j for j in level if abs(chain.axes[j] @ chain.axes[level[0]]) > 0.99]
    if not pitching:
        return np.zeros((0, joints)), np.zeros((0, 0))
    pitches, poses = np.zeros((len(pitching), joints)), np.zeros((200, joints))
    pitches[:, pitching] = np.tril(chain.axes[pitching] @ chain.axes[level[0]])
    poses[:, pitching] = np.random.default_rng(0).uniform(-np.pi, np.pi, (200, len(pitching)))
    torques = np.array([gravity_torques(chain, pose, 0.0)[pitching] for pose in poses])
    loads = np.column_stack([torques, tips(chain, poses)[:, 2]])
    waves = np.hstack([np.sin(poses @ pitches.T), np.cos(poses @ pitches.T), np.ones((200, 1))])
    weights = np.linalg.lstsq(waves, loads / loads.std(axis=0).clip(1e-9), rcond=None)[0]
    return pitches, weights[:-1].T


def build(job: Job) -> ServoModule:
    with seeded(job):
        return ServoModule(job.system, np.concatenate([e.observations for e in job.episodes]))


def fit(job: Job) -> Tensors:
    history, longest = ServoNet.history, job.rollout or max(job.system.steps(ROLLOUT), 2)
    module, windows = build(job), job.windows(history, longest)
    angles, goals = as_tensor(windows.observations.T), as_tensor(windows.actions.T)
    if job.start:  # What it has seen grows evenly, so that the centre stays where it was.
        old, new = job.start["seen"], module.seen.numpy()
        growth = np.maximum(old[0] - new[0], new[1] - old[1]).clip(0)
        job.start["seen"] = old + np.array([-growth, growth])

    def loss(progress: float) -> torch.Tensor:
        share = next(share for until, share in CURRICULUM if progress < until)
        frames = windows.frames(job.rng.integers(len(windows), size=BATCH))
        chosen = torch.from_numpy(frames[: history + max(round(share * longest), 1)])
        actual = angles[:, chosen]
        errors = module(actual[:, :history], goals[:, chosen[:-1]], BLUR) - actual[:, history:]
        return (1 + (errors / KNEE).square()).sqrt().mean()

    steps = min(max(len(windows) // FRAMES_A_STEP, FEWEST_STEPS), MOST_STEPS)
    with seeded(job):
        return descend(job, module, Soap(module.parameters(), RATE, DECAY), loss, steps)
