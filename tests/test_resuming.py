"""Nothing is lost: interruptions, full disks, shards, and runs that earlier releases stored."""

import json
import os
import resource
import shutil
import signal
import subprocess
import time

import pytest

from conftest import BUILD, ROOT, Sortlab, read_rows, shell

SWEEP = "--variant warp_merge,bitonic,rank_sort --n 2..40 --rows 6 --seed 1..3"


def start(sortlab, out, **options):
    command = [sortlab.program, "run", "--backend", "emu", *SWEEP.split(), "--out", out]
    return subprocess.Popen(
        command, cwd=sortlab.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options
    )


def results(sortlab, out):
    return (sortlab.folder / out / "results.csv").read_bytes()


def description(folder):
    return json.loads((folder / "run.json").read_text())


def unfinish(folder):
    (folder / "run.json").write_text(
        (folder / "run.json").read_text().replace('"complete": true', '"complete": false')
    )


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    sortlab = Sortlab(BUILD, "emu", tmp_path_factory.mktemp("whole"))
    sortlab(f"run {SWEEP} --out out")
    return sortlab.folder / "out"


@pytest.mark.parametrize(
    ("number", "to_group"), [(signal.SIGINT, True), (signal.SIGKILL, False), (signal.SIGKILL, True)]
)
def test_an_interrupted_run_resumes_to_the_same_bytes(fast, whole, number, to_group):
    process = start(
        fast, "out", start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    path = fast.folder / "out/results.csv"
    while process.poll() is None and (not path.exists() or path.stat().st_size < 3000):
        time.sleep(0.002)
    (os.killpg if to_group else os.kill)(process.pid, number)
    assert ("--resume" in process.communicate()[1]) == (number == signal.SIGINT)
    assert process.returncode == -number and not description(path.parent)["complete"]
    fast(f"run {SWEEP} --out out --resume")
    assert path.read_bytes() == (whole / "results.csv").read_bytes() and description(path.parent)["complete"]


@pytest.mark.parametrize("kept", [0, 100, -1, -40, -200, -300])
def test_a_torn_file_is_cut_back_to_its_last_whole_case(fast, whole, kept):
    shutil.copytree(whole, fast.folder / "out")
    unfinish(fast.folder / "out")
    (fast.folder / "out/results.csv").write_bytes(results(fast, "out")[:kept])
    fast(f"run {SWEEP} --out out --resume")
    assert results(fast, "out") == (whole / "results.csv").read_bytes()


def test_resuming_refuses_another_build_or_sweep(fast, sortlab, whole):
    shutil.copytree(whole, fast.folder / "out")
    assert "different build" in sortlab(f"run {SWEEP} --out out --resume", status=2).stderr
    for other in ["--seed 4", "--variant auto", "--quick"]:
        assert "different experiment" in fast(f"run {SWEEP} {other} --out out --resume", status=2).stderr
    assert "different shard" in fast(f"run {SWEEP} --shard 1/2 --out out --resume", status=2).stderr
    fast(f"run {SWEEP} --out out --resume")
    assert results(fast, "out") == (whole / "results.csv").read_bytes()


def test_resuming_finds_the_unfinished_run_and_spares_other_folders(sortlab):
    assert "no unfinished run" in sortlab("run --variant bitonic --n 8 --resume", status=2).stderr
    sortlab("run --variant bitonic --n 8")
    (folder,) = (sortlab.folder / "results").iterdir()
    unfinish(folder)
    assert folder.name in sortlab("run --variant bitonic --n 8 --resume").stdout
    assert "is not empty" in sortlab("run --variant bitonic --n 8 --resume --out results", status=2).stderr


def test_a_full_disk_is_an_error_and_leaves_whole_rows(fast, whole):
    process = start(fast, "out", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)))
    assert "cannot write 'out/results.csv'" in process.communicate()[1] and process.returncode == 2
    assert results(fast, "out").endswith(b"\n") and len(read_rows(fast.folder / "out")) % 3 == 0
    assert not description(fast.folder / "out")["complete"]
    fast(f"run {SWEEP} --out out --resume")
    assert results(fast, "out") == (whole / "results.csv").read_bytes()
    with open("/dev/full", "w") as full:  # noqa: PTH123
        assert (
            subprocess.run([fast.program, "compare", whole, whole], stdout=full, check=False).returncode == 2
        )


