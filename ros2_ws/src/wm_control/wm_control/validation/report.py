"""Self-contained HTML pages: of a model on logs, and of a control run."""

import base64
import io
from pathlib import Path

import jinja2
import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wm_control.arrays import Array
from wm_control.logs.episode import Episode
from wm_control.logs.health import describe
from wm_control.models.model import Model
from wm_control.models.table import MODEL, Table
from wm_control.settings import naming
from wm_control.validation.validate import validation_windows

# A name that holds a dollar sign is text, not a formula.
STYLE: dict = {
    "text.parse_math": False,
    "axes.grid": True,
    "grid.alpha": 0.3,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
WIDTH, COLUMNS = 11, 3  # inches; panels


def write_model_report(path: Path, model: Model, episodes: list[Episode], table: Table) -> None:
    with matplotlib.rc_context(STYLE):
        figures = {
            "Error by horizon": _by_horizon(table),
            "Imagined against real, open loop, from a start with much motion": _imagined(
                model, episodes, table
            ),
            "Each joint": _by_joint(table),
            "Coverage: where the log went, and how fast": _coverage(episodes),
        }
        _write(
            path,
            f"{model.kind} model of {model.system.name} on {describe(episodes)}",
            str(table),
            figures,
        )


def write_run_report(path: Path, summary: str, recording: dict[str, Array]) -> None:
    """`recording` has `plan_edges` and `plan_counts`, and any `time` and errors by joint."""
    errors = dict(recording)
    edges, counts, time = (
        errors.pop("plan_edges"),
        errors.pop("plan_counts"),
        errors.pop("time", np.zeros(0)),
    )
    with matplotlib.rc_context(STYLE):
        figures = {}
        if errors:
            figures["Tracking error"], panels = _panels(
                list(errors), "s", "thousandths of its unit"
            )
            for axes, error in zip(panels, errors.values(), strict=True):
                axes.plot(time, 1e3 * error, linewidth=0.8)
        figures["Plan time"], (axes,) = _panels([""], "ms", "periods")
        first, last = np.flatnonzero(counts)[[0, -1]]
        axes.stairs(counts[first : last + 1], 1e3 * edges[first : last + 2], fill=True)
        _write(path, "Control run", summary, figures)


def _panels(titles: list[str], x: str, y: str) -> tuple[Figure, list[Axes]]:
    columns = min(len(titles), COLUMNS)
    rows = -(-len(titles) // columns)
    figure = Figure((WIDTH, 1 + 2.5 * rows), layout="constrained")
    figure.supxlabel(x, fontsize="medium")
    figure.supylabel(y, fontsize="medium")
    return figure, [figure.add_subplot(rows, columns, i + 1, title=t) for i, t in enumerate(titles)]


def _logarithmic(axes: Axes) -> None:
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter("")


def _by_horizon(table: Table) -> Figure:
    figure, (axes,) = _panels([""], "s ahead", f"RMS error, m{table.unit}")
    for name, curve in table.rms.items():
        seconds = table.period * np.arange(1, len(curve) + 1)
        axes.plot(
            seconds,
            1e3 * np.array(curve, float),
            label=name,
            linewidth=2.5 if name == MODEL else 1.2,
        )
    axes.axhline(1e3 * table.tolerance, color="grey", linestyle=":", label="tolerance")
    _logarithmic(axes)
    figure.legend(loc="outside right center")
    return figure


def _by_joint(table: Table) -> Figure:
    figure, panels = _panels(
        [f"{name}, m{unit}" for name, unit in table.units.items()], "s ahead", "RMS error"
    )
    for axes, joint in zip(panels, table.units, strict=True):
        for name in table.rms:
            errors = np.array([row.joints[joint][name].position.rms for row in table.rows], float)
            axes.plot(
                [row.seconds for row in table.rows], 1e3 * errors.clip(1e-12), ".-", label=name
            )
        _logarithmic(axes)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def _imagined(model: Model, episodes: list[Episode], table: Table) -> Figure:
    system, windows = model.system, validation_windows(model, episodes, len(table.rms[MODEL]))
    observations, actions = windows[:: 1 + len(windows) // 500]
    motion = np.abs(np.diff(observations[windows.before :, system.scored], axis=0)).sum(axis=(0, 1))
    chosen = np.argsort(motion)[len(motion) * 9 // 10]  # by its motion, and not by its error
    real, actions = observations[..., chosen], actions[..., chosen]
    real = np.where(system.wraps, np.unwrap(real, axis=0), real)
    imagined = model.predict(real[: windows.before], actions)
    seconds = system.period * (np.arange(len(real)) - windows.before + 1)
    figure, panels = _panels(
        [f"{n}, {o.unit}" for n, o in system.observations.items()], "s from the last frame seen", ""
    )
    for j, axes in enumerate(panels):
        axes.plot(seconds, real[:, j], color="black", label="real")
        axes.plot(
            seconds[windows.before :],
            imagined[:, j],
            "--",
            color="C0",
            linewidth=2,
            label="imagined",
        )
        if system.is_arm:
            axes.plot(seconds[:-1], actions[:, j], color="grey", linewidth=0.8, label="goal")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def _coverage(episodes: list[Episode]) -> Figure:
    system = episodes[0].system
    values = np.concatenate([e.observations[1:] for e in episodes])
    speeds = np.concatenate(
        [
            system.difference(e.observations[1:], e.observations[:-1]) / np.diff(e.time)[:, None]
            for e in episodes
        ]
    )
    figure, panels = _panels(
        [f"{n}, {o.unit}" for n, o in system.observations.items()], "value", "its change a second"
    )
    for axes, value, speed in zip(panels, values.T, speeds.T, strict=True):
        axes.hexbin(value, speed, gridsize=36, bins="log", mincnt=1)
    return figure


def _write(path: Path, title: str, text: str, figures: dict[str, Figure]) -> None:
    pictures = {}
    for heading, figure in figures.items():
        figure.savefig(png := io.BytesIO(), format="png", dpi=130, metadata={"Software": None})
        pictures[heading] = base64.b64encode(png.getvalue()).decode()
    template = jinja2.Template(Path(__file__).with_suffix(".html").read_text(), autoescape=True)
    with naming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            template.render(title=title, text=text, pictures=pictures), encoding="utf-8"
        )
