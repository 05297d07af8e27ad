"""What the benchmarks share. Importing this first keeps every library to one core."""

import os

for _library in ("OPENBLAS", "OMP", "MKL"):
    os.environ[f"{_library}_NUM_THREADS"] = "1"
# A machine that pins OpenBLAS to an old processor would slow us alone: torch does not use it.
for _setting in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(_setting, None)

import functools
import tempfile
from pathlib import Path

from matplotlib.figure import Figure
from tabulate import tabulate

import wm_control as wm
from wm_control.cli.runner import Venue, execute
from wm_control.run import Run

OUT = Path(__file__).parents[1] / "runs" / "benchmarks"  # models and plots
USUAL = {"so101": {"duration": 120}, "pendulum": {"episodes": 400}, "cartpole": {"episodes": 500}}


def collect(system, seed=0, **length):
    """As `wm log --fast` does, by `duration` or `episodes`."""
    with tempfile.TemporaryDirectory() as folder:
        assert not execute(Run(system, out=folder, seed=seed, **length), Venue(fast=True)).status
        return wm.read_log(folder, system)


def collect_changed(base, changes, **length):
    """Of a shipped system with these lines of YAML."""
    with tempfile.TemporaryDirectory() as folder:
        (system := Path(folder, "system.yaml")).write_text(f"extends: {base}\n{changes}")
        return collect(str(system), **length)


@functools.cache
def log(system):
    """Two minutes of the arm, or as much of the others as their articles have."""
    return collect(system, **USUAL[system])


def model(system, kind=None):
    return kept(f"{system}_{kind}" if kind else system, lambda: wm.train(log(system), kind=kind))


def kept(name, make):
    """A model from an earlier benchmark if there is one. Delete runs/benchmarks to start afresh."""
    path = OUT / f"{name}.safetensors"
    if not path.exists():
        make().save(path)
    return wm.load_model(path)


def show(title, header, rows):
    print(f"\n{title}\n\n{tabulate(rows, header, 'github', disable_numparse=True)}", flush=True)


def plot(name, panels, scale="log"):
    """Each panel is a title, two axis labels, and its curves as {label: (x, y)}."""
    figure = Figure((4.2 * len(panels), 4.4), layout="constrained")
    for index, (title, x, y, curves) in enumerate(panels, 1):
        axes = figure.add_subplot(1, len(panels), index)
        axes.set(title=title, xlabel=x, ylabel=y, yscale=scale)
        for label, (xs, ys) in curves.items():
            ours = {"color": "black", "linewidth": 2} if label == "Ours" else {}
            axes.plot(xs, ys, marker="o" if len(xs) < 20 else "", label=label, **ours)
        if scale == "linear":
            axes.set_ylim(bottom=0)
        axes.yaxis.set_major_formatter("{x:g}")
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small", loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2)
    OUT.mkdir(parents=True, exist_ok=True)
    figure.savefig(OUT / f"{name}.png", dpi=100)
