"""Gradient descent, and the way between torch modules and a model file's tensors."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from tqdm import trange

from wm_control.arrays import Array
from wm_control.models.dynamics import Tensors
from wm_control.training.job import Job

CONTINUING_RATE = 0.4  # of the usual learning rate, when starting from a model


@contextmanager
def seeded(job: Job) -> Iterator[None]:
    """Seed torch from the job, and leave the caller's random state as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(int(job.rng.integers(2**63)))
        yield


@contextmanager
def _one_thread() -> Iterator[None]:
    """These networks are too small to gain from more, which stall when a core is busy."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def descend(
    job: Job,
    module: torch.nn.Module,
    optimizer: torch.optim.Optimizer,
    loss: Callable[[float], torch.Tensor],
    steps: int,
    *,
    decay: bool = True,
) -> Tensors:
    """Minimise `loss(progress from 0 to 1)`, with cosine decay of the rate unless told not to."""
    if job.start:
        load(module, job.start)
    steps = job.steps or steps
    rate = optimizer.param_groups[0]["lr"] * (CONTINUING_RATE if job.start else 1)
    hidden = None if job.progress else True  # None shows the bar only on a terminal.
    with _one_thread():
        for step in trange(steps, desc="Training", disable=hidden, leave=False):
            share = 0.5 + 0.5 * math.cos(math.pi * step / steps) if decay else 1
            optimizer.param_groups[0]["lr"] = rate * share
            optimizer.zero_grad()
            loss(step / steps).backward()
            torch.nn.utils.clip_grad_norm_(module.parameters(), 1.0, foreach=True)
            optimizer.step()
    return {name: tensor.numpy().copy() for name, tensor in module.state_dict().items()}


def load(module: torch.nn.Module, tensors: Tensors) -> None:
    module.load_state_dict({name: torch.tensor(tensor) for name, tensor in tensors.items()})


def as_tensor(array: Array) -> torch.Tensor:
    return torch.from_numpy(np.ascontiguousarray(array, np.float32))


class Scaled(torch.nn.Module):
    """A network whose inputs and outputs are standardised."""

    input_mean: torch.Tensor
    input_scale: torch.Tensor
    output_mean: torch.Tensor
    output_scale: torch.Tensor

    def __init__(self, inputs: Array, outputs: Array) -> None:
        """From samples of each, (features, K)."""
        super().__init__()
        for name, samples in (("input", inputs), ("output", outputs)):
            scale = samples.std(axis=1)
            self.register_buffer(f"{name}_mean", as_tensor(samples.mean(axis=1)))
            self.register_buffer(f"{name}_scale", as_tensor(np.where(scale > 1e-9, scale, 1)))


def encode(codes: Array, observation: torch.Tensor) -> list[torch.Tensor]:
    """The torch form of an observation's features, from (..., n_obs)."""
    forms: list[list[Callable]] = [[], [torch.clone], [torch.cos, torch.sin]]  # by code
    return [f(observation[..., i, None]) for i, code in enumerate(codes) for f in forms[code]]


def continuous(job: Job, observations: Array) -> torch.Tensor:
    """(K, T, n_obs) from a window's (T, n_obs, K), with no jump where an angle wraps."""
    frames = observations.transpose(2, 0, 1).copy()
    frames[..., job.system.wraps] = np.unwrap(frames[..., job.system.wraps], axis=1)
    return as_tensor(frames)
