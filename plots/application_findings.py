"""The findings on what applications run: their sorts, ragged segments, top-k, and calls from Python."""

from __future__ import annotations

from statistics import geometric_mean

from markup import Table
from recorded import Findings, Recorded
from runs import Row, group, number
from wording import short_number

APPLICATIONS = {
    "plain_keys": "plain keys",
    "plain_pairs": "plain pairs",
    "wide_pairs": "wide pairs",
    "normal_doubles": "normal doubles",
    "one_nan": "floats with one NaN",
    "half_precision": "half precision",
    "activations": "activations after ReLU",
    "splatting": "Gaussian splatting, 45 bits",
    "bvh": "Morton codes for a BVH",
    "graph_edges": "graph edges",
    "embedding_gradients": "embedding gradients, 24 bits",
    "expert_routing": "routing to experts",
    "expert_routing_bits": "routing to experts, 8 bits",
    "order_by_price": "ORDER BY a price",
    "order_by_time": "ORDER BY a time",
    "clustered_ids": "clustered ids",
    "ids_with_sentinels": "ids with sentinels",
    "sampling_f32": "rows of logits",
    "sampling_bf16": "rows of logits",
    "long_rows": "long rows",
}


def shape(row: Row) -> str:
    n = short_number(row["n"])
    return n if row["rows"] == "1" else f"{row['rows']} × {n}"


def types(row: Row) -> str:
    return row["key"] if row["value"] == "none" else f"{row['key']}, {row['value']}"


def whole(row: Row, column: str) -> str:
    return f"{number(row, column):.0f}"


def speedup(row: Row) -> str:
    return f"{number(row, 'speedup'):.2f}"


def over_floor(row: Row) -> str:
    return f"{number(row, 'time_us') / number(row, 'floor_us'):.1f}"


def mean_speedup(run: Recorded) -> str:
    return f"{geometric_mean(run.values('speedup')):.2f}×"


def means(heading: str, families: dict[str, Recorded]) -> Table:
    return [
        [heading, "Cases", "Geometric mean", "Worst"],
        *(
            [name, str(len(of.rows)), mean_speedup(of), f"{min(of.values('speedup')):.2f}×"]
            for name, of in families.items()
        ),
    ]


def applications(run: Recorded) -> Findings:
    ours = run.where(variant="auto")
    cases = {sweep: ours.where(sweep=sweep).rows for sweep in APPLICATIONS}
    families = {
        "whole arrays, over CUB": ours.where(family="whole arrays"),
        "long rows, over CUB": ours.where(family="rows"),
        "both, over `torch.sort`": ours.where(baseline="torch_sort"),
    }
    return {
        "application-means": means("Applications", families),
        "applications": [
            ["Application", "Keys, values", "Items", "Times a copy", "Speedup over CUB"],
            *(
                [
                    APPLICATIONS[sweep],
                    types(rows[0]),
                    *("; ".join(map(cell, rows)) for cell in (shape, over_floor, speedup)),
                ]
                for sweep, rows in cases.items()
                if rows
            ),
        ],
    }


def worst_cases(run: Recorded) -> Findings:
    def line(rows: list[Row]) -> list[str]:
        worst = min(rows, key=lambda row: number(row, "speedup"))
        return [
            f"`{worst['path']}`",
            str(len(rows)),
            speedup(worst),
            f"{shape(worst)} {types(worst)}, `{worst['dist']}`",
        ]

    ours = run.where(variant="auto", sweep=["arrays", "rows"])
    hunted = [row for row in run.where(variant="auto").rows if row["sweep"].startswith("hunted")]
    return {
        "hunted": [
            ["Operation", "Input", "`auto`, µs", "Speedup over CUB"],
            *(
                [f"`{row['op']}`", f"{shape(row)} {types(row)}", whole(row, "time_us"), speedup(row)]
                for row in hunted
            ),
        ],
        "worst-slowdown": f"{1 / min(ours.values('speedup')):.1f}",
        "worst-cases": [
            ["Sort that `auto` took", "Cases", "Least speedup over CUB", "At"],
            *map(line, group(ours.rows, ["path"]).values()),
        ],
    }


