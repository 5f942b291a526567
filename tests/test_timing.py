"""The timing code, on the emulator with the clock of timing/scripted_clock.c."""

import pytest

from conftest import BUILD, Sortlab, read_rows


@pytest.fixture
def clocked(tmp_path):
    return Sortlab(BUILD / "clocked", "emu", tmp_path)


@pytest.mark.parametrize("mode", ["cold", "graph"])
@pytest.mark.parametrize("dist", ["uniform", "sorted", "constant"])
def test_remembering_the_last_answer_gains_nothing(clocked, dist, mode):
    honest, cheat = clocked.rows(
        f"--variant honest,remembers_last_answer --baseline honest --n 50 --dist {dist} --mode {mode}"
    )
    assert 100 <= float(honest["time_us"]) == float(cheat["time_us"]) <= 101 and cheat["speedup"] == "1"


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
