"""The timing code, on the emulator with the clock of timing/scripted_clock.c."""

import csv
import re

import pytest

from conftest import BUILD, Sortlab, read_rows, shell


@pytest.fixture
def clocked(tmp_path):
    return Sortlab(BUILD / "clocked", "emu", tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("dist", "n", "mode"),
    [(dist, "9,50,2^16+1", "cold,graph") for dist in ("uniform", "sorted", "constant", "few_unique")]
    + [(dist, "2^22", "cold") for dist in ("uniform", "constant")],
)
def test_remembering_every_answer_gains_nothing(clocked, dist, n, mode):
    out = clocked.fresh_folder()
    clocked(
        f"run --variant remembers_every_answer --n {n} --dist {dist} --mode {mode} --samples 7 --out", out
    )
    rows = csv.DictReader((out / "samples.csv").read_text().splitlines())
    times = [float(time) for row in rows if row["variant"] != "(floor)" for time in row["gpu_us"].split()]
    assert len(times) >= 7 and 100 <= min(times) <= max(times) <= 101


def test_the_answer_follows_an_edited_item_across_a_long_run_of_ties(clocked):
    rows = clocked.rows("--variant honest --n 150001 --dist few_unique --seed 1,2 --samples 7")
    assert [row["status"] for row in rows] == ["ok", "ok"]


@pytest.mark.parametrize("mode", ["cold", "graph"])
@pytest.mark.parametrize(
    ("name", "finding"),
    [("zeros_on_second_input", "on the case's second input"), ("skips_one_timed_round", "in a timed run")],
)
def test_wrong_output_in_any_round_leaves_no_time(clocked, name, finding, mode):
    done = clocked(f"run --variant {name},honest --n 50 --mode {mode} --out run", status=1)
    wrong, right = read_rows(clocked.folder / "run")
    assert finding in done.stderr and right["time_us"]
    assert [wrong[column] for column in ("status", "time_us", "wall_us", "samples")] == ["wrong", "", "", ""]
    assert name not in (clocked.folder / "run/samples.csv").read_text()


def test_a_fault_on_an_input_of_the_streams_is_not_blamed_on_them_and_shows_that_input(clocked):
    reports = [
        clocked(f"verify --variant zeros_on_some_inputs --n 20 --seed {seed}", status=1).stderr
        for seed in range(1, 7)
    ]
    for report in reports:
        assert "streams at once" not in report
        assert int(re.search(r"input keys: (\d+)", report)[1]) % 4 == 1
    assert any(re.search(r"on input [3-8] of the case", report) for report in reports)


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("skips_one_timed_round", "wrong"),
        ("crashes_in_a_timed_round", "crashed"),
        ("stalls_in_a_timed_round", "timeout"),
    ],
)
def test_a_fault_in_a_timed_round_shows_no_input_that_passed_and_can_be_replayed(clocked, name, status):
    done = clocked(f"run --variant {name},honest --n 20 --timeout 1 --samples 9 --out run", status=1)
    rows = read_rows(clocked.folder / "run")
    assert [(row["status"], bool(row["time_us"])) for row in rows] == [(status, False), ("ok", True)]
    (failure,) = csv.DictReader((clocked.folder / "run/failures.csv").read_text().splitlines())
    assert "in a timed run" in failure["message"] and "input keys" not in failure["shrunk"]
    assert failure["replay"].endswith("--samples 9") and f"replay: {failure['replay']}\n" in done.stderr
    assert failure["message"] in shell("sh", "-c", failure["replay"], cwd=clocked.folder, status=1)
