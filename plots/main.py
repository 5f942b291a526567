"""main.py RUN OUT: draws each figure of OUT/figures.json from the results in RUN, as PNG and PDF."""

from __future__ import annotations

import math
import sys
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from heatmap import draw_heatmap
from lines import draw_lines
from runs import Row, RunError, Spec, group, read_run, read_specs
from style import describe, label_of


def compose(spec: Spec, rows: list[Row], device: str) -> Figure:
    heatmap = spec.kind == ["heatmap"]
    panels = group(rows, spec.panel)
    across = len(panels) if len(panels) <= 3 else 2 if len(panels) == 4 else 3
    down = math.ceil(len(panels) / across)
    height = max(2.4, 1 + 0.2 * len(group(rows, spec.y))) if heatmap else 3.3
    figure = Figure(figsize=(max(7, 4.6 * across), height * down + 1), constrained_layout=True)
    for index, (values, panel_rows) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(down, across, index)
        (draw_heatmap if heatmap else draw_lines)(axes, spec, panel_rows)
        axes.set_title(describe(spec.panel, values))

    title = spec.title[0].replace("$", r"\$") if spec.title else label_of(spec.measure)
    figure.suptitle(f"{title}\n{device}", fontsize=10)
    handles = {line.get_label(): line for axes in figure.axes for line in axes.get_legend_handles_labels()[0]}
    if handles:
        # A blank label reserves the room, in a way that matplotlib 3.5 knows too.
        legend_columns = 2 + across
        figure.supxlabel("\n" * math.ceil(1.3 * math.ceil(len(handles) / legend_columns)), fontsize=8.5)
        figure.legend(handles=list(handles.values()), loc="lower center", ncol=legend_columns, frameon=False)
    return figure


def draw_all(run_folder: Path, out: Path) -> None:
    run = read_run(run_folder)
    for spec in read_specs(out / "figures.json"):
        rows = [row for row in run.rows if spec.selects(row)]
        if not rows:
            print(f"no figure {spec.name}: this run has no {spec.measure} for its cases")
            continue
        figure = compose(spec, rows, run.device)
        # Without dates and versions, the same data gives the same bytes.
        figure.savefig(out / f"{spec.name}.png", dpi=110, metadata={"Software": None})
        figure.savefig(out / f"{spec.name}.pdf", metadata={"CreationDate": None})
        print(f"figure: {out / spec.name}.png (and .pdf)")


def main(run_folder: str, out: str) -> int:
    matplotlib.rcParams.update({"font.size": 8.5, "axes.titlesize": 9, "pdf.fonttype": 42})
    try:
        draw_all(Path(run_folder), Path(out))
    except RunError as error:
        print(f"sortlab: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
