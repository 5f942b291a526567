"""The harness rejects each variant of wrong_variants.cu for the right reason, and gives it no time."""

import os
import re
import resource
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
    "right_once": "though its first call on this input was right",
    "replays": "it replays its previous answer",
    "other_stream": "does its work on another stream",
}
EMULATED_ONLY = {"past_output", "before_output", "past_scratch", "stray_pointer", "loops_for_ever"}


def line_of(words):
    lines = (ROOT / "tests/wrong_variants.cu").read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, start=1) if words in line)
    return number


@pytest.fixture
def emulated(tmp_path):
    return Sortlab(BUILD / "wrong", "emu", tmp_path)


@pytest.fixture(params=["emu", "cuda"])
def harness(request, tmp_path):
    if request.param == "cuda":
        if request.node.callspec.params.get("name") in EMULATED_ONLY:
            pytest.skip("no test may hang a GPU or write outside its buffers")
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


def test_a_failure_is_shrunk_and_both_commands_replay_it(harness):
    lines = harness(
        "verify --variant unstable --value index --n 99 --dist few_unique", status=1
    ).stderr.splitlines()
    finding, replay, shrunk, keys, small_replay = lines[1:6]
    size = int(re.match(r"  shrunk to rows = 1, n = (\d+): the values first differ", shrunk)[1])
    keys = keys.split(": ")[1].split(", ")
    assert size == len(keys) <= 8 and len(set(keys)) < size
    for command, message in [(replay, finding), (small_replay, shrunk.split(": ", 1)[1])]:
        again = subprocess.run(
            shlex.split(command.split("replay: ")[1]), capture_output=True, text=True, check=False
        )
        assert again.returncode == 1 and message in again.stderr


def test_a_comparator_that_is_true_on_equal_keys_is_named(harness):
    assert "cmp(x, x)" in harness("verify --variant less_or_equal --fail-fast", status=1).stderr
    assert "cmp(x, x)" not in harness("verify --variant detaches_values --fail-fast", status=1).stderr


def test_the_suite_tries_every_short_row_of_zeros_and_ones(harness):
    assert "input keys: 1, 0, 1, 1, 0" in harness("verify --variant wrong_on_one_pattern", status=1).stderr


def test_a_look_back_must_go_past_one_window(harness):
    assert "short_look_back: wrong" in harness("verify --variant short_look_back", status=1).stderr
    n = "2^19" if harness.backend == "cuda" else "9000"
    rows = harness.rows(f"--variant short_look_back --by flags --n 1000,{n}", status=1)
    assert [row["status"] for row in rows] == ["ok", "wrong"] and rows[1]["time_us"] == ""


def test_state_that_calls_share_shows_on_several_gpu_streams(gpu, tmp_path):
    report = Sortlab(BUILD / "wrong", gpu.backend, tmp_path)(
        f"verify --variant shares_state {AXES}", status=1
    )
    assert "on 8 streams at once" in report.stderr


def test_short_scratch_must_be_refused(harness):
    assert (
        "when given scratch one byte short"
        in harness(f"verify --variant takes_short_scratch {AXES}", status=1).stderr
    )


@pytest.mark.parametrize(
    ("name", "status", "finding"),
    [
        ("stray_pointer", "crashed", "replay: "),
        ("exits", "crashed", "exit status 0"),
        ("dawdles", "timeout", "did not end within 1 s"),
        ("loops_for_ever", "timeout", "did not end within 1 s"),
    ],
)
@pytest.mark.alone_on_gpu
@pytest.mark.slow
def test_the_sweep_goes_on_after_a_crash_or_a_hang(harness, name, status, finding):
    done = harness(f"run --variant right,{name},honestly_unstable {AXES},99 --timeout 1 --out run", status=1)
    assert (
        done.stderr.count(f"{name}: {status}") == 2
        and finding in done.stderr
        and done.stderr.count("backend:") == 1
    )
    rows = read_rows(harness.folder / "run")
    assert [row["status"] for row in rows] == ["ok", status, "ok"] * 2
    assert [bool(row["time_us"]) for row in rows] == [
        harness.backend == "cuda",
        False,
        harness.backend == "cuda",
    ] * 2


