"""Self-contained HTML pages of figures, which the reports are made of."""

import base64
import io
from contextlib import AbstractContextManager
from pathlib import Path

import jinja2
import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wm_control.settings import naming

WIDTH, COLUMNS = 11, 3  # inches; panels
STYLE: dict = {
    "text.parse_math": False,  # A name that holds a dollar sign is text, not a formula.
    "axes.grid": True,
    "grid.alpha": 0.3,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def style() -> AbstractContextManager:
    """Draw and write within this."""
    return matplotlib.rc_context(STYLE)


def panels(titles: list[str], x: str, y: str) -> tuple[Figure, list[Axes]]:
    columns = min(len(titles), COLUMNS)
    rows = -(-len(titles) // columns)
    figure = Figure((WIDTH, 1 + 2.5 * rows), layout="constrained")
    figure.supxlabel(x, fontsize="medium")
    figure.supylabel(y, fontsize="medium")
    return figure, [figure.add_subplot(rows, columns, i + 1, title=t) for i, t in enumerate(titles)]


def write(path: Path, title: str, text: str, figures: dict[str, Figure]) -> None:
    pictures = {}
    for heading, figure in figures.items():
        figure.savefig(png := io.BytesIO(), format="png", dpi=130, metadata={"Software": None})
        pictures[heading] = base64.b64encode(png.getvalue()).decode()
    template = jinja2.Template(Path(__file__).with_suffix(".html").read_text(), autoescape=True)
    page = template.render(title=title, text=text, pictures=pictures)
    with naming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, encoding="utf-8")
