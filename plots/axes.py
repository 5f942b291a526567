"""What lines, bars and heat maps share: text, series, scales and labels."""

from __future__ import annotations

import re

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from runs import Row, distinguishing_columns, group, number
from spec import Spec
from style import GREY, Style, style_of
from wording import Wording, literal

INTERVALS = {"time_us": ("time_lo_us", "time_hi_us"), "speedup": ("speedup_lo", "speedup_hi")}
RATIOS = ("speedup", "floor_share", "comparisons_over_bound")


def typeset(text: str) -> str:
    """Text stays text, but for powers of two. matplotlib hides a label that starts with an underscore."""
    visible = " " + text if text.startswith("_") else text
    return re.sub(r"\b2\^(\d+)\b", r"$2^{\1}$", literal(visible))


def series_columns(spec: Spec, rows: list[Row]) -> list[str]:
    """What tells the series apart. It is the same in all panels, so that each looks the same in all."""
    named = list(dict.fromkeys(["variant", *spec.down]))
    columns = [*named, *distinguishing_columns(rows, [*named, *spec.x, *spec.panel])]
    if len(group(rows, ["run"])) > 1 and not {"run", "gpu"} & {*columns, *spec.panel, *spec.x}:
        columns.append("run")  # or one line would join the points of two
    return columns


def series_style(values: tuple[str, ...]) -> Style:
    return style_of(" ".join(value for value in values if value))


def interval(spec: Spec, rows: list[Row]) -> list[list[float]]:
    """The low ends and the high ends, if every row has them."""
    columns = INTERVALS.get(spec.measure, ())
    known = all(row[column] for row in rows for column in columns)
    return [[number(row, column) for row in rows] for column in columns] if known else []


def is_logarithmic(scale: list[str], limits: list[str], default: bool) -> bool:
    return scale == ["log"] if scale else default and not (limits and float(limits[0]) <= 0)


def set_y_axis(axes: Axes, spec: Spec, rows: list[Row], logarithmic: bool) -> None:
    if spec.measure in RATIOS:
        axes.axhline(1, color=GREY, linewidth=0.6, zorder=1)
    if not is_logarithmic(spec.yscale, spec.ylim, logarithmic):
        axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
    elif any(number(row, spec.measure) <= 0 for row in rows):
        axes.set_yscale("symlog", linthresh=1)
        axes.set_ylim(bottom=-0.2)
    else:
        axes.set_yscale("log")
    if spec.ylim:
        axes.set_ylim(float(spec.ylim[0]), float(spec.ylim[1]))
    bottom, top = axes.get_ylim()
    if axes.get_yscale() == "log" and top / bottom < 2000:  # too few decades for powers of ten alone
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)) if top > 5 * bottom else MaxNLocator(5))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.12g}"))
        axes.yaxis.set_minor_formatter(NullFormatter())


def set_category_ticks(axes: Axes, labels: list[str], inches: float) -> None:
    characters_per_inch = 15
    longest = max(len(line) for label in labels for line in label.split("\n"))
    crowded = len(labels) * longest > characters_per_inch * inches
    axes.set_xticks(
        range(len(labels)),
        [typeset(label.replace("\n", ", ") if crowded else label) for label in labels],
        fontsize=6,
        rotation=35 if crowded else 0,
        rotation_mode="anchor",
        ha="right" if crowded else "center",
    )


def label_axes(axes: Axes, spec: Spec, words: Wording, y_label: str) -> None:
    x_label = words.column(spec.x[0]) if len(spec.x) == 1 and spec.x != ["variant"] else ""
    axes.set_xlabel(typeset(spec.xlabel[0] if spec.xlabel else x_label))
    axes.set_ylabel(typeset(spec.ylabel[0] if spec.ylabel else y_label))
