"""assemble.py DESCRIPTOR FILE: puts the data, our scripts and plotly.js into one HTML file."""

from __future__ import annotations

import json
import os
import sys
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

HERE = Path(__file__).parent


def name_runs(runs: list[dict[str, Any]]) -> None:
    """By as few of the last parts of their paths as tell them apart. The page gets no absolute path."""
    paths = [Path(run.pop("path")).parts for run in runs]
    if len(set(paths)) < len(paths):
        raise ValueError("a run is given twice")
    length = 1
    while len({path[-length:] for path in paths}) < len(paths):
        length += 1
    for run, path in zip(runs, paths):
        run["name"] = "/".join(path[-length:])


def main(descriptor: int, out: Path) -> None:
    with os.fdopen(descriptor, encoding="utf-8", errors="replace") as file:
        file.seek(0)
        data = json.load(file)
    name_runs(data["runs"])
    page = Template((HERE / "page.html").read_text(encoding="utf-8")).substitute(
        style=(HERE / "page.css").read_text(encoding="utf-8"),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),  # no text can end its element
        scripts="".join(
            (HERE / f"{name}.js").read_text(encoding="utf-8") for name in ("rows", "state", "charts", "views")
        ),
        plotly=files("plotly").joinpath("package_data/plotly.min.js").read_text(encoding="utf-8"),
    )
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(page, encoding="utf-8")
    print(f"report: {out}")


if __name__ == "__main__":
    try:
        main(int(sys.argv[1]), Path(sys.argv[2]))
    except (OSError, ValueError) as error:
        sys.exit(f"sortlab: cannot write the report: {error}")
