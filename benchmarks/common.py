"""What the benchmarks share. Importing this first keeps every library to one core."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = os.environ[
    "MKL_NUM_THREADS"
] = "1"

import tempfile
from collections.abc import Callable
from pathlib import Path

from tabulate import tabulate

import wm_control as wm
from wm_control.cli.runner import Venue, execute
from wm_control.run import Run

OUT = Path(__file__).parents[1] / "runs" / "benchmarks"  # models and plots


def collect(system: str, seed: int = 0, **length: float) -> list[wm.Episode]:
    """As `wm log --fast` does, by `duration` or `episodes`."""
    with tempfile.TemporaryDirectory() as folder:
        assert not execute(Run(system, out=folder, seed=seed, **length), Venue(fast=True)).status
        return wm.read_log(folder, system)


def kept(name: str, make: Callable[[], wm.Model]) -> wm.Model:
    """A model from an earlier benchmark if there is one. Delete runs/benchmarks to start afresh."""
    path = OUT / f"{name}.safetensors"
    if not path.exists():
        make().save(path)
    return wm.load_model(path)


def show(title: str, header: list, rows: list) -> None:
    print(f"\n{title}\n\n{tabulate(rows, header, 'github', disable_numparse=True)}", flush=True)
