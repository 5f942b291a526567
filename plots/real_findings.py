"""The findings on real arrays and tables, and on users' keys and the C++ header."""

from __future__ import annotations

from application_findings import mean_speedup, means, over_floor, shape, speedup, types, whole
from recorded import Findings, Recorded
from runs import Row, group, number


def real_data(run: Recorded) -> Findings:
    ours = run.where(variant="auto")
    halves = {
        "TPC-H, source code and flights": ours.where(family="for tuning"),
        "genomes, GPT-2 and places": ours.where(family="held out"),
        "all": ours,
    }
    return {
        "real-means": means("Real arrays, over CUB", halves),
        "real-arrays": [
            ["Array", "Keys, values", "Items", "`auto`", "Times a copy", "Speedup over CUB"],
            *(
                [
                    f"`{row['sweep']}`",
                    types(row),
                    shape(row),
                    whole(row, "time_us"),
                    over_floor(row),
                    speedup(row),
                ]
                for row in ours.rows
            ),
        ],
    }


def real_tables(run: Recorded) -> Findings:
    def lead(row: Row, *peers: str) -> str:
        times = run.where(case=row["case"], variant=list(peers)).values("time_us")
        return f"{min(times) / number(row, 'time_us'):.2f}" if times else "–"

    return {
        "real-tables": [
            ["Table", "Rows", "`auto`", "Speedup over the merge sort", "Over the faster radix peer"],
            *(
                [
                    f"`{row['sweep']}`",
                    shape(row),
                    whole(row, "time_us"),
                    lead(row, "cub_comparator"),
                    lead(row, "cub_each_column", "cub_packed_words"),
                ]
                for row in run.where(variant="auto").rows
            ),
        ]
    }


def records(run: Recorded) -> Findings:
    sizes = list(group(run.where(variant="auto").rows, ["n"]).values())
    return {
        "records": [
            ["Records", *(f"`{row['dist']}`" for row in sizes[0])],
            *([shape(of_size[0]), *map(speedup, of_size)] for of_size in sizes),
        ]
    }


def cpp_header(run: Recorded) -> Findings:
    """The header is the peer there, so a speedup is its time over that of `auto`."""
    families = {sweep: run.where(variant="auto", sweep=sweep) for sweep in ("sorts", "merges")}
    return {
        "header": [
            ["Calls", "Cases", "The header's time over that of `auto`", "Least to most"],
            *(
                [name, str(len(of.rows)), mean_speedup(of), of.span(joint=" to ")]
                for name, of in families.items()
            ),
        ]
    }
