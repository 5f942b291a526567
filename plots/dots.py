"""A line of dots for each value of y, from the greatest mean down. The colour of a dot shows its x."""

from __future__ import annotations

import matplotlib
from matplotlib.axes import Axes

from axes import RATIOS, interval, typeset
from runs import Row, group, is_number, number
from spec import Spec
from style import GREY
from wording import Wording

MARKERS = "osD^v"


def draw_dots(axes: Axes, spec: Spec, rows: list[Row], all_rows: list[Row]) -> None:
    words, lines, shades = Wording(spec, all_rows), group(rows, spec.y), list(group(all_rows, spec.x))
    order = sorted(lines, key=lambda y: -sum(number(row, spec.measure) for row in lines[y]) / len(lines[y]))
    if all(is_number(value) for values in shades for value in values):
        shades.sort(key=lambda values: list(map(float, values)))
    by_x = group(rows, spec.x)
    for index, values in enumerate(shades):
        own = by_x.get(values, [])
        places = [order.index(tuple(row[column] for column in spec.y)) for row in own]
        colour = matplotlib.colormaps["viridis_r"](0.12 + 0.88 * index / max(1, len(shades) - 1))
        axes.plot(
            [number(row, spec.measure) for row in own],
            places,
            MARKERS[index % len(MARKERS)],
            label=typeset(words.describe(spec.x, values)),
            color=colour,
            markersize=4,
            markeredgecolor="white",
            markeredgewidth=0.3,
        )
        if ends := interval(spec, own):
            axes.hlines(places, ends[0], ends[1], color=colour, linewidth=0.6)
    if spec.measure in RATIOS:
        axes.axvline(1, color=GREY, linewidth=0.8, zorder=1)
    axes.set_yticks(range(len(order)), [typeset(words.describe(spec.y, values)) for values in order])
    axes.set_ylim(len(order) - 0.5, -0.5)
    axes.set_xlim(*map(float, spec.xlim or ["0"]))
    axes.grid(alpha=0.2)
    axes.set_xlabel(typeset(spec.xlabel[0] if spec.xlabel else words.column(spec.measure)))
    axes.set_ylabel(typeset(spec.ylabel[0] if spec.ylabel else ""))
