"""From made-up times to a table, and from that table to the path that `auto` takes."""

import json
import subprocess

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
        f"sort,{name},u32,none,1,{n},ok,{time},{'yes' if 'cub' in name else 'no'}\n"
        for n, variants in TIMES.items()
        for name, times in variants.items()
        for time in times
    ]
    (folder / "run/results.csv").write_text(
        "".join(["op,variant,key,value,rows,n,status,time_us,peer\n", *rows])
    )
    (folder / "core").mkdir()
    other = '{80, SORTLAB_SORT, 4, false, false, false, 0, 999, "radix_msd", ""},\n'
    (folder / "core/tuned.inc").write_text(other + other.replace("{80", "{90"))
    sortlab("tune run --out core")
    assert (folder / "core/tuned.inc").read_text() == other + (
        '{90, SORTLAB_SORT, 4, false, false, false, 50, 128, "block_radix", "32x4"},\n'
        '{90, SORTLAB_SORT, 4, false, false, false, 128, 300, "bitonic_prefix", ""},\n'
        '{90, SORTLAB_SORT, 4, false, false, false, 300, 8000, "sample_sort", ""},\n'
    )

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
    assert paths == ["rank_sort", "block_radix", "bitonic_prefix", *["rank_sort"] * 5]


def test_tuning_needs_a_gpu_run_and_its_sweeps_are_sound(fast):
    fast("experiment", ROOT / "tools/tune.ini", "--quick", "--shard", "1/20", "--out", "out")
    assert "needs a finished run on a GPU" in fast("tune out", status=2).stderr


def test_auto_takes_no_scratch_for_short_rows_whatever_the_table_says(fast):
    rows = fast.rows("--variant auto --key i8,u32,f32,u64 --value none,index --n 4001")
    assert [row["scratch_bytes"] for row in rows] == ["0"] * 8
    assert [row["path"] for row in rows] == ["counting_sort", "byte_radix", *["rank_sort"] * 6]
