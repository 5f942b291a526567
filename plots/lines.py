"""One column against another, with a line for each variant. Categories get points, and no line."""

from __future__ import annotations

import math

from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator

from axes import interval, is_logarithmic, label_axes, series_style, set_category_ticks, set_y_axis, typeset
from runs import Row, group, is_number, number
from spec import Spec
from style import GREY, Style
from wording import LEAST_POWER, Wording


def draw_line(axes: Axes, spec: Spec, rows: list[Row], style: Style, label: str, depth: float) -> None:
    """`depth` falls from 1 for the first line. Later lines are thinner, so that equal ones still show."""
    rows = sorted(rows, key=lambda row: number(row, spec.x[0]))
    xs = [number(row, spec.x[0]) for row in rows]
    axes.plot(
        xs,
        [number(row, spec.measure) for row in rows],
        label=label,
        color=style.color,
        marker=style.marker,
        linestyle=style.line,
        linewidth=0.4 + 1.1 * depth,
        markersize=2 + 2 * depth,
        markevery=(0.09 * depth, 0.09) if len(rows) > 24 else 1,
    )
    if ends := interval(spec, rows):
        axes.fill_between(xs, ends[0], ends[1], color=style.color, alpha=0.2, linewidth=0)


def draw_points(axes: Axes, spec: Spec, rows: list[Row], xs: list[float], style: Style, label: str) -> None:
    ys = [number(row, spec.measure) for row in rows]
    axes.plot(xs, ys, label=label, color=style.color, marker=style.marker, linestyle="none", markersize=3.5)
    if ends := interval(spec, rows):
        axes.vlines(xs, ends[0], ends[1], color=style.color, linewidth=0.6)


def draw_reference(axes: Axes, spec: Spec, rows: list[Row], categories: list[str], label: str) -> None:
    x, column = spec.x[0], spec.reference[0]
    for own in group([row for row in rows if row[column]], ["gpu"]).values():
        places = (categories.index(row[x]) if categories else number(row, x) for row in own)
        xs, ys = zip(*sorted(dict(zip(places, (number(row, column) for row in own))).items()))
        shape = "_" if categories else "-"
        axes.plot(xs, ys, shape, label=label, color=GREY, linewidth=2.2, markersize=14, alpha=0.45, zorder=1)


def powers_of_two(low: float, high: float, most: int) -> list[float]:
    """At most so many, evenly spaced; or the middle of a range that holds none."""
    exponents = range(math.ceil(math.log2(low)), math.floor(math.log2(high)) + 1)
    stride = math.ceil(len(exponents) / most)
    return [2.0**k for k in exponents if k % stride == 0] or [round((low + high) / 2)]


def set_x_axis(axes: Axes, spec: Spec, inches: float) -> None:
    logarithmic = is_logarithmic(spec.xscale, spec.xlim, default=True)
    if logarithmic:
        axes.set_xscale("log", base=2)
    if spec.xlim:
        axes.set_xlim(float(spec.xlim[0]), float(spec.xlim[1]))
    if logarithmic:
        ticks = powers_of_two(*axes.get_xlim(), round(2.5 * inches) + 1)
        in_powers = ticks[-1] >= LEAST_POWER and math.log2(ticks[-1]).is_integer()
        axes.xaxis.set_major_locator(FixedLocator(ticks))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter(
            FuncFormatter(lambda x, _: f"$2^{{{math.log2(x):.0f}}}$" if in_powers else f"{x:.15g}")
        )


def draw_marks(axes: Axes, marks: list[str]) -> None:
    """Their numbers stand above the frame, where no data can be."""
    low, high = axes.get_xlim()
    shown = sorted((mark for mark in marks if low <= float(mark) <= high), key=float)
    for mark in shown:
        axes.axvline(float(mark), color=GREY, linewidth=0.8, linestyle=":", zorder=1)
    top = axes.secondary_xaxis("top")
    top.set_xticks(list(map(float, shown)), shown)
    top.xaxis.set_minor_locator(NullLocator())
    top.tick_params(labelsize=6, labelcolor=GREY, length=0, pad=1)
    if len(shown) == 2:  # they may be close together
        for label, side in zip(top.get_xticklabels(), ("right", "left")):
            label.set(horizontalalignment=side)


def draw_lines(axes: Axes, spec: Spec, rows: list[Row], columns: list[str], inches: float) -> None:
    x, words = spec.x[0], Wording(spec, rows)
    categories = [] if all(is_number(row[x]) for row in rows) else [name for (name,) in group(rows, [x])]
    all_series = group(rows, columns)
    for index, (values, series) in enumerate(all_series.items()):
        style, label = series_style(values), typeset(words.describe(columns, values))
        if categories:
            shift = 0 if x in columns else 0.5 * ((index + 0.5) / len(all_series) - 0.5)
            draw_points(
                axes, spec, series, [categories.index(row[x]) + shift for row in series], style, label
            )
        else:
            draw_line(axes, spec, series, style, label, 1 - index / len(all_series))
    if spec.reference:
        draw_reference(axes, spec, rows, categories, typeset(words.column(spec.reference[0])))
    if categories:
        set_category_ticks(axes, [words.cell(x, name) for name in categories], inches)
        axes.set_xlim(-0.5, len(categories) - 0.5)
    else:
        set_x_axis(axes, spec, inches)
    if spec.marks and not categories:
        draw_marks(axes, spec.marks)
    set_y_axis(axes, spec, rows, logarithmic=True)
    axes.grid(alpha=0.2)
    label_axes(axes, spec, words, words.column(spec.measure))
