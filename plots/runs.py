"""Reading a run. Every number is taken as the harness wrote it."""

from __future__ import annotations

import csv
import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

NEWEST_FORMAT = 1
FORMULA_STARTS = tuple("=+-@\t\r'")


class Row(dict[str, str]):
    """A column that an older run lacks reads as empty."""

    def __missing__(self, column: str) -> str:
        return ""


class RunError(Exception):
    """A run that cannot be drawn; the message says why."""


@dataclass(frozen=True)
class Run:
    rows: list[Row]
    description: dict[str, Any]

    @property
    def joined_variants(self) -> list[str]:
        """Those that were added to the experiment's own, and so belong in each of its figures."""
        return str(self.description.get("joined_variants") or "").split()


def guarded(cell: str) -> str:
    """As the harness writes text that a spreadsheet would take for a formula."""
    return "'" + cell if cell.startswith(FORMULA_STARTS) else cell


def read_run(folder: Path, name: str = "") -> Run:
    try:
        description = json.loads((folder / "run.json").read_text(encoding="utf-8-sig"))
        version = description["format_version"]
        with (folder / "results.csv").open(newline="", encoding="utf-8-sig") as file:
            reader = csv.DictReader((line for line in file if line.strip()), skipinitialspace=True)
            reader.fieldnames = [name.strip().lower() for name in reader.fieldnames or []]
            raw = [row for row in reader if any(row.values())]
            missing = {"variant", "status", "sweep"} - set(reader.fieldnames or [])
    except (OSError, ValueError, KeyError, TypeError, csv.Error) as error:
        raise RunError(f"cannot read the run in '{folder}': {type(error).__name__}: {error}") from error
    if not isinstance(version, (int, float)) or version > NEWEST_FORMAT:
        raise RunError(f"'{folder}' has results format {version}, which needs a newer sortlab")
    if missing:
        raise RunError(
            f"'{folder}/results.csv' has no column {min(missing)}; it must be comma-separated, header first"
        )
    for number, row in enumerate(raw, start=1):
        if None in row or None in row.values():
            raise RunError(f"row {number} of '{folder}/results.csv' does not have a cell for each column")
    source = {"run": name or folder.name, "gpu": description.get("gpu") or "CPU emulator (no GPU)"}
    return Run(
        [Row({column: cell.removeprefix("'") for column, cell in row.items()}, **source) for row in raw],
        description,
    )


def read_runs(folders: list[Path]) -> list[Run]:
    """Each is named by as few of the last parts of its path as tell them all apart."""
    paths = [folder.resolve().parts for folder in folders]
    if len(set(paths)) < len(paths):
        raise RunError("a run is given twice")
    length = 1
    while len({path[-length:] for path in paths}) < len(paths):
        length += 1
    return [read_run(folder, "/".join(path[-length:])) for folder, path in zip(folders, paths)]


def is_number(cell: str) -> bool:
    try:
        return math.isfinite(float(cell))
    except ValueError:
        return False


def number(row: Row, column: str) -> float:
    if not is_number(row[column]):
        raise RunError(f"the column {column} holds '{row[column]}', which is not a number")
    return float(row[column])


def group(rows: list[Row], columns: list[str]) -> dict[tuple[str, ...], list[Row]]:
    """The rows by their values in some columns, in order of first appearance."""
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row[column] for column in columns), []).append(row)
    return groups


# The columns that, with the variant, tell one row from another.
CASE_COLUMNS = (
    "gpu run op key value n dist input input_column shuffle order bits left select segments offset_type k "
    "winners comparator by discard left_key right_key left_value right_value start step record_bytes overlap "
    "columns schema strings text nulls ties "
    "misalign shifted mode seed rows offsets_sha256 sweep"
).split()


def distinguishing_columns(rows: list[Row], shown: list[str]) -> list[str]:
    """The further columns that it takes to give each row a place of its own in a figure."""
    extra: list[str] = []
    places = len(group(rows, shown))
    for column in ["variant", *CASE_COLUMNS]:
        if places < len(rows) and (more := len(group(rows, [*shown, *extra, column]))) > places:
            extra.append(column)
            places = more
    return extra
