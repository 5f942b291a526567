"""main.py OUT RUN...: draws each figure of OUT/figures.json from the runs, as PNG, PDF and CSV."""

from __future__ import annotations

import csv
import math
import sys
import textwrap
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from heatmap import draw_heatmap
from lines import draw_lines, series_columns
from runs import Row, RunError, Spec, distinguishing_columns, group, guarded, read_runs, read_specs
from style import INTERVALS, describe, label_of, literal

# Inches in a two-column paper. Figures are drawn at their printed size, so that 7-point text stays 7-point.
COLUMN_WIDTH, PAGE_WIDTH = 3.35, 7.0


def add_legend(figure: Figure, most_columns: int) -> None:
    handles = {line.get_label(): line for axes in figure.axes for line in axes.get_legend_handles_labels()[0]}
    if not handles:
        return
    longest = max(len(str(label)) for label in handles)
    columns = max(1, min(most_columns, int(figure.get_figwidth() / (0.5 + 0.055 * longest))))
    lines = math.ceil(len(handles) / columns)
    figure.set_figheight(figure.get_figheight() + 0.14 * lines)
    # A blank label reserves the room, in a way that matplotlib 3.5 knows too.
    figure.supxlabel("\n" * math.ceil(1.25 * lines), fontsize=7)
    figure.legend(handles=list(handles.values()), loc="lower center", ncol=columns, frameon=False)


def compose(spec: Spec, rows: list[Row]) -> Figure:
    heatmap = spec.kind == ["heatmap"]
    panels = group(rows, spec.panel)
    cells_across = max(len(group(panel, spec.x)) for panel in panels.values()) if heatmap else 0
    narrow = spec.width == ["column"] if spec.width else len(panels) == 1 and cells_across <= 6
    most_across = 1 if narrow or cells_across > 9 else 2 if len(panels) == 4 or heatmap else 3
    across = min(len(panels), most_across)
    down = math.ceil(len(panels) / across)
    lines_down = [*spec.y, *distinguishing_columns(rows, [*spec.x, *spec.y, *spec.panel])]
    height = (
        0.65 + 0.135 * max(len(group(panel, lines_down)) for panel in panels.values()) if heatmap else 2.1
    )
    figure = Figure(
        figsize=(COLUMN_WIDTH if narrow else PAGE_WIDTH, height * down + 0.4), constrained_layout=True
    )
    for index, (values, panel_rows) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(down, across, index)
        if heatmap:
            draw_heatmap(axes, spec, panel_rows)
        else:
            draw_lines(
                axes,
                spec,
                panel_rows,
                series_columns(spec, rows),
                most_ticks=12 // across // (1 + narrow) + 1,
            )
        axes.set_title(describe(spec.panel, values))

    title = spec.title[0] if spec.title else label_of(spec.measure)
    devices = ", ".join(gpu for (gpu,) in group(rows, ["gpu"]))
    figure.suptitle(
        "\n".join(
            literal(line) for text in (title, devices) for line in textwrap.wrap(text, 54 if narrow else 115)
        ),
        fontsize=8,
    )
    add_legend(figure, 5)
    return figure


def write_numbers(path: Path, spec: Spec, rows: list[Row]) -> None:
    placing = [*spec.panel, "variant", *spec.x, *(spec.y if spec.kind == ["heatmap"] else [])]
    measures = [spec.measure, *INTERVALS.get(spec.measure, ()), *spec.reference]
    columns = list(dict.fromkeys([*placing, *distinguishing_columns(rows, placing), *measures]))
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [columns, *([guarded(row[name]) for name in columns] for row in rows)]
        )


def draw_all(out: Path, folders: list[Path]) -> bool:
    """A figure that cannot be drawn does not hold up the others."""
    runs, all_drawn = read_runs(folders), True
    for spec in read_specs(out / "figures.json"):
        rows = [row for run in runs for row in run.rows if spec.selects(row, run.joined_variants)]
        if not rows:
            print(
                f"no figure {spec.name}: no row that its sweep, variant and where select has a {spec.measure}"
            )
            continue
        try:
            figure = compose(spec, rows)
        except RunError as error:
            print(f"sortlab: figure {spec.name}: {error}", file=sys.stderr)
            all_drawn = False
            continue
        # Without dates and versions, the same data gives the same bytes.
        figure.savefig(out / f"{spec.name}.png", dpi=150, metadata={"Software": None})
        figure.savefig(out / f"{spec.name}.pdf", metadata={"CreationDate": None})
        write_numbers(out / f"{spec.name}.csv", spec, rows)
        print(f"figure: {out / spec.name}.png (and .pdf, .csv)")
    return all_drawn


def main(out: str, *folders: str) -> int:
    matplotlib.rcdefaults()  # a user's own settings would change the bytes
    matplotlib.rcParams.update(
        {"font.size": 7, "axes.titlesize": 7.5, "axes.linewidth": 0.5, "pdf.fonttype": 42}
    )
    try:
        return 0 if draw_all(Path(out), [Path(folder) for folder in folders]) else 2
    except (RunError, OSError) as error:
        print(f"sortlab: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
