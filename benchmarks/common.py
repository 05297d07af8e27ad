"""What the benchmarks share. Importing this first keeps every library to one core."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = os.environ[
    "MKL_NUM_THREADS"
] = "1"
# A machine that pins OpenBLAS to an old processor would slow us alone: torch does not use it.
os.environ.pop("OPENBLAS_CORETYPE", None), os.environ.pop("OPENBLAS_L2_SIZE", None)

import tempfile
from collections.abc import Callable
from pathlib import Path

from matplotlib.figure import Figure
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


def plot(name: str, panels: list[tuple[str, str, str, dict]], scale: str = "log") -> None:
    """Each panel is a title, two axis labels, and its curves as {label: (x, y)}."""
    figure = Figure((4.2 * len(panels), 4.4), layout="constrained")
    for index, (title, x, y, curves) in enumerate(panels, 1):
        axes = figure.add_subplot(
            1, len(panels), index, title=title, xlabel=x, ylabel=y, yscale=scale
        )
        for label, (xs, ys) in curves.items():
            ours = {"color": "black", "linewidth": 2} if label == "Ours" else {}
            axes.plot(xs, ys, marker="o" if len(xs) < 20 else "", label=label, **ours)
        axes.yaxis.set_major_formatter("{x:g}")
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small", loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2)
    OUT.mkdir(parents=True, exist_ok=True)
    figure.savefig(OUT / f"{name}.png", dpi=100)
