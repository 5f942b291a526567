"""The figure of a profile: a bar for each variant and case, divided among its kernels."""

from __future__ import annotations

import csv
from pathlib import Path

from matplotlib.figure import Figure

from axes import typeset
from runs import Row, group, number
from style import COLORS

MOST_BARS = 40


def read_kernels(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8") as file:
        return [Row(row) for row in csv.DictReader(file) if row["instructions"] or row.get("time_us")]


def varying_options(rows: list[Row]) -> dict[str, str]:
    """For each case, the options that not all cases share."""
    options = {row["case"]: row["axes"].removeprefix("'--").split(" --") for row in rows}
    shared = set.intersection(*map(set, options.values()))
    return {case: ", ".join(word for word in own if word not in shared) for case, own in options.items()}


def compose_kernels(rows: list[Row], width: float) -> Figure:
    calls = list(group(rows, ["case", "variant"]).items())[:MOST_BARS]
    cases = varying_options(rows)
    cost = "time_us" if rows[0].get("time_us") else "instructions"
    figure = Figure(figsize=(width, 0.8 + 0.3 * len(calls)), constrained_layout=True)
    axes = figure.add_subplot()
    longest = max(sum(number(row, cost) for row in launches) for _, launches in calls)
    for y, (_, launches) in enumerate(calls):
        start = 0.0
        for index, ((name,), own) in enumerate(group(launches, ["kernel"]).items()):
            length = sum(number(row, cost) for row in own)
            axes.barh(y, length, left=start, color=COLORS[index % len(COLORS)], alpha=0.45, edgecolor="white")
            label = name if len(own) == 1 else f"{name} × {len(own)}"
            if length / longest * width > 0.07 * len(label):
                axes.text(start + length / 2, y, typeset(label), ha="center", va="center", fontsize=6)
            start += length
    labels = (", ".join(filter(None, (variant, cases[case]))) for (case, variant), _ in calls)
    axes.set_yticks(range(len(calls)), list(map(typeset, labels)))
    axes.invert_yaxis()
    axes.set_xlabel(
        "GPU time (µs)" if cost == "time_us" else "PTX instructions executed, counted once for each warp"
    )
    return figure
