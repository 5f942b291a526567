"""Every number and table that the paper, the README and the docs take from the recorded runs.

They are cells of the results, the least and greatest of some cells, or the ratio of two.
"""

from __future__ import annotations

from pathlib import Path
from statistics import geometric_mean

from application_findings import applications, python_calls, segments, top_k, worst_cases
from markup import Table
from real_findings import cpp_header, real_data, real_tables, records
from recorded import Findings, Recorded, read_rows
from runs import group, number
from wording import short_number

SIZES = [2**16, 2**20, 2**24, 2**28]
WIDTHS = [["i8"], ["i16"], ["i32", "f32"], ["i64", "f64"], ["i128"]]


def headings(corner: str, sizes: list[int]) -> list[str]:
    return [corner, *(short_number(str(n)) for n in sizes)]


def verdict(held: bool) -> str:
    return "held" if held else "did not hold"


def times(run: Recorded, **conditions: object) -> str:
    return run.span("time_us", "{:.0f}", "–", **conditions)


def factor(run: Recorded, **conditions: object) -> str:
    return run.span("speedup", "{:.2f}×", " to ", **conditions)


def short_rows(run: Recorded) -> Findings:
    guard, many = run.where(sweep="version_guard"), run.where(sweep="throughput", key="f32")
    lengths = [8, 16, 32, 40, 64, 100, 128, 256, 513, 1024, 4096]
    variants = ["block_radix@32x4", "size_dispatch@no_warp_merge", "warp_merge", "auto"]
    cold, graph = (guard.only("speedup", variant="warp_merge", mode=mode) for mode in ("cold", "graph"))
    torch = run.where(sweep="torch")
    one_row, counted = run.where(sweep="latency", key="f32", mode="cold"), [8, 32, 40, 128]
    return {
        "gpu": str(run.description["gpu"]),
        "cuda": str(run.description["cuda"]),
        "torch": str(run.description.get("python_peers") or "no PyTorch"),
        "guard-cold": f"{cold:.1f}×",
        "guard-graph": f"{graph:.1f}×",
        "guard-verdict": verdict(graph >= 2),
        "guard": [
            ["40 i64 with indices, µs", "One launch", "In a graph"],
            *(
                [
                    f"`{name}`",
                    *(guard.span("time_us", "{:.1f}", variant=name, mode=mode) for mode in ("cold", "graph")),
                ]
                for name in variants
            ),
        ],
        "rows": [
            headings("Row length", lengths),
            *(
                [f"`{name}`, µs", *(times(many, variant=name, n=n) for n in lengths)]
                for name in ("auto", "size_dispatch")
            ),
            ["`auto` over `torch_sort`", *(torch.span(form="{:.1f}", variant="auto", n=n) for n in lengths)],
        ],
        "rows-over-cub": [
            headings("Row length", lengths),
            *(
                [key, *(run.span(sweep="throughput", variant="auto", key=key, n=n) for n in lengths)]
                for key in ("f32", "i64")
            ),
        ],
        "row-comparisons": [
            headings("One row of f32", counted),
            [
                "log₂(n!)",
                *(one_row.span("comparison_bound", "{:.0f}", variant="rank_sort", n=n) for n in counted),
            ],
            *(
                [f"`{name}`", *(one_row.span("comparisons", "{:.0f}", variant=name, n=n) for n in counted)]
                for name in ("warp_merge", "warp_merge_skip", "bitonic", "bitonic_prefix", "rank_sort")
            ),
        ],
    }


def padding(run: Recorded) -> Findings:
    counts = run.where(sweep="counts")
    sizes = [2, 40, 1000, 4353, 2**20]
    variants = [
        f"merge_sort_{kind}@{shape}" for shape in ("512x15", "256x17") for kind in ("padded", "skip", "exact")
    ]
    saved = counts.only("comparisons", variant=variants[0], n=2) / counts.only(
        "comparisons", variant=variants[1], n=2
    )
    timed = run.where(sweep="time_512x15", variant="merge_sort_skip@512x15")
    beyond = timed.where(n=[2**k for k in range(13, 21)])
    timed_sizes = [2, 1024, 2**16, 2**20]

    def padded_and_skip(**conditions: object) -> str:
        both = run.where(sweep="time_512x15", **conditions)
        return " / ".join(both.span("time_us", "{:.1f}", variant=name) for name in variants[:2])

    return {
        "padding-saved": f"{saved:.0f}×",
        "padding-count-verdict": verdict(round(saved) >= 507),
        "padding-time-beyond": factor(beyond),
        "padding-time-within": factor(timed, n=[2**k for k in range(1, 13)]),
        "padding-time-verdict": verdict(all(abs(speedup - 1) < 0.05 for speedup in beyond.values("speedup"))),
        "padding-times": [
            headings("Time of padded / skip, 512x15, u32", timed_sizes),
            *(
                [f"{kind} comparator", *(padded_and_skip(comparator=kind, n=n) for n in timed_sizes)]
                for kind in ("plain", "table")
            ),
        ],
        "padding": [
            headings("Comparisons, i32", sizes),
            *(
                [f"`{name}`", *(counts.span("comparisons", "{:.0f}", variant=name, n=n) for n in sizes)]
                for name in [*variants, "cub_merge_sort"]
            ),
        ],
    }


