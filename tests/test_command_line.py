"""Usage, errors, and the folder that a run leaves."""

import json
import os
import pty
import subprocess

import pytest

from conftest import read_rows


@pytest.mark.parametrize(
    ("words", "messages"),
    [
        ("verfy", ["unknown command 'verfy'", "did you mean 'verify'"]),
        ("experiment small_size", ["unknown experiment 'small_size'", "did you mean 'small_sizes'"]),
        ("verify --variant warp_merg", ["unknown variant 'warp_merg'", "did you mean 'warp_merge'"]),
        ("verify --variant block_radix@1x1", ["unknown config of block_radix '1x1'", "32x4"]),
        ("verify --varient auto", ["unknown option '--varient'", "did you mean '--variant'"]),
        ("list --n 3", ["unknown option '--n'"]),
        ("verify --key f33", ["unknown --key 'f33'", "valid: i8 u8"]),
        ("verify --backend gpu", ["unknown --backend 'gpu'", "auto cuda emu"]),
        ("verify --effort -1", ["--effort"]),
        ("verify --quick --effort 2", ["takes no --effort"]),
        ("verify --n 8 --dist recipe+sorted", ["'recipe+sorted'", "sort reverse"]),
        ("verify --n 8 --dist recipe+sort", ["sort"]),
        ("hunt --variant bitonic --for fast --out found", ["unknown --for 'fast'", "wrong slow"]),
        ("hunt --variant bitonic --for wrong", ["--out"]),
        ("verify --n", ["--n needs a value"]),
        ("verify --n 9..3", ["bad value '9..3' for --n"]),
        ("verify --n -1", ["bad value '-1' for --n"]),
        ("verify --n 8,,9", ["bad value '' for --n"]),
        ("verify --n 99999999999999999999", ["bad value"]),
        ("verify --n 1..2^40", ["limit of 1000000 values"]),
        ("verify --n 1..9999 --rows 1..9999", ["99980001 cases"]),
        ("verify --n 8 --select 101", ["bad value '101' for --select"]),
        ("verify --n 8 --left 25", ["--left", "does not apply"]),
        ("verify --variant warp_merge --select 30", ["--select", "does not apply"]),
        ("verify --n 8 --bits 0:33", ["past the width of the key"]),
        ("verify --n 8 --rows 2 --total 64", ["either it or --rows"]),
        ("verify --op merge --variant bitonic", ["'bitonic' needs --op sort"]),
        ("run --variant bitonic --n 33 --out out", ["no runnable case", "rows of up to 32"]),
        ("run --variant cub_rows --n 8 --out out", ["no runnable case", "only the cuda backend"]),
        ("run --variant auto --n 2^40 --out out", ["GiB of host memory"]),
        ("run --out out", ["needs --n"]),
        ("plot nowhere", ["is not a run"]),
        ("compare nowhere", ["needs the folders of two runs"]),
        ("run --n 8 --shard 3/2", ["bad value '3/2' for --shard"]),
        ("run --n 8 --timeout soon", ["bad value 'soon' for --timeout"]),
        ("run --n 8 --shuffle", ["need an --input"]),
        ("run --n 8 --load nowhere.so", ["cannot read 'nowhere.so'"]),
        ("experiment merge --variant bitonic", ["'bitonic' cannot join", "--op sort"]),
        ("experiment merge --n 8", ["unknown option '--n'"]),
    ],
)
def test_bad_usage_exits_2_and_names_the_cause(sortlab, words, messages):
    report = sortlab(words, status=2).stderr
    assert all(message in report for message in messages), report
    assert not list(sortlab.folder.iterdir())


@pytest.mark.parametrize(
    "command",
    ["", *"list verify hunt run experiment plot apply compare join publish tune".split()],
)
def test_help_has_examples(sortlab, command):
    assert f"Examples:\n  sortlab {command}" in sortlab(f"{command} --help").stdout


def test_list_shows_what_is_declared(sortlab):
    listing = sortlab("list").stdout
    assert "unstable" in listing.split("\nbitonic (")[1].split("\n\n")[0]
    assert "overwrites its input" in listing.split("\nradix_double_buffer (")[1].split("\n\n")[0]
    assert "cub_rows" in listing


def test_a_run_folder(sortlab):
    out = sortlab.folder / "a run"
    table = sortlab("run --variant warp_merge,block_radix,bitonic --n 40 --seed 5,3 --out", out).stdout
    assert "4 verified, 0 failed, 2 unsupported" in table and "comparisons" in table
    fixed = (
        "op variant path backend key value rows n dist order bits left select seed status comparisons "
        "padding_comparisons scratch_bytes time_us time_lo_us time_hi_us floor_us baseline "
        "speedup speedup_lo speedup_hi"
    )
    merge, radix, bitonic = read_rows(out)[:3]
    assert list(merge)[:26] == fixed.split()
    assert int(merge["comparisons"]) > 0 and merge["time_us"] == ""
    assert float(merge["comparison_bound"]) == pytest.approx(159.159, abs=1e-3)
    assert (radix["status"], radix["comparisons"], radix["padding_comparisons"]) == ("ok", "", "")
    assert bitonic["status"] == "unsupported"

    text = (out / "run.json").read_text()
    description = json.loads(text)
    assert (description["format_version"], description["seeds"], description["complete"]) == (1, [3, 5], True)
    assert description["command"].endswith("--out 'a run'") and str(sortlab.folder) not in text


def test_a_timed_run(gpu):
    ours, peer = gpu.rows("--variant auto,cub_rows --n 64 --rows 1000")
    assert (
        float(ours["time_lo_us"]) <= float(ours["time_us"]) <= float(ours["time_hi_us"]) and ours["wall_us"]
    )
    assert (ours["baseline"], peer["speedup"]) == ("cub_rows", "1") and float(ours["floor_us"]) > 0


def test_nothing_is_overwritten(sortlab):
    sortlab("run --variant bitonic --n 8 --out out")
    before = (sortlab.folder / "out/results.csv").read_bytes()
    assert "is not empty" in sortlab("run --variant bitonic --n 9 --out out", status=2).stderr
    assert (sortlab.folder / "out/results.csv").read_bytes() == before


@pytest.mark.slow
def test_a_terminal_sees_the_time_left(fast):
    controller, terminal = pty.openpty()
    command = [fast.program, *"verify --backend emu --variant warp_merge --n 1..100 --rows 200".split()]
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    shown = os.read(controller, 1 << 16).decode()
    os.close(controller)
    os.close(terminal)
    assert "/100" in shown and " left" in shown
    assert "left" not in fast("verify --variant bitonic --n 1..9").stderr
