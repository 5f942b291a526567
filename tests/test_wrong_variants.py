"""The harness rejects each variant of wrong_variants.cu for the right reason, and gives it no time."""

import shlex
import subprocess

import pytest

from conftest import BUILD, ROOT, Sortlab, read_rows

AXES = "--value index --n 100"
FINDINGS = {
    "writes_nothing": "the keys first differ at position 0: expected",
    "writes_zeros": ", got 0",
    "doubles_a_key": "the keys first differ at position 50",
    "unstable": "the values first differ",
    "detaches_values": "the values first differ",
    "unstable_and_detached": "no order of tied keys explains it",
    "past_output": "past the end of the keys",
    "before_output": "before the start of the values",
    "past_scratch": "past the end of the scratch",
    "needs_zeroed_scratch": "the keys first differ",
    "writes_input": "it changed the input keys, at byte 12",
    "right_once": "the keys first differ",
}


@pytest.fixture
def emulated(tmp_path):
    return Sortlab(BUILD / "wrong", "emu", tmp_path)


@pytest.fixture(params=["emu", "cuda"])
def harness(request, tmp_path):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return Sortlab(BUILD / "wrong", request.param, tmp_path)


@pytest.mark.parametrize("name", FINDINGS)
def test_wrong_output_is_named_and_gets_no_time(harness, name):
    dist = "few_unique" if "unstable" in name else "uniform"
    done = harness(f"run --variant {name},right {AXES} --dist {dist} --out run", status=1)
    assert FINDINGS[name] in done.stderr
    wrong, right = read_rows(harness.folder / "run")
    assert (wrong["status"], wrong["time_us"], wrong["speedup"]) == ("wrong", "", "")
    assert right["status"] == "ok" and bool(right["time_us"]) == (harness.backend == "cuda")
    assert name not in (harness.folder / "run/samples.csv").read_text()


def test_a_variant_may_be_unstable_if_it_says_so(harness):
    assert harness.rows(f"--variant honestly_unstable {AXES} --dist few_unique")[0]["status"] == "ok"


def test_the_replay_command_fails_the_same_way(harness):
    lines = harness("verify --variant unstable", status=1).stderr.splitlines()
    finding, replay = lines[1:3]
    again = subprocess.run(
        shlex.split(replay.split("replay: ")[1]), capture_output=True, text=True, check=False
    )
    assert again.returncode == 1 and finding in again.stderr


def test_short_scratch_must_be_refused(harness):
    assert (
        "when given scratch one byte short"
        in harness(f"verify --variant takes_short_scratch {AXES}", status=1).stderr
    )


def test_a_stray_pointer_is_a_crash_with_a_replay(harness):
    report = harness(f"verify --variant stray_pointer {AXES}", status=1).stderr
    assert "stray_pointer: crashed" in report and "replay: " in report


def test_the_emulator_exposes_a_missing_barrier(emulated):
    assert "misses_barrier: wrong" in emulated(f"verify --variant misses_barrier {AXES}", status=1).stderr


@pytest.mark.parametrize("name", ["splits_barrier", "waits_for_ever"])
def test_the_emulator_ends_a_deadlock_and_goes_on(emulated, name):
    assert "deadlock" in emulated(f"run --variant {name},right {AXES} --out run", status=1).stderr
    assert [row["status"] for row in read_rows(emulated.folder / "run")] == ["crashed", "ok"]


@pytest.mark.parametrize(
    ("name", "culprit"),
    [("misses_barrier", "keys[own] = in[own];"), ("races_harmlessly", "atomicAdd(&keys[0]")],
)
def test_the_race_checker_names_the_line_even_if_the_output_is_right(tmp_path, name, culprit):
    checker = Sortlab(BUILD / "wrong-races", "emu", tmp_path)
    lines = (ROOT / "tests/wrong_variants.cu").read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, start=1) if culprit in line)
    report = checker(f"verify --variant {name},right {AXES}", status=1)
    assert "race on shared memory" in report.stderr and f"wrong_variants.cu:{number}," in report.stderr
    assert "1 verified, 1 failed" in report.stdout