def test_shards_split_by_input_and_join_to_the_whole(fast, whole):
    for index in range(3):
        fast(f"run {SWEEP} --shard {index}/3 --out part{index}")
        rows = read_rows(fast.folder / f"part{index}")
        assert (
            len(rows) == 117
            and [row["variant"] for row in rows] == ["warp_merge", "bitonic", "rank_sort"] * 39
        )
        assert {row["seed"] for row in rows} == {"1", "2", "3"}
    fast("join part2 part0 part1 --out joined")
    assert results(fast, "joined") == (whole / "results.csv").read_bytes()
    assert description(fast.folder / "joined")["shard"] is None


def test_joining_names_what_is_wrong(fast, sortlab):
    for program, index, out in [(fast, 1, "a"), (fast, 3, "c"), (sortlab, 2, "other_build")]:
        program(f"run --variant bitonic --n 8 --shard {index}/4 --out {out}")
    fast("run --variant bitonic --n 9 --shard 2/4 --out other_sweep")
    unfinish(fast.folder / "c")
    report = sortlab("join a c nowhere --out out", status=2).stderr
    assert (
        all(line in report for line in ["2/4 is missing", "3/4 is unfinished", "4/4 is missing"])
        and "1/4" not in report
    )
    assert "mixed builds" in sortlab("join a other_build --out out", status=2).stderr
    assert "different experiments" in sortlab("join a other_sweep --out out", status=2).stderr
    assert "both shard 1/4" in sortlab("join a a --out out", status=2).stderr
    assert not (fast.folder / "out").exists()


def test_joining_keeps_each_row_with_its_samples(gpu):
    for index in (1, 2):
        gpu(f"run --variant auto,cub_rows --n 8..12 --shard {index}/2 --out part{index}")
    gpu("join part1 part2 --out out")
    rows = read_rows(gpu.folder / "out")
    lines = [line.split(",") for line in (gpu.folder / "out/samples.csv").read_text().splitlines()[1:]]
    medians = {
        int(row): sorted(map(float, times.split()))[7] for row, name, times, _ in lines if name != "(floor)"
    }
    assert [medians[number + 1] for number in range(10)] == [float(row["time_us"]) for row in rows]


@pytest.mark.slow
def test_a_run_of_a_hundred_thousand_cases_resumes(fast):
    words = "run --variant bitonic --n 0 --seed 1..100000 --out out"
    fast(words)
    unfinish(fast.folder / "out")
    assert "resuming after 100000 rows" in fast(f"{words} --resume").stderr
    assert description(fast.folder / "out")["rows"] == 100000


def test_a_run_of_the_first_format_still_opens(sortlab):
    stored = ROOT / "tests/released/format_1"
    assert (
        "geometric mean of new / ref time: 1.0000 over 12 cases" in sortlab("compare", stored, stored).stdout
    )
    assert "figure: " in sortlab("plot", stored, "--out", "figures").stdout
    sortlab("publish", stored, "--out", "data")
    assert read_rows(sortlab.folder / "data/merge") == read_rows(stored)


def test_families_sum_up_speedups(fast):
    fast("run --variant bitonic --n 2..5 --family short --shard 1/1 --out part")
    rows = read_rows(fast.folder / "part")
    for row, speedup in zip(rows, ["4", "0.5", "4", ""]):
        row["speedup"] = speedup
    lines = [rows[0].keys(), *(row.values() for row in rows)]
    (fast.folder / "part/results.csv").write_text("".join(",".join(line) + "\n" for line in lines))
    assert "speedups by family" in fast("join part --out out").stdout
    assert (fast.folder / "out/families.csv").read_text().splitlines()[
        1
    ] == "short,bitonic,3,2,1,0.5,sort u32 none 3 uniform"


def test_a_run_that_has_lost_rows_is_neither_joined_nor_resumed(fast):
    words = "run --variant bitonic --n 2..9 --shard 1/1 --out part"
    fast(words)
    lines = results(fast, "part").splitlines(keepends=True)
    (fast.folder / "part/results.csv").write_bytes(b"".join(lines[:3] + lines[5:]))
    assert "no longer has the rows" in fast("join part --out out", status=2).stderr
    assert "lacks or repeats" in fast(f"{words} --resume", status=2).stderr


def test_submit_bills_the_joining_job_to_the_same_account(fast):
    sbatch = fast.folder / "sbatch"
    sbatch.write_text(f'#!/bin/sh\necho "$@" >> {fast.folder}/calls\necho 7\n')
    sbatch.chmod(0o755)
    environment = {"PATH": f"{fast.folder}:{os.environ['PATH']}", "SBATCH_FLAGS": "--gpus=1 -A physics"}
    shell(ROOT / "mk/submit.sh", fast.program, "merge", "2", "out", cwd=fast.folder, **environment)
    shards, join = (fast.folder / "calls").read_text().splitlines()
    assert "--gpus=1 -A physics" in shards and "-A physics" in join and "--gpus" not in join
