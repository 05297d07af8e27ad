"""A page of how well a model predicts logs."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wm_control import pages
from wm_control.logs.episode import Episode
from wm_control.logs.health import describe
from wm_control.models.model import Model
from wm_control.models.table import MODEL, Table
from wm_control.system import System
from wm_control.validation.validate import validation_windows

IMAGINED = "Imagined against real, open loop, from a start with much motion"


def write_model_report(path: Path, model: Model, episodes: list[Episode], table: Table) -> None:
    title = f"{model.kind} model of {model.system.name} on {describe(episodes)}"
    with pages.style():
        figures = {
            "Error by horizon": _by_horizon(table),
            IMAGINED: _imagined(model, episodes, table),
            "Each joint": _by_joint(table),
            "Coverage: where the log went, and how fast": _coverage(episodes),
        }
        pages.write(path, title, str(table), figures)


def _by_horizon(table: Table) -> Figure:
    figure, (axes,) = pages.panels([""], "s ahead", f"RMS error, m{table.unit}")
    for name, curve in table.rms.items():
        seconds, errors = table.period * np.arange(1, len(curve) + 1), np.array(curve, float)
        axes.plot(seconds, 1e3 * errors, label=name, linewidth=2.5 if name == MODEL else 1.2)
    axes.axhline(1e3 * table.tolerance, color="grey", linestyle=":", label="tolerance")
    _logarithmic(axes)
    return _with_legend(figure)


def _by_joint(table: Table) -> Figure:
    titles = [f"{name}, m{unit}" for name, unit in table.units.items()]
    figure, panels = pages.panels(titles, "s ahead", "RMS error")
    seconds = [row.seconds for row in table.rows]
    for axes, joint in zip(panels, table.units, strict=True):
        for name in table.rms:
            errors = np.array([row.joints[joint][name].position.rms for row in table.rows], float)
            axes.plot(seconds, 1e3 * errors.clip(1e-12), ".-", label=name)
        _logarithmic(axes)
    return _with_legend(figure)


def _imagined(model: Model, episodes: list[Episode], table: Table) -> Figure:
    system, windows = model.system, validation_windows(model, episodes, len(table.rms[MODEL]))
    observations, actions = windows[:: 1 + len(windows) // 500]
    motion = np.abs(np.diff(observations[windows.before :, system.scored], axis=0)).sum(axis=(0, 1))
    chosen = np.argsort(motion)[len(motion) * 9 // 10]  # by its motion, and not by its error
    real, actions = observations[..., chosen], actions[..., chosen]
    real = np.where(system.wraps, np.unwrap(real, axis=0), real)
    imagined = model.predict(real[: windows.before], actions)
    seconds = system.period * (np.arange(len(real)) - windows.before + 1)
    figure, panels = pages.panels(_titles(system), "s from the last frame seen", "")
    for j, axes in enumerate(panels):
        axes.plot(seconds, real[:, j], color="black", label="real")
        axes.plot(seconds[windows.before :], imagined[:, j], "C0--", linewidth=2, label="imagined")
        if system.is_arm:
            axes.plot(seconds[:-1], actions[:, j], color="grey", linewidth=0.8, label="goal")
    return _with_legend(figure)


def _coverage(episodes: list[Episode]) -> Figure:
    system = episodes[0].system
    values = np.concatenate([e.observations[1:] for e in episodes])
    steps = system.difference(values, np.concatenate([e.observations[:-1] for e in episodes]))
    speeds = steps / np.concatenate([np.diff(e.time) for e in episodes])[:, None]
    figure, panels = pages.panels(_titles(system), "value", "its change a second")
    for axes, value, speed in zip(panels, values.T, speeds.T, strict=True):
        axes.hexbin(value, speed, gridsize=36, bins="log", mincnt=1)
    return figure


def _titles(system: System) -> list[str]:
    return [f"{name}, {channel.unit}" for name, channel in system.observations.items()]


def _logarithmic(axes: Axes) -> None:
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter("")


def _with_legend(figure: Figure) -> Figure:
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center")
    return figure
