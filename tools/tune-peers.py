#!/usr/bin/env python3
"""Finds the fastest form of each CUB peer. `make tune-peers` runs both steps.

tune-peers.py sweep SORTLAB OUT   times every form; SORTLAB must be built with -DSORTLAB_PEER_SWEEP
tune-peers.py choose RUN...       writes algos/peers/sort/cub_rows.inc and cub_radix.inc from such runs
"""

from __future__ import annotations

import csv
import re
import subprocess
import sys
import tempfile
import textwrap
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

PEERS = Path(__file__).resolve().parent.parent / "algos/peers/sort"
# Each further form of cub_rows costs compile time, so one that is compiled anyway wins within this margin.
MARGIN = 1.02
CONFIG_FORMS = 12
SMALL_UP_TO = 2**18  # as in peer.cuh
VALUE_BYTES = {"none": 0, "u32": 4, "u64": 8, "index": 4}

SWEEPS = """
[full]
variant = cub_rows@all
key = u8, u32, f32, u64
value = none, index
n = {lengths}
total = 2^23
samples = 7

[idle]
variant = cub_rows@all
key = u8, u32, f32, u64
value = none, index
n = {lengths}
mode = graph
samples = 7

[radix]
variant = cub_radix@all
key = i8, i32, u32, i64, u64, f16, bf16, f32, f64
value = none, u32, u64
n = 2^16, 2^20, 2^24, 2^26
samples = 7

[merge_sort]
variant = cub_merge_sort@all
key = u32, f32, u64
value = none, index
n = 2^16, 2^20, 2^24
samples = 7
"""

Times = dict[tuple[str, str], dict[int, dict[str, float]]]  # by key and value, then n, then config


def tiles_by_form() -> dict[str, int]:
    forms = re.findall(r'"([a-z]*(\d+)x(\d+))"', (PEERS / "cub_row_forms.cuh").read_text())
    return {name: int(threads) * int(items) for name, threads, items in forms}


def sweep(sortlab: str, out: str) -> None:
    """A form takes the same time for any row that fits its tile, so only the tiles' sizes are measured."""
    lengths = sorted({min(tile, 4096) for tile in tiles_by_form().values()})
    with tempfile.TemporaryDirectory() as folder:
        experiment = Path(folder) / "tune_peers.ini"
        experiment.write_text(SWEEPS.format(lengths=", ".join(map(str, lengths))))
        subprocess.run([sortlab, "experiment", experiment, "--backend", "cuda", "--out", out], check=True)


def read_times(runs: tuple[str, ...], name: str) -> Times:
    """Over several runs, such as one for each version of CUB, a time is the geometric mean."""
    samples = defaultdict(list)
    for run in runs:
        with (Path(run) / "results.csv").open(newline="") as file:
            for row in csv.DictReader(file):
                if row["sweep"] == name and row["time_us"]:
                    config = row["variant"].split("@")[1]
                    samples[row["key"], row["value"], int(row["n"]), config].append(float(row["time_us"]))
    times: Times = defaultdict(lambda: defaultdict(dict))
    for (key, value, n, config), values in sorted(samples.items()):
        times[key, value][n][config] = geometric_mean(values)
    return times


def row_lines(runs: tuple[str, ...]) -> list[str]:
    lines = [
        "// key bytes, floats, with values, fills the GPU, and forms with the longest row that each takes"
    ]
    compiled: dict[tuple[str, str], set[str]] = defaultdict(lambda: set(list(tiles_by_form())[:CONFIG_FORMS]))
    for name in ("full", "idle"):
        for (key, value), by_length in read_times(runs, name).items():
            longest = {}
            chosen = None
            for n, times in reversed(by_length.items()):
                ranked = sorted(times, key=times.__getitem__)
                close = [form for form in ranked if times[form] <= MARGIN * times[ranked[0]]]
                if chosen not in close:
                    chosen = next((form for form in close if form in compiled[key, value]), close[0])
                    compiled[key, value].add(chosen)
                    longest[n] = chosen
            kind = f"{int(key[1:]) // 8}, {key == 'f32'}, {value != 'none'}, {name == 'full'}".lower()
            steps = " ".join(f"{form}:{n}" for n, form in sorted(longest.items()))
            lines += [f"{{{kind},", *(f' "{part} "' for part in textwrap.wrap(steps, 104))]
            lines[-1] += "},"
    return lines


def wide_count_gains(runs: tuple[str, ...], name: str) -> dict[tuple[str, str, bool], float]:
    """By key, value, and whether the arrays are large."""
    return {
        (key, value, is_large): geometric_mean(
            times["32"] / times["64"] for n, times in by_length.items() if (n > SMALL_UP_TO) == is_large
        )
        for (key, value), by_length in read_times(runs, name).items()
        for is_large in (False, True)
    }


def radix_lines(runs: tuple[str, ...]) -> list[str]:
    gains = wide_count_gains(runs, "radix")
    lines = ["// key, value bytes, large"]
    for (key, value, is_large), gain in gains.items():
        # Within the margin, small arrays take the count that is compiled for large ones anyway.
        deciding = gain if not 1 / MARGIN < gain < MARGIN else gains[key, value, True]
        if deciding > 1:
            lines.append(f"{{SORTLAB_{key.upper()}, {VALUE_BYTES[value]}, {str(is_large).lower()}}},")
    return lines


def choose(*runs: str) -> None:
    for name, lines in (("cub_rows.inc", row_lines(runs)), ("cub_radix.inc", radix_lines(runs))):
        (PEERS / name).write_text("\n".join(["// Written by `make tune-peers`.", *lines, ""]))
        print(f"wrote {PEERS / name}")
    gain = max(wide_count_gains(runs, "merge_sort").values())
    print(f"a 64-bit count would make cub_merge_sort at most {gain:.2f} times as fast")


if __name__ == "__main__":
    if sys.argv[1] == "sweep":
        sweep(*sys.argv[2:])
    else:
        choose(*sys.argv[2:])
