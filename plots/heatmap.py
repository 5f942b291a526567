"""A grid of cases, coloured and labelled by one column."""

from __future__ import annotations

import math

from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize

from runs import Row, Spec, distinguishing_columns, group, number
from style import describe


def colour_scale(column: str, values: list[float]) -> tuple[str, Normalize]:
    """Ratios get a fixed scale, so that panels and figures can be compared."""
    if column == "speedup":
        return "PuOr", LogNorm(1 / 3, 3, clip=True)
    if column == "floor_share":
        return "cividis", Normalize(0, 1, clip=True)
    return "cividis", Normalize(min(values), max(values))


def draw_heatmap(axes: Axes, spec: Spec, rows: list[Row]) -> None:
    down = [*spec.y, *distinguishing_columns(rows, [*spec.x, *spec.y])]
    across_labels, lines = list(group(rows, spec.x)), group(rows, down)
    cells = [[math.nan] * len(across_labels) for _ in lines]
    for y, line in enumerate(lines.values()):
        for values, (row, *_) in group(line, spec.x).items():
            cells[y][across_labels.index(values)] = number(row, spec.measure)

    colours, norm = colour_scale(spec.measure, [number(row, spec.measure) for row in rows])
    image = axes.imshow(cells, cmap=colours, norm=norm, aspect="auto", interpolation="nearest")
    for y, cell_line in enumerate(cells):
        for x, value in enumerate(cell_line):
            if not math.isnan(value):
                red, green, blue, _ = image.cmap(float(norm(value)))
                ink = "white" if 0.3 * red + 0.6 * green + 0.1 * blue < 0.5 else "black"
                text = (
                    f"{value:.2f}" if value < 10 else f"{value:.0f}" if 100 <= value < 1e5 else f"{value:.3g}"
                )
                axes.text(x, y, text, ha="center", va="center", color=ink, fontsize=6)
    across = [describe(spec.x, values).replace(", ", "\n") for values in across_labels]
    grid = axes.get_gridspec()
    inches = axes.figure.get_figwidth() / (grid.ncols if grid else 1) - 0.8  # type: ignore[union-attr]
    crowded = len(across) * max(len(line) for label in across for line in label.split("\n")) > 14 * inches
    axes.set_xticks(
        range(len(across)),
        across,
        fontsize=6,
        rotation=30 if crowded else 0,
        ha="right" if crowded else "center",
    )
    axes.set_yticks(range(len(lines)), [describe(down, values) for values in lines], fontsize=6)