def segments(run: Recorded) -> Findings:
    lengths = run.where(sweep="lengths", variant="auto")
    rows, fixed = (run.where(sweep=sweep).rows for sweep in ("rows", "one_length"))
    small = list(group(run.where(sweep="small", variant="auto").rows, ["n"]).values())
    return {
        "segments-small": [
            ["Items", *(f"`{row['segments']}`" for row in small[0])],
            *([shape(of_size[0]), *map(speedup, of_size)] for of_size in small),
        ],
        "segments-mean": mean_speedup(lengths),
        "segments": [
            ["Lengths", "`auto`, µs", "Times a copy", "Fastest CUB peer", "Speedup"],
            *(
                [
                    f"`{row['segments']}`",
                    whole(row, "time_us"),
                    over_floor(row),
                    f"`{row['baseline']}`",
                    speedup(row),
                ]
                for row in lengths.rows
            ),
        ],
        "one-length": [
            ["Length", *(short_number(row["n"]) for row in rows)],
            ["As rows, µs", *(whole(row, "time_us") for row in rows)],
            ["As segments, µs", *(whole(row, "time_us") for row in fixed)],
        ],
    }


def top_k_cases(ours: Recorded, peer: str) -> Table:
    """Cases that differ only in k share a line."""
    cells = (lambda row: row["k"], lambda row: whole(row, "time_us"), speedup)
    return [
        ["Input", "One read, µs", "k", "`auto`, µs", f"Speedup over `{peer}`"],
        *(
            [
                f"{shape(rows[0])} {rows[0]['key']}",
                whole(rows[0], "floor_us"),
                *("; ".join(map(cell, rows)) for cell in cells),
            ]
            for rows in group(ours.rows, ["sweep", "key", "rows", "n"]).values()
        ),
    ]


def large_k_line(of_k: Recorded) -> list[str]:
    times = (
        of_k.only("time_us", variant=variant, winners=winners)
        for variant, winners in [
            ("auto", "sorted"),
            ("full_sort", "sorted"),
            ("auto", "unordered"),
            ("cub_top_k", "unordered"),
        ]
    )
    return [shape(of_k.rows[0]), of_k.rows[0]["k"], *(f"{time:.0f}" for time in times)]


def slowest_keys(rows: list[Row]) -> list[str]:
    slowest = max(rows, key=lambda row: number(row, "time_us"))
    (normal,) = (row for row in rows if row["dist"] == "normal")
    ratio = number(slowest, "time_us") / number(normal, "time_us")
    return [shape(normal), normal["k"], f"`{slowest['dist']}`", f"{ratio:.2f}"]


def top_k(run: Recorded) -> Findings:
    ours = run.where(variant="auto")
    by_shape = group(ours.where(sweep=["keys", "keys_in_one_row"]).rows, ["rows", "n", "k"])
    large_k = run.where(sweep="very_large_k", dist="normal")
    flashinfer = ours.where(sweep="flashinfer")
    return {
        "top-k-over-torch": ours.span(
            form="{:.1f}×", joint=" to ", sweep=["vocabulary", "long_rows", "large_k"]
        ),
        "top-k": top_k_cases(ours.where(sweep=["vocabulary", "long_rows", "large_k"]), "torch_topk"),
        "top-k-one-row": top_k_cases(ours.where(sweep="one_row"), "cub_top_k"),
        "top-k-large": [
            ["f32 keys", "k", "`auto`, sorted", "`full_sort`", "`auto`, unordered", "`cub_top_k`"],
            *(large_k_line(large_k.where(n=n, k=k)) for n, k in group(large_k.rows, ["n", "k"])),
        ],
        "top-k-flashinfer": [
            ["Input", "Sorted", "Unordered"],
            *(
                [
                    f"{shape(of_shape[0])} {key}",
                    *(
                        flashinfer.span(key=key, n=n, rows=rows, winners=winners)
                        for winners in ("sorted", "unordered")
                    ),
                ]
                for (key, n, rows), of_shape in group(flashinfer.rows, ["key", "n", "rows"]).items()
            ),
        ],
        "top-k-short-rows": top_k_cases(ours.where(sweep="short_rows"), "cub_batched_top_k"),
        "top-k-keys": [
            ["f32 input", "k", "Slowest distribution", "Time over that of normal keys"],
            *map(slowest_keys, by_shape.values()),
        ],
    }


def python_calls(rows: list[Row]) -> Findings:
    return {
        "python-calls": [
            ["Call", "sortlab, µs", "PyTorch, µs", "Speedup"],
            *([row[column] for column in ("case", "sortlab_us", "torch_us", "speedup")] for row in rows),
        ]
    }
