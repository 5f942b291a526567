"""One column against another, with a line for each variant."""

from __future__ import annotations

import math
from dataclasses import replace

from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, MaxNLocator, NullFormatter, NullLocator

from runs import Row, Spec, distinguishing_columns, group, is_number, number
from style import GREY, INTERVALS, describe, label_of, literal, short_number, style_of


def draw_series(axes: Axes, spec: Spec, label: str, rows: list[Row]) -> None:
    x, y = spec.x[0], spec.y[0]
    rows = sorted(rows, key=lambda row: number(row, x))
    xs = [number(row, x) for row in rows]
    style = style_of(label)
    axes.plot(
        xs,
        [number(row, y) for row in rows],
        label=label,
        color=style.color,
        marker=style.marker,
        linestyle=style.line,
        linewidth=0.8,
        markersize=2.6,
        markevery=0.09 if len(rows) > 24 else 1,
        zorder=3 if label == "auto" else 2,
    )
    if y in INTERVALS and all(row[column] for row in rows for column in INTERVALS[y]):
        low, high = ([number(row, column) for row in rows] for column in INTERVALS[y])
        axes.fill_between(xs, low, high, color=style.color, alpha=0.2, linewidth=0)


def draw_reference(axes: Axes, spec: Spec, rows: list[Row]) -> None:
    column = spec.reference[0]
    for own in group([row for row in rows if row[column]], ["gpu"]).values():
        xs, ys = zip(*sorted({number(row, spec.x[0]): number(row, column) for row in own}.items()))
        axes.plot(xs, ys, label=label_of(column), color=GREY, linewidth=2.2, alpha=0.45, zorder=1)


def powers_of_two(low: float, high: float, most: int) -> list[float]:
    """At most so many, evenly spaced; or the middle of a range that holds none."""
    exponents = range(math.ceil(math.log2(low)), math.floor(math.log2(high)) + 1)
    stride = math.ceil(len(exponents) / most)
    return [2.0**k for k in exponents if k % stride == 0] or [round((low + high) / 2)]


def set_scales(axes: Axes, spec: Spec, rows: list[Row], most_ticks: int) -> None:
    if spec.xscale != ["linear"]:
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_locator(FixedLocator(powers_of_two(*axes.get_xlim(), most_ticks)))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: short_number(f"{value:.15g}")))
    if spec.yscale == ["linear"]:
        axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
    elif any(number(row, spec.y[0]) <= 0 for row in rows):
        axes.set_yscale("symlog", linthresh=1)
        axes.set_ylim(bottom=-0.2)
    else:
        axes.set_yscale("log")
        bottom, top = axes.get_ylim()
        if top / bottom < 2000:
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)) if top > 5 * bottom else MaxNLocator(5))
            axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.6g}"))
            axes.yaxis.set_minor_formatter(NullFormatter())


def series_columns(spec: Spec, rows: list[Row]) -> list[str]:
    """What tells the lines apart. It is the same in all panels, so that each line looks the same in all."""
    columns = ["variant", *distinguishing_columns(rows, ["variant", *spec.x, *spec.panel])]
    if len(group(rows, ["run"])) > 1 and not {"run", "gpu"} & {*columns, *spec.panel, *spec.x}:
        columns.append("run")  # or one line would join the points of two
    return columns


def draw_lines(axes: Axes, spec: Spec, rows: list[Row], columns: list[str], most_ticks: int) -> None:
    x = spec.x[0]
    names = [] if all(is_number(row[x]) for row in rows) else [name for (name,) in group(rows, [x])]
    if names:  # such as distributions, which stand side by side
        rows = [Row({**row, x: str(names.index(row[x]))}) for row in rows]
        spec = replace(spec, xscale=["linear"])
        axes.set_xticks(range(len(names)), list(map(literal, names)), rotation=30, ha="right")
    for values, series in group(rows, columns).items():
        label = f"{values[0]} {describe(columns[1:], values[1:])}".strip()
        draw_series(axes, spec, label, series)
    if spec.reference:
        draw_reference(axes, spec, rows)
    if spec.y[0] in ("speedup", "floor_share", "comparisons_over_bound"):
        axes.axhline(1, color=GREY, linewidth=0.6, zorder=1)
    for mark in spec.marks:
        axes.axvline(float(mark), color=GREY, linewidth=0.8, linestyle=":", zorder=1)
        axes.text(
            float(mark),
            0.99,
            mark,
            transform=axes.get_xaxis_transform(),
            va="top",
            ha="right",
            rotation=90,
            fontsize=6,
            color=GREY,
        )
    set_scales(axes, spec, rows, most_ticks)
    axes.grid(alpha=0.2)
    axes.set_xlabel(label_of(spec.x[0]))
    axes.set_ylabel(label_of(spec.y[0]))
