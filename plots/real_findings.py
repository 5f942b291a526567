"""The findings on real arrays and tables."""

from __future__ import annotations

from application_findings import means, over_floor, shape, speedup, types, whole
from recorded import Findings, Recorded
from runs import Row, number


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
