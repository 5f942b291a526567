"""A group of bars for each value of x, with a bar for each variant."""

from __future__ import annotations

from matplotlib.axes import Axes

from axes import interval, label_axes, series_style, set_category_ticks, set_y_axis, typeset
from runs import Row, group, number
from spec import Spec
from style import GREY
from wording import Wording

GROUP_WIDTH = 0.8
# Bars have no marker, so a pattern stands for the dashes of a peer or a config.
HATCHES = {"-": "", "--": "/////", ":": ".....", "-.": "xxxxx"}


def draw_bars(axes: Axes, spec: Spec, rows: list[Row], columns: list[str], inches: float) -> None:
    words, groups = Wording(spec, rows), list(group(rows, spec.x))
    beside = [column for column in columns if column not in spec.x]
    slots = list(group(rows, beside))
    width = GROUP_WIDTH / len(slots)
    for values, series in group(rows, columns).items():
        slot = tuple(series[0][column] for column in beside)
        shift = width * (slots.index(slot) + 0.5) - GROUP_WIDTH / 2
        xs = [groups.index(tuple(row[column] for column in spec.x)) + shift for row in series]
        style = series_style(values if "variant" in beside or not beside else slot)
        axes.bar(
            xs,
            [number(row, spec.measure) for row in series],
            width,
            label=typeset(words.describe(beside, slot)),
            color=style.color,
            hatch=HATCHES[style.line],
            edgecolor="white",
            linewidth=0.4,
            zorder=2,
        )
        if ends := interval(spec, series):
            axes.vlines(xs, ends[0], ends[1], color=GREY, linewidth=0.8, zorder=3)
    for column in spec.reference:
        levels = group([row for row in rows if row[column]], spec.x)
        places = [groups.index(values) for values in levels]
        axes.hlines(
            [number(row, column) for row, *_ in levels.values()],
            [place - GROUP_WIDTH / 2 for place in places],
            [place + GROUP_WIDTH / 2 for place in places],
            label=typeset(words.column(column)),
            color=GREY,
            linewidth=1.2,
            zorder=3,
        )
    set_category_ticks(axes, [words.tick(spec.x, values).replace(", ", "\n") for values in groups], inches)
    set_y_axis(axes, spec, rows, logarithmic=False)
    axes.grid(axis="y", alpha=0.2)
    label_axes(axes, spec, words, words.column(spec.measure))
