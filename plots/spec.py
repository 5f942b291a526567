"""A [figure] section: which rows it selects, and which of their columns it shows."""

from __future__ import annotations

import json
import operator
from dataclasses import dataclass
from pathlib import Path

from runs import Row, is_number, number

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Spec:
    """The harness has checked it already. Each key of harness/experiment/figure.c is an attribute: a list of
    values, which is empty if the key was not given."""

    name: str
    values_of: dict[str, list[str]]

    def __getattr__(self, key: str) -> list[str]:
        return self.values_of[key]

    @property
    def is_grid(self) -> bool:
        return self.kind in (["heatmap"], ["table"], ["dots"])

    @property
    def measures(self) -> list[str]:
        return self.value or (self.color if self.is_grid else self.y)

    @property
    def measure(self) -> str:
        return self.measures[0]

    @property
    def down(self) -> list[str]:
        """The columns that name a grid's rows, or that tell lines or bars apart."""
        return self.y if self.is_grid or self.value else []

    def own_label(self, name: str) -> str | None:
        """What `labels` calls a variant, a column or any other name."""
        pairs = (label.split("=", 1) for label in self.labels)
        return {known.lower(): text for known, text in pairs}.get(name.lower())

    def selects(self, row: Row, joined: list[str]) -> bool:
        return (
            row["status"] == "ok"
            and any(row[column] for column in self.measures)
            and all(row[column] for column in self.x)
            and (not self.sweep or row["sweep"].lower() in map(str.lower, self.sweep))
            and (not self.variant or any(names(name, row["variant"]) for name in [*self.variant, *joined]))
            and meets(row, [condition.split(" ", 2) for condition in self.where])
        )


def names(request: str, label: str) -> bool:
    request = request.lower()
    label = label.lower()
    return label == request or (request.endswith("@all") and label.split("@")[0] == request[: -len("@all")])


def holds(row: Row, column: str, relation: str, value: str) -> bool:
    cell = row[column]
    if relation in ORDERINGS:
        return bool(cell) and ORDERINGS[relation](number(row, column), float(value))
    equal = float(cell) == float(value) if is_number(cell) and is_number(value) else cell == value
    return equal == (relation == "=")


def meets(row: Row, conditions: list[list[str]]) -> bool:
    """Equalities on one column are alternatives. Every other condition must hold."""
    if row.get("key") == "user" and not any(value == "user" for _, _, value in conditions):
        # A user's key stands in for whichever key types the experiment names.
        conditions = [condition for condition in conditions if condition[0] != "key"]
    equalities = [condition for condition in conditions if condition[1] == "="]
    matched = {condition[0] for condition in equalities if holds(row, *condition)}
    return all(
        column in matched if relation == "=" else holds(row, column, relation, value)
        for column, relation, value in conditions
    )


def read_specs(path: Path) -> list[Spec]:
    return [Spec(section.pop("name"), section) for section in json.loads(path.read_text(encoding="utf-8"))]
