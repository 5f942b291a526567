"""Picking cells out of a recorded run."""

from __future__ import annotations

import csv
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Union

from markup import Table
from runs import Row, RunError, number, read_run

Findings = dict[str, Union[str, Table]]


def read_rows(path: Path) -> list[Row]:
    try:
        with path.open(newline="", encoding="utf-8") as file:
            return list(map(Row, csv.DictReader(file)))
    except OSError as error:
        raise RunError(f"cannot read '{path}': {error.strerror}") from error


@dataclass(frozen=True)
class Recorded:
    folder: Path
    description: dict[str, Any]
    rows: list[Row]

    @staticmethod
    def read(folder: Path) -> Recorded:
        run = read_run(folder)
        return Recorded(folder, run.description, [row for row in run.rows if row["status"] == "ok"])

    def where(self, **conditions: object) -> Recorded:
        """A condition is a value, or a list of them."""
        allowed = {
            column: set(map(str, value if isinstance(value, list) else [value]))
            for column, value in conditions.items()
        }
        return replace(
            self, rows=[row for row in self.rows if all(row[column] in allowed[column] for column in allowed)]
        )

    def values(self, column: str) -> list[float]:
        return [number(row, column) for row in self.rows if row[column]]

    def only(self, column: str, **conditions: object) -> float:
        values = self.where(**conditions).values(column)
        if len(values) != 1:
            raise RunError(f"'{self.folder}' has {len(values)} {column} with {conditions}, not one")
        return values[0]

    def span(
        self, column: str = "speedup", form: str = "{:.2f}", joint: str = "–", **conditions: object
    ) -> str:
        """The least and the greatest value, or one if they read the same. A dash if the run has none."""
        values = self.where(**conditions).values(column)
        return joint.join(dict.fromkeys(map(form.format, [min(values), max(values)]))) if values else "–"

    def families(self) -> list[Row]:
        return read_rows(self.folder / "families.csv")
