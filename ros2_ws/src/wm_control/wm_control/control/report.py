"""A page of how a control run went."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from wm_control import pages
from wm_control.arrays import Array
from wm_control.control.summary import Durations, Summary
from wm_control.system import System


def write_run_report(
    path: Path, system: System, summary: Summary, trace: list[Array], plan_times: Durations
) -> None:
    """Each row of `trace` is a time, and then the goal's errors."""
    with pages.style():
        figures = {"Tracking error": _tracking(system, trace)} if trace else {}
        figures["Plan time"] = _histogram(plan_times)
        pages.write(path, "Control run", str(summary), figures)


def _tracking(system: System, trace: list[Array]) -> Figure:
    time, *errors = np.transpose(trace)
    grippers = {action.goal_of for action in system.actions.values() if action.gripper}
    names = [name for name in system.observations if name not in grippers]
    figure, panels = pages.panels(names[: len(errors)], "s", "thousandths of its unit")
    for axes, error in zip(panels, errors, strict=False):
        axes.plot(time, 1e3 * error, linewidth=0.8)
    return figure


def _histogram(times: Durations) -> Figure:
    figure, (axes,) = pages.panels([""], "ms", "periods")
    first, last = np.flatnonzero(times.counts)[[0, -1]]
    axes.stairs(times.counts[first : last + 1], 1e3 * times.edges[first : last + 2], fill=True)
    return figure
