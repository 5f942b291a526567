"""tables.py SOURCES FOLDER: makes the CSV files of experiments/real_tables.ini from what fetch.py kept.

It needs no network.
"""

from __future__ import annotations

import csv
import importlib
import sys
from pathlib import Path
from typing import Any

import numpy as np
from expand import generate_lineitem

ROWS = 2**24
CODED = "returnflag shipdate shipmode quantity discount suppkey extendedprice partkey".split()


def as_codes(column: Any) -> Any:
    """Integers that order as the cells do, as a column store would hold them."""
    pyarrow, compute = importlib.import_module("pyarrow"), importlib.import_module("pyarrow.compute")
    if pyarrow.types.is_decimal(column.type):
        return compute.multiply(column, 10**column.type.scale).cast("int32")
    if pyarrow.types.is_integer(column.type) or pyarrow.types.is_date32(column.type):
        return column.cast("int32")
    column = column.cast("string")
    return compute.index_in(column, column.unique().sort())


def write_lines(text: bytes, path: Path) -> None:
    """Blank lines are left out, since they would be nulls."""
    with path.open("w", newline="", encoding="utf-8") as file:
        lines = text.decode(errors="replace").splitlines()
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([line] for line in ["line", *lines] if line.strip())


def main(sources: Path, folder: Path) -> None:
    table = importlib.import_module("pyarrow").table
    write_csv = importlib.import_module("pyarrow.csv").write_csv
    lineitem = generate_lineitem(sources, [*CODED, "comment"]).slice(0, ROWS)
    write_csv(table({name: as_codes(lineitem[f"l_{name}"]) for name in CODED}), folder / "tpch_lineitem.csv")
    write_csv(table({"comment": lineitem["l_comment"].cast("string")}), folder / "tpch_comments.csv")
    write_lines(np.load(sources / "code.npz")["text"].tobytes(), folder / "code_lines.csv")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