def radix(run: Recorded) -> Findings:
    largest = run.where(sweep=["sizes", "wide_keys"], n=2**28)
    kinds = [("u32", "none"), ("u32", "index"), ("u32", "u32"), ("u64", "none")]
    variants = ["radix_one_pass", "radix_one_pass_materialized", "radix_double_buffer"]
    time, scratch = (
        1
        - largest.only(column, variant=variants[0], value="index")
        / largest.only(column, variant=variants[1], value="index")
        for column in ("time_us", "scratch_bytes")
    )
    return {
        "indices-time": f"{time:.0%}",
        "indices-scratch": f"{scratch:.0%}",
        "indices-verdict": verdict(time > 0 and scratch > 0),
        "radix": [
            ["2^28 uniform keys, µs", "u32", "u32, `index`", "u32, stored values", "u64"],
            *(
                [f"`{name}`", *(times(largest, variant=name, key=key, value=value) for key, value in kinds)]
                for name in variants
            ),
        ],
    }


def whole_arrays(run: Recorded) -> Findings:
    uniform, torch = (run.where(sweep=sweep, variant="auto") for sweep in ("types", "torch"))
    largest = run.where(sweep="most_for_cub")
    return {
        "most-for-cub": [
            ["2^31 − 1 uniform i32 keys", "µs", "Speedup over CUB"],
            *(
                [f"`{name}`", times(largest, variant=name), largest.span(variant=name)]
                for name in ("auto", "radix_one_pass")
            ),
        ],
        "sorts": [
            headings("Speedup of `auto` over CUB, uniform keys", SIZES),
            *(
                [f"{key}{words}", *(uniform.span(key=key, value=value, n=n) for n in SIZES)]
                for value, words in [("none", ""), ("index", " with indices")]
                for key in ("u32", "f32", "u64")
            ),
        ],
        "sorts-over-torch": [
            headings("Speedup of `auto` over `torch_sort`", SIZES),
            *([f"{key} with indices", *(torch.span(key=key, n=n) for n in SIZES)] for key in ("f32", "i64")),
        ],
        "merge-sorts": [
            headings("Over `cub_merge_sort`", SIZES[2:]),
            *(
                [
                    f"`{name}`, {key}",
                    *(run.span(sweep="merge_sorts", variant=name, key=key, n=n) for n in SIZES[2:]),
                ]
                for name in ("merge_sort_multiway", "merge_sort_skip")
                for key in ("u32", "f32", "u64")
            ),
        ],
    }


def speedups_by_width(run: Recorded) -> Table:
    auto = run.where(sweep="grid", variant="auto")
    return [
        headings("Speedup", SIZES),
        *([", ".join(keys), *(auto.span(key=keys, n=n) for n in SIZES)] for keys in WIDTHS),
    ]


def merge(run: Recorded) -> Findings:
    largest = run.where(sweep="grid", n=2**28)
    wide = [key for keys in WIDTHS[2:] for key in keys]
    cub = largest.where(variant="cub_merge", key=wide)
    return {
        "merge": speedups_by_width(run),
        "merge-cub-wide": cub.span("floor_share", "{:.0%}", " to "),
        "merge-cub-bytes": largest.span("floor_share", "{:.0%}", " to ", variant="cub_merge", key="i8"),
        "merge-ours-wide": largest.span("floor_share", "{:.0%}", " to ", variant="auto", key=wide),
        "merge-pairs": run.span(form="{:.0%}", joint=" to ", sweep="pairs", variant="auto", n=[2**24, 2**28]),
        "merge-verdict": verdict(max(run.where(sweep="grid", variant="auto").values("speedup")) > 1.2),
    }


