"""main.py OUT RUN...: draws each figure of OUT/figures.json from the runs, and writes its numbers."""

from __future__ import annotations

import csv
import math
import sys
import textwrap
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from axes import INTERVALS, series_columns, typeset
from bars import draw_bars
from dots import draw_dots
from heatmap import add_colour_bar, colour_scale, draw_heatmap
from kernels import compose_kernels, read_kernels
from lines import draw_lines
from runs import Row, RunError, distinguishing_columns, group, guarded, read_runs
from spec import Spec, read_specs
from table import write_table
from wording import Wording

# Inches in a two-column paper. Figures are drawn at their printed size, so that 7-point text stays 7-point.
COLUMN_WIDTH, PAGE_WIDTH = 3.35, 7.0


def add_legend(figure: Figure, most_columns: int) -> None:
    handles = {label: line for axes in figure.axes for line, label in zip(*axes.get_legend_handles_labels())}
    if not handles:
        return
    canvas: Any = FigureCanvasAgg(figure)
    room = 0.9 * figure.bbox.width  # text is a little wider at some resolutions
    for columns in range(most_columns, 0, -1):
        legend = figure.legend(
            list(handles.values()), list(handles), loc="lower center", ncol=columns, frameon=False
        )
        if columns == 1 or legend.get_window_extent(canvas.get_renderer()).width <= room:
            break
        legend.remove()
    lines = math.ceil(len(handles) / columns)
    figure.set_figheight(figure.get_figheight() + 0.14 * lines)
    # A blank label reserves the room, in a way that matplotlib 3.5 knows too.
    figure.supxlabel("\n" * math.ceil(1.25 * lines), fontsize=7)


def compose(spec: Spec, rows: list[Row]) -> Figure:
    heatmap, words = spec.kind == ["heatmap"], Wording(spec, rows)
    panels = group(rows, spec.panel)
    cells_across = max(len(group(panel, spec.x)) for panel in panels.values()) if heatmap else 0
    narrow = spec.width == ["column"] if spec.width else len(panels) == 1 and cells_across <= 6
    most_across = 1 if narrow or cells_across > 9 else 2 if len(panels) == 4 or heatmap else 3
    across = min(len(panels), most_across)
    down = math.ceil(len(panels) / across)
    height = 2.1
    if heatmap:
        lines_down = [*spec.y, *distinguishing_columns(rows, [*spec.x, *spec.y, *spec.panel])]
        height = 0.85 + 0.125 * max(len(group(panel, lines_down)) for panel in panels.values())
    elif spec.kind == ["dots"]:
        height = 0.5 + 0.15 * max(len(group(panel, spec.y)) for panel in panels.values())
    width = COLUMN_WIDTH if narrow else PAGE_WIDTH
    figure = Figure(figsize=(width, height * down + (0.85 if heatmap else 0.4)), constrained_layout=True)
    for index, (values, panel_rows) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(down, across, index)
        if heatmap:
            draw_heatmap(axes, spec, panel_rows, colour_scale(spec.measure, rows), width / across - 1)
        elif spec.kind == ["dots"]:
            draw_dots(axes, spec, panel_rows, rows)
        else:
            draw = draw_bars if spec.kind == ["bars"] else draw_lines
            draw(axes, spec, panel_rows, series_columns(spec, rows), width / across - 0.5)
        axes.set_title(typeset(words.describe(spec.panel, values)))

    title = spec.title[0] if spec.title else words.column(spec.measure)
    devices = ", ".join(gpu for (gpu,) in group(rows, ["gpu"]))
    lines = (line for text in (title, devices) for line in textwrap.wrap(text, 54 if narrow else 115))
    figure.suptitle("\n".join(map(typeset, lines)), fontsize=8)
    if heatmap:
        add_colour_bar(figure, spec, rows)
    else:
        add_legend(figure, 5)
    return figure


def write_numbers(path: Path, spec: Spec, rows: list[Row]) -> None:
    placing = [*spec.panel, "variant", *spec.x, *spec.down]
    measures = [*spec.measures, *INTERVALS.get(spec.measure, ()), *spec.reference]
    columns = list(dict.fromkeys([*placing, *distinguishing_columns(rows, placing), *measures]))
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [columns, *([guarded(row[name]) for name in columns] for row in rows)]
        )


def save(figure: Figure, stem: Path) -> None:
    """Without dates and versions, the same data gives the same bytes."""
    figure.savefig(f"{stem}.png", dpi=150, metadata={"Software": None})
    figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})


def draw_one(out: Path, spec: Spec, rows: list[Row]) -> None:
    if not rows:
        print(f"no figure {spec.name}: no row that its sweep, variant and where select has a {spec.measure}")
        return
    if spec.kind == ["table"]:
        write_table(out, spec, rows)
        written = f"table: {out / spec.name}.tex (and .md, .csv)"
    else:
        save(compose(spec, rows), out / spec.name)
        written = f"figure: {out / spec.name}.png (and .pdf, .csv)"
    write_numbers(out / f"{spec.name}.csv", spec, rows)
    print(written)


def draw_all(out: Path, folders: list[Path]) -> bool:
    """A figure that cannot be drawn does not hold up the others."""
    runs, all_drawn = read_runs(folders), True
    for spec in read_specs(out / "figures.json"):
        try:
            draw_one(
                out, spec, [row for run in runs for row in run.rows if spec.selects(row, run.joined_variants)]
            )
        except RunError as error:
            print(f"sortlab: figure {spec.name}: {error}", file=sys.stderr)
            all_drawn = False
    if (
        len(folders) == 1
        and (folders[0] / "kernels.csv").exists()
        and (rows := read_kernels(folders[0] / "kernels.csv"))
    ):
        save(compose_kernels(rows, PAGE_WIDTH), out / "kernels")
        print(f"figure: {out / 'kernels'}.png (and .pdf)")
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
