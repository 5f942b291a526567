"""The ladder and the search find the faults of tests/search/, and the verdict says what they reached."""

import json
import re
import shlex
import subprocess

import numpy as np
import pytest

from conftest import BUILD, ROOT, Sortlab

SOURCE = (ROOT / "tests/search/rare_faults.cu").read_text()
FAULTS = re.findall(r"SORTLAB_VARIANT\((\w+), (\w+)\) =\s+with_fault<\w+, Fault::(?!NONE)", SOURCE)


@pytest.fixture
def searched(tmp_path):
    return Sortlab(BUILD / "searched", "emu", tmp_path)


def verdict_of(sortlab, words, status=0):
    sortlab(f"verify {words} --json verdict.json", status=status)
    verdict = json.loads((sortlab.folder / "verdict.json").read_text())
    assert verdict["verdict"] == ("failed" if status else "verified")
    return verdict["variants"]


def replay(command):
    return subprocess.run(shlex.split(command), capture_output=True, text=True, check=False)


@pytest.mark.slow
@pytest.mark.parametrize(("op", "name"), FAULTS)
def test_a_rare_fault_is_found_and_its_command_replays_it(searched, op, name):
    (variant,) = verdict_of(searched, f"--op {op} --variant {name}", status=1)
    failure = variant["failures"][0]
    again = replay(failure["replay"])
    assert again.returncode == 1 and f"{name}: {failure['status']}: " in again.stderr


def test_the_suite_alone_passes_a_narrow_index_and_says_where_it_stopped(searched):
    (variant,) = verdict_of(searched, "--op top_k --variant narrow_index --effort 0")
    assert variant["largest_n"] < 2**20
    assert f"sizes above n = {variant['largest_n']}," in variant["unchecked"][0]


@pytest.mark.slow
def test_right_code_passes_far_up_the_ladder_and_the_seed_fixes_the_verdict(searched):
    first, again, other = (
        verdict_of(searched, f"--variant right --effort 0.1 --seed {seed}") for seed in (1, 1, 2)
    )
    assert first == again != other
    assert first[0]["largest_n"] >= 2**20 and not first[0]["failures"]


def test_the_verdict_names_the_line_that_never_ran(searched):
    (variant,) = verdict_of(searched, "--variant quicksort --effort 0.02")
    (line,) = (at for at, text in enumerate(SOURCE.splitlines(), start=1) if "// never runs" in text)
    never = [int(place.split(":")[1]) for place in variant["unexecuted_lines"]]
    assert line in never and line - 1 not in never and line + 1 not in never
    assert any("fences" in kind for kind in variant["unchecked"])


@pytest.mark.slow
def test_hunt_finds_a_killer_of_the_median_of_three(searched):
    report = searched("hunt --variant quicksort --for slow --n 512 --seconds 5 --out found").stdout
    (usual,) = searched.rows("--variant quicksort --n 512")
    (worst,) = searched.rows(f"--variant quicksort --input {searched.folder}/found/keys.npy")
    assert int(worst["comparisons"]) > 4 * int(usual["comparisons"])
    assert f"{worst['comparisons']} comparisons" in report


@pytest.mark.slow
def test_hunt_writes_the_input_of_a_wrong_answer(searched):
    searched("hunt --variant crowded_rows --for wrong --out found", status=1)
    keys = np.load(searched.folder / "found/keys.npy").ravel()
    assert (keys[1:] < keys[:-1]).any()
    searched("verify --variant crowded_rows --value index --input found/keys.npy", status=1)
    assert "was right on all" in searched("hunt --variant right --for wrong --seconds 1 --out none").stdout


def test_a_recipe_puts_its_keys_where_it_says(searched):
    searched(
        "hunt --variant quicksort --for slow --n 64 --dist recipe+bytes:0@every:8:1:3 --seconds 1 --out k"
    )
    keys = np.load(searched.folder / "k/keys.npy").ravel()
    assert np.flatnonzero(keys == 0).tolist() == list(range(3, 64, 8))


@pytest.mark.slow
@pytest.mark.parametrize(("op", "name"), [("sort", "warp_merge_skip"), ("partition", "partition_dual")])
def test_a_short_search_runs_nearly_every_line_of_ours(fast, op, name):
    (variant,) = verdict_of(fast, f"--op {op} --variant {name} --effort 0.1")
    assert len(variant["unexecuted_lines"]) <= variant["lines"] / 100 and variant["lines"] > 10


def test_a_config_reaches_the_fallback_that_only_bad_luck_would(fast):
    def unexecuted(name):
        axes = "--key u32 --value none,u32,u64 --segments one_long --total 60001"
        (variant,) = verdict_of(fast, f"--variant {name} {axes}")
        return [line for line in variant["unexecuted_lines"] if "sort_buckets.cuh" in line]

    assert len(unexecuted("segmented_classes@overflow")) + 20 < len(unexecuted("segmented_classes"))