def test_a_crash_while_planning_costs_only_its_own_case(harness):
    done = harness("run --variant dies_when_asked,right --value index --n 99..101 --out run", status=1)
    assert "in supports or scratch_bytes" in done.stderr
    assert [row["status"] for row in read_rows(harness.folder / "run")] == [
        "ok",
        "ok",
        "crashed",
        "ok",
        "ok",
        "ok",
    ]


def test_a_crash_is_shrunk_too_and_a_suite_stops_at_a_timeout(emulated):
    assert "shrunk to rows = 1, n = 1" in emulated(f"verify --variant stray_pointer {AXES}", status=1).stderr
    done = emulated("verify --variant loops_for_ever,right --timeout 0.3 --quick", status=1)
    assert "its suite stopped at the timeout" in done.stdout and ", 1 failed" in done.stdout


@pytest.mark.slow
def test_waiting_for_a_core_does_not_count_toward_the_time_limit(emulated):
    def seconds_used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    rivals = [subprocess.Popen(["timeout", "60", "sh", "-c", "while :; do :; done"]) for _ in range(4)]
    try:
        before = seconds_used()
        done = emulated(f"verify --variant loops_for_ever {AXES} --timeout 1", status=1)
        assert "loops_for_ever: timeout" in done.stderr and seconds_used() - before > 0.7
    finally:
        os.sched_setaffinity(0, cores)
        for rival in rivals:
            rival.terminate()
            rival.wait()


def test_a_write_beyond_the_guard_zone_leaves_the_harness_whole(emulated):
    done = emulated("verify --variant far_past_output --value index --n 1..40", status=1)
    assert "0 verified, 40 failed" in done.stdout


@pytest.mark.parametrize(
    ("name", "place"), [("past_shared", "past the end"), ("before_shared", "before the start")]
)
def test_a_write_outside_a_shared_array_is_named_and_can_be_replayed(emulated, name, place):
    done = emulated(f"verify --variant {name} --value index --n 1..40", status=1)
    assert "0 verified, 40 failed" in done.stdout
    assert f"{place} of a shared array of 512 bytes" in done.stderr and "replay: " in done.stderr


def test_a_divergent_barrier_is_named_by_its_lines(emulated):
    report = emulated(f"verify --variant diverges {AXES}", status=1).stderr
    assert "divergent barrier" in report and f"wrong_variants.cu:{line_of('the odd threads')}" in report


# Not synccheck: a divergent barrier can leave its kernel waiting for ever.
@pytest.mark.parametrize(
    ("tool", "name"),
    [
        ("memcheck", "reads_past_input"),
        ("initcheck", "needs_zeroed_scratch"),
        ("racecheck", "misses_barrier"),
    ],
)
def test_each_gpu_sanitizer_can_fail(gpu, tool, name):
    command = [ROOT / "tools/sanitize.sh", BUILD / "wrong", name]
    done = subprocess.run(
        command, env={**os.environ, "TOOLS": tool}, capture_output=True, text=True, check=False
    )
    assert done.returncode == 1 and f"FAILED  {tool}" in done.stdout, done.stdout + done.stderr
    assert re.search(r"SUMMARY: [1-9]", (BUILD / f"wrong/sanitize/{tool}-0.log").read_text())


def test_the_emulator_exposes_a_missing_barrier(emulated):
    assert "misses_barrier: wrong" in emulated(f"verify --variant misses_barrier {AXES}", status=1).stderr


@pytest.mark.parametrize("name", ["splits_barrier", "waits_for_ever"])
def test_the_emulator_ends_a_deadlock_and_goes_on(emulated, name):
    assert "deadlock" in emulated(f"run --variant {name},right {AXES} --out run", status=1).stderr
    assert [row["status"] for row in read_rows(emulated.folder / "run")] == ["crashed", "ok"]


@pytest.mark.parametrize(
    ("name", "culprit"),
    [("misses_barrier", "keys[own] = fault == Fault::REPLAYS"), ("races_harmlessly", "atomicAdd(&keys[0]")],
)
def test_the_race_checker_names_the_line_even_if_the_output_is_right(tmp_path, name, culprit):
    checker = Sortlab(BUILD / "wrong-races", "emu", tmp_path)
    report = checker(f"verify --variant {name},right {AXES}", status=1)
    assert (
        "race on shared memory" in report.stderr and f"wrong_variants.cu:{line_of(culprit)}," in report.stderr
    )
    assert "1 verified, 1 failed" in report.stdout
