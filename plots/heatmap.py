"""A grid of cases, coloured and labelled by one column."""

from __future__ import annotations

import math

import matplotlib
import numpy
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from axes import label_axes, set_category_ticks, typeset
from runs import Row, distinguishing_columns, group, is_number, number
from spec import Spec
from wording import Wording

SPEEDUP_TICKS = {1 / 3: "1/3", 1 / 2: "1/2", 1: "1", 2: "2", 3: "3"}


def loss_and_gain_colours() -> ListedColormap:
    """The colour jumps at 1, so that even a narrow loss stands out from a narrow gain."""
    steps = [step / 127 for step in range(128)]
    losses = [matplotlib.colormaps["Oranges"](1 - 0.6 * step) for step in steps]
    return ListedColormap(losses + [matplotlib.colormaps["Blues"](0.85 * step) for step in steps])


def colour_scale(column: str, rows: list[Row]) -> ScalarMappable:
    """One for all panels. Ratios get a fixed one, so that figures can be compared too."""
    if column == "speedup":
        return ScalarMappable(LogNorm(1 / 3, 3, clip=True), loss_and_gain_colours())
    values = [0, 1] if column == "floor_share" else [number(row, column) for row in rows]
    is_wide = min(values) > 0 and max(values) > 30 * min(values)
    return ScalarMappable((LogNorm if is_wide else Normalize)(min(values), max(values), clip=True), "cividis")


def add_colour_bar(figure: Figure, spec: Spec, rows: list[Row]) -> None:
    bar = figure.colorbar(
        colour_scale(spec.measure, rows),
        ax=figure.axes,
        location="bottom",
        shrink=min(0.8, 2.6 / figure.get_figwidth()),
        aspect=35,
        pad=0.02 / figure.get_figheight(),
        label=typeset(Wording(spec, rows).column(spec.measure)),
    )
    if spec.measure == "speedup":
        bar.set_ticks(list(SPEEDUP_TICKS), labels=list(SPEEDUP_TICKS.values()))
        bar.ax.xaxis.set_minor_locator(NullLocator())


def is_tie(row: Row) -> bool:
    """Whether a speedup rounds to 1.00, or its interval holds 1."""
    low, high = (number(row, end if row[end] else "speedup") for end in ("speedup_lo", "speedup_hi"))
    return round(number(row, "speedup"), 2) == 1 or low <= 1 <= high


def cell_text(value: float) -> str:
    return f"{value:.2f}" if value < 10 else f"{value:.0f}" if 100 <= value < 1e6 else f"{value:.3g}"


def draw_heatmap(axes: Axes, spec: Spec, rows: list[Row], scale: ScalarMappable, inches: float) -> None:
    words = Wording(spec, rows)
    down = [*spec.y, *distinguishing_columns(rows, [*spec.x, *spec.y])]
    across, lines = list(group(rows, spec.x)), group(rows, down)
    if all(is_number(value) for values in across for value in values):
        across.sort(key=lambda values: list(map(float, values)))
    cells = [[math.nan] * len(across) for _ in lines]
    for y, line in enumerate(lines.values()):
        for values, (row, *_) in group(line, spec.x).items():
            x, value = across.index(values), number(row, spec.measure)
            cells[y][x] = 1 if spec.measure == "speedup" and is_tie(row) else value
            red, green, blue, _ = scale.to_rgba(numpy.array([cells[y][x]]))[0]
            ink = "white" if 0.3 * red + 0.6 * green + 0.1 * blue < 0.5 else "black"
            weight = "bold" if spec.measure == "speedup" and cells[y][x] < 1 else "normal"
            axes.text(x, y, cell_text(value), ha="center", va="center", color=ink, fontsize=6, weight=weight)
    axes.imshow(scale.to_rgba(numpy.ma.masked_invalid(cells)), aspect="auto", interpolation="nearest")
    set_category_ticks(axes, [words.tick(spec.x, values).replace(", ", "\n") for values in across], inches)
    axes.set_yticks(
        range(len(lines)), [typeset(words.describe(down, values)) for values in lines], fontsize=6
    )
    label_axes(axes, spec, words, "")
