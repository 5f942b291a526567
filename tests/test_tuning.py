"""From made-up times to a table, and from there to the path and the route that `auto` takes."""

import json
import subprocess

import numpy as np
import pytest

from conftest import ROOT

TIMES = {
    100: {"rank_sort": [1, 9], "block_radix@32x4": [2, 2], "cub_rows": [1, 1]},
    128: {"rank_sort": [1.99, 1.99], "block_radix@32x4": [2, 2], "sample_sort": [0.1]},
    300: {"rank_sort": [3, 3], "bitonic_prefix": [2, 2]},
    8000: {"sample_sort": [2, 2]},
}


def test_a_tuned_table_steers_auto_and_spares_other_architectures(sortlab, fast):
    folder = sortlab.folder
    (folder / "run").mkdir()
    (folder / "run/run.json").write_text(
        json.dumps({"format_version": 1, "architecture": "90", "complete": True})
    )
    rows = [
        f"sort,{name},{key},none,1,{n},ok,{time},{'yes' if 'cub' in name else 'no'}\n"
        for key in ("u32", "i64")
        for n, variants in TIMES.items()
        for name, times in variants.items()
        for time in times
    ]
    (folder / "run/results.csv").write_text(
        "".join(["op,variant,key,value,rows,n,status,time_us,peer\n", *rows])
    )
    (folder / "sort").mkdir()
    head, general = "// A comment.\n", 'CHOICE(sort, rank_sort, "", ANY, ANY, ANY, 0, ANY, 0, ANY, ANY)\n'
    other = 'CHOICE(sort, radix_msd, "", I32, NONE, ONE_ROW, 0, 999, 0, ANY, 80)\n'
    measured = (
        'CHOICE(sort, block_radix, "32x4", I32 | I64, NONE, ONE_ROW, 51, 128, 0, ANY, 90)\n'
        'CHOICE(sort, bitonic_prefix, "", I32 | I64, NONE, ONE_ROW, 129, 300, 0, ANY, 90)\n'
        'CHOICE(sort, sample_sort, "", I32 | I64, NONE, ONE_ROW, 301, 8000, 0, ANY, 90)\n'
    )
    for before, after in (
        (general, measured + general),
        (general + other, general + measured + other),
        (other + other.replace("80)", "90)") + general, measured + other + general),
    ):
        (folder / "sort/choices.inc").write_text(head + before)
        sortlab("tune run --out .")
        assert (folder / "sort/choices.inc").read_text() == head + after

    overwrites_input = general.replace("rank_sort", "radix_double_buffer")
    (folder / "sort/choices.inc").write_text(overwrites_input + after)
    source = (ROOT / "algos/sort/auto.cu").read_text()
    (folder / "tuned.cu").write_text(
        source.replace("(sort, auto)", "(sort, tuned)").replace('"auto"', '"tuned"')
    )
    includes = ["-I.", f"-I{ROOT}/algos", f"-I{ROOT}/harness/backends/emu"]
    subprocess.run(
        ["g++", "-std=c++17", "-shared", "-fPIC", *includes, "-x", "c++", "tuned.cu", "-o", "tuned.so"],
        cwd=folder,
        check=True,
    )
    paths = [
        row["path"] for row in fast.rows("--load tuned.so --variant tuned --key i32,f32 --n 50,51,129,301")
    ]
    assert paths == ["rank_sort", "block_radix", "bitonic_prefix", "sample_sort", *["rank_sort"] * 4]


def test_tuning_needs_a_gpu_run_and_its_sweeps_are_sound(fast):
    fast("experiment", ROOT / "tools/tune.ini", "--quick", "--shard", "1/20", "--out", "out")
    assert "needs a finished run on a GPU" in fast("tune out", status=2).stderr


def test_auto_takes_no_scratch_for_short_rows(fast):
    rows = fast.rows("--variant auto --key i8,u32,f32,u64 --value none,index --n 4096")
    assert [row["scratch_bytes"] for row in rows] == ["0"] * 8
    assert [row["path"] for row in rows] == ["counting_sort", "byte_radix", *["rank_sort"] * 6]


@pytest.mark.parametrize("either", ["fast", "gpu"], indirect=True)
@pytest.mark.parametrize(
    ("axes", "routes"),
    [
        ("radix_msd --key u32 --n 80001 --dist uniform,zipf,few_unique", ["msd", "lsd", "lsd+heavy_keys"]),
        ("radix_msd --key f32 --n 400001 --dist relu", ["msd+frequent_key"]),
        ("radix_msd_stable --key u32 --value u32 --n 80001 --dist uniform,far_clusters", ["msd", "lsd"]),
        (
            "by_sample --key u64 --n 20001 --dist uniform,few_unique,far_clusters",
            ["msd", "lsd+heavy_keys", "splitters"],
        ),
        (
            "segmented_classes --segments fixed:16,fixed:2000,fixed:10000,fixed:30000 --total 60000",
            ["survey", "survey+networks", "survey+blocks", "survey+splitters"],
        ),
        (
            "radix_msd@wide --key u32 --value index --n 20001 --dist sorted,reversed,reversed_ties,uniform",
            ["ordered", "ordered", "ordered", "msd"],
        ),
        ("auto --key u32 --value u32 --n 2^24 --dist reversed_ties", ["ordered"]),
        ("segmented_classes --key u8 --segments fixed:30000 --total 60000", ["survey+radix"]),
        ("auto --key u32 --n 9000", [""]),
    ],
)
@pytest.mark.slow
def test_the_way_that_the_device_took_is_recorded(either, axes, routes):
    assert [row["route"] for row in either.rows(f"--variant {axes}")] == routes


def test_keys_of_rough_density_take_the_msd_passes(fast):
    """64 stretches of the range hold nearly all keys, and in each the lower half holds five sixths."""
    random, n = np.random.default_rng(1), 2**20
    weights = random.lognormal(0, 0.35, 64)
    stretches = random.choice(64, n, p=weights / weights.sum())
    keys = (2000 + stretches) << 20 | (random.random(n) < 1 / 6) << 19 | random.integers(0, 2**19, n)
    keys[::100] = random.integers(0, 2**32, len(keys[::100]))
    np.save(fast.folder / "rough.npy", keys.astype("u4"))
    assert [row["route"] for row in fast.rows("--variant radix_msd --input rough.npy")] == ["msd"]