def partition(run: Recorded) -> Findings:
    largest = run.where(sweep="grid", n=2**28)

    def costs(one: str, two: str) -> list[float]:
        return [
            b / a - 1 for a, b in zip(*(largest.where(variant=name).values("time_us") for name in (one, two)))
        ]

    cub, ours = costs("cub_partition", "cub_partition_dual"), costs("partition_single", "partition_dual")
    half, sizes = run.where(sweep="grid", key="i32", select=54.4, by="predicate"), [2**16, 2**20, 2**28]
    kinds = ("resident", "dual", "dual@64", "single", "in_place", "two_pass")
    return {
        "partition": speedups_by_width(run),
        "partition-times": [
            headings("i32, 54.4% selected by the predicate", sizes),
            ["copy floor", *(half.span("floor_us", "{:.1f}", variant="auto", n=n) for n in sizes)],
            *(
                [f"`{name}`", *(half.span("time_us", "{:.1f}", variant=name, n=n) for n in sizes)]
                for name in [*(f"partition_{kind}" for kind in kinds), "cub_partition", "cub_partition_dual"]
            ),
        ],
        "second-output-cub": f"{min(cub):+.1%} to {max(cub):+.1%}",
        "second-output-ours": f"{min(ours):+.1%} to {max(ours):+.1%}",
        "partition-verdict": verdict(max(cub + ours) < 0.05),
    }


def families(run: Recorded) -> Table:
    lines = [
        [
            row["family"],
            row["cases"],
            f"{float(row['geometric_mean']):.2f}",
            row["losses"],
            f"{float(row['worst']):.2f}",
            row["worst_case"],
        ]
        for row in run.families()
    ]
    return [["Family", "Cases", "Geometric mean", "Under 1", "Worst", "At"], *lines]


def losses(run: Recorded) -> Table:
    """Every case under 1, with those that differ only in distribution on one line."""
    lost = [row for row in run.where(peer="no").rows if row["speedup"] and number(row, "speedup") < 1]
    by_line = group(lost, ["family", "key", "value", "comparator", "n"])
    return [
        ["Family", "Keys", "n", "Speedup"],
        *(
            [
                family,
                ", ".join(word for word in (key, value, comparator) if word not in ("none", "plain", "")),
                short_number(n),
                ", ".join(f"`{row['dist']}` {min(number(row, 'speedup'), 0.999):.3f}" for row in rows),
            ]
            for (family, key, value, comparator, n), rows in by_line.items()
        ),
    ]


def wall_speedups(run: Recorded) -> list[float]:
    """For each case, the fastest peer's wall time over that of our variant."""
    return [
        min(number(row, "wall_us") for row in rows if row["peer"] == "yes") / number(ours, "wall_us")
        for rows in group(run.rows, ["case"]).values()
        for ours in rows
        if ours["peer"] == "no"
    ]


def headline(run: Recorded) -> Table:
    def line(row: dict[str, str]) -> list[str]:
        cases = run if row["family"] == "all" else run.where(family=row["family"])
        speedups = [float(row["geometric_mean"]), geometric_mean(wall_speedups(cases)), float(row["worst"])]
        variant = f"`{row['variant']}`" if row["variant"] else ""
        return [row["family"], variant, row["cases"], *(f"{speedup:.2f}×" for speedup in speedups)]

    header = ["Family", "Our variant", "Cases", "By GPU time", "By wall time", "Worst"]
    return [header, *map(line, run.families())]


def scoreboard(run: Recorded) -> Findings:
    return {"headline": headline(run), "families": families(run), "losses": losses(run)}


def all_findings(data: Path) -> Findings:
    readers = {
        "small_sizes": short_rows,
        "comparison_counts": padding,
        "radix_passes": radix,
        "large_sorts": whole_arrays,
        "merge": merge,
        "partition": partition,
        "scoreboard": scoreboard,
        "applications": applications,
        "worst_cases": worst_cases,
        "segments": segments,
        "top_k": top_k,
        "real_data": real_data,
        "real_tables": real_tables,
        "records": records,
        "header": cpp_header,
    }
    findings = python_calls(read_rows(data.parent / "python_calls.csv"))
    runs = {name: Recorded.read(data / name) for name in readers}
    for name, reader in readers.items():
        findings.update(reader(runs[name]))
    findings["cub"] = " and ".join(sorted({str(run.description["cub"]) for run in runs.values()}))
    return findings
