"""A figure of the kind `table`: a row for each value of y, and a column for each value of x."""

from __future__ import annotations

from pathlib import Path

from markup import Table, latex, latex_table, markdown, markdown_table
from runs import Row, distinguishing_columns, group, is_number
from spec import Spec
from wording import Wording


def cell_text(column: str, cell: str) -> str:
    """Counts stay exact. Measurements keep the digits that can be trusted."""
    if not is_number(cell):
        return cell or "–"
    if not column.endswith(("_us", "_per_s", "_share", "_bound")) and not column.startswith("speedup"):
        return cell
    value = float(cell)
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f}"


def tabulate(spec: Spec, rows: list[Row]) -> tuple[Table, int]:
    """The cells as plain text, and the number of columns that name a row."""
    words = Wording(spec, rows, readable_variants=False)
    named = [*spec.panel, *spec.y] or ([] if "variant" in spec.x else ["variant"])
    down = [*named, *distinguishing_columns(rows, [*named, *spec.x])]
    across = [(values, measure) for values in group(rows, spec.x) for measure in spec.measures]

    def heading(values: tuple[str, ...], measure: str) -> str:
        parts = [words.describe(spec.x, values)]
        if len(spec.measures) > 1 or not spec.x:
            parts.append(words.column(measure))
        return ", ".join(filter(None, parts))

    corner = [words.spec.own_label(column) or column.replace("_", " ") for column in down]
    cells = [
        [*(spec.ylabel + corner[1:] if spec.ylabel and down else corner), *(heading(*a) for a in across)]
    ]
    for names, line in group(rows, down).items():
        found = group(line, spec.x)
        cells.append(
            [
                *(words.cell(column, name) for column, name in zip(down, names)),
                *(cell_text(measure, found.get(values, [Row()])[0][measure]) for values, measure in across),
            ]
        )
    return cells, len(down)


def write_table(out: Path, spec: Spec, rows: list[Row]) -> None:
    cells, names = tabulate(spec, rows)
    title = spec.title[0] if spec.title else ", ".join(map(Wording(spec, rows).column, spec.measures))
    tex = latex_table([list(map(latex, line)) for line in cells], names)
    md = markdown_table([list(map(markdown, line)) for line in cells], names)
    (out / f"{spec.name}.tex").write_text(f"% {latex(title)}\n{tex}\n", encoding="utf-8")
    (out / f"{spec.name}.md").write_text(f"**{markdown(title)}**\n\n{md}", encoding="utf-8")
