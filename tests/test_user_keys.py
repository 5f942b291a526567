"""Users' own keys. The sanitized build has a plugin for tests/keys/padded.cuh."""

import json
import re
import shutil

import numpy as np
import pytest

from conftest import BUILD, ROOT, Sortlab, outside, read_rows, shell

PADDED = np.dtype([("tag", "i1"), ("x", "f8"), ("id", "i2")], align=True)
SORTS = "bitonic,rank_sort,warp_merge,warp_merge_skip,merge_sort_padded,merge_sort_skip,merge_sort_exact"
LONG = "--variant splitter_merge@all,merge_sort_skip --n 4500"
SWEEPS = [
    f"--variant {SORTS} --n 7,32,100 --rows 3",
    LONG,
    "--variant segment_per_block --segments mixed --total 900",
    "--op merge --variant merge_path,merge_path_fused --n 3000",
]


@pytest.mark.parametrize("axes", SWEEPS)
def test_the_comparison_sorts_and_merges_are_verified_and_counted(sortlab, axes):
    rows = sortlab.rows(f"--key user {axes} --value none,index --dist few_unique --order desc --misalign 1")
    served = [row for row in rows if row["status"] != "unsupported"]
    assert {row["variant"] for row in served} == {row["variant"] for row in rows}
    assert all(
        row["status"] == "ok" and row["key"] == "user" and int(row["comparisons"]) > 0 for row in served
    )


@pytest.mark.parametrize("axes", SWEEPS)
@pytest.mark.slow
def test_a_comparator_without_any_order_leaves_the_kernels_in_bounds(sortlab, axes):
    out = sortlab.fresh_folder()
    said = sortlab(f"run --key user {axes} --value u64 --out", out, status=1, env={"FLAW": "CHAOS"})
    findings = said.stdout + said.stderr
    assert not re.search("Sanitizer|runtime error|wrote (past|before)|timeout", findings), findings
    # A merge finds its inputs unsorted, and fails its assertion.
    allowed = {"wrong", "unsupported", "crashed" if "merge " in axes else "wrong"}
    assert {row["status"] for row in read_rows(out)} <= allowed


@pytest.mark.parametrize(
    ("flaw", "words", "holds"),
    [
        ("or_equal", "less(a, a) is true", lambda a: True),
        ("either_field", "less(b, a) are both true", lambda a, b: (a[1] - b[1]) * (a[2] - b[2]) < 0),
        ("tolerance", "a ties with b", lambda a, b, c: b[1] - a[1] <= 2 < c[1] - a[1] <= b[1] - a[1] + 2),
        ("cycle", "but not less(a, c)", lambda *keys: len({key[0] % 256 % 3 for key in keys}) == 3),
        ("rare_nan", "a ties with b", lambda a, b, c: b[1] == 123456 and a[1] < c[1]),
    ],
)
def test_a_comparator_that_is_no_strict_weak_order_is_shown_with_its_keys(sortlab, flaw, words, holds):
    keys = np.zeros(100, PADDED)
    keys["x"] = 123400 + np.random.default_rng(1).permutation(100)
    keys.tofile(sortlab.folder / "keys.raw")
    said = sortlab("verify --key user --variant auto --input keys.raw", status=2, env={"FLAW": flaw}).stderr
    assert "is no strict weak order" in said and words in said
    assert holds(*(json.loads(f"[{key}]") for key in re.findall(r"^  [abc] = \{(.*)\}$", said, re.M)))


def test_apply_ignores_the_padding_of_a_file(sortlab):
    random = np.random.default_rng(2)
    keys = random.integers(0, 256, 500 * PADDED.itemsize, np.uint8).view(PADDED)
    keys["x"] = random.integers(0, 50, 500)
    np.save(sortlab.folder / "keys.npy", keys.view("V24"))
    sortlab("apply --key user --input keys.npy --out sorted")
    order = np.argsort(keys["x"], kind="stable")
    assert (np.load(sortlab.folder / "sorted/values.npy") == order).all()
    assert (np.load(sortlab.folder / "sorted/keys.npy").view(PADDED) == keys[order]).all()


@pytest.mark.parametrize(
    ("axes", "words"),
    [
        ("--key user,u32 --n 5", "needs a sweep of its own"),
        ("--key user --n 5 --bits 0:8", "--bits needs integer keys"),
        ("--key user --n 5 --variant block_radix", "SORTLAB_ANY_KEY"),
        ("--key user --input short.npy", "has items of 8 bytes"),
        ("--key user --input keys.csv", "is text"),
    ],
)
def test_what_a_users_key_cannot_do_is_refused(sortlab, axes, words):
    np.save(sortlab.folder / "short.npy", np.arange(5))
    (sortlab.folder / "keys.csv").write_text("1\n2\n")
    assert words in sortlab(f"verify {axes}", status=2).stderr


@pytest.mark.slow
def test_the_experiment_on_records_runs_only_with_a_key(sortlab, tmp_path):
    sortlab("experiment records --quick --shard 1/2 --no-figures --out run")
    assert {(row["key"], row["status"]) for row in read_rows(sortlab.folder / "run")} == {("user", "ok")}
    keyless = Sortlab(BUILD / "races", "emu", tmp_path)
    assert "KEY=FILE" in keyless("experiment records --quick --out other", status=2).stderr


def test_an_experiment_takes_the_key_and_keeps_its_file(sortlab):
    (sortlab.folder / "e.ini").write_text(
        "[a]\nvariant = merge_sort_skip@512x15, block_radix\nkey = i32, f32\nn = 40\n"
        "[b]\nvariant = auto\nn = 9\nbits = 0:4\n"
    )
    sortlab("experiment e.ini --key user --no-figures --out run")
    assert [(row["variant"], row["key"]) for row in read_rows(sortlab.folder / "run")] == [
        ("merge_sort_skip", "user")
    ]
    assert (sortlab.folder / "run/sources/padded.cuh").exists()


@pytest.mark.slow
def test_a_users_variants_are_built_for_a_key_outside_the_checkout(prefix, tmp_path):
    shutil.copy(ROOT / "tests/keys/padded.cuh", tmp_path / "my key.cuh")
    outside(prefix, tmp_path, "new-variant", "NAME=mine", "OP=sort")
    # One variant writes into the padding of its output, and the other into a field.
    source = (tmp_path / "mine.cu").read_text()
    store = re.search(r"job\.store\(.*;", source)[0]
    soiled = store + " reinterpret_cast<char *>(job.out() + row_start + place)[1] = 7;"
    (tmp_path / "mine.cu").write_text(source.replace(store, soiled))
    (tmp_path / "lossy.cu").write_text(
        source.replace("mine", "lossy").replace(store, soiled.replace("[1]", "[16]"))
    )
    outside(prefix, tmp_path, "mine.emu.so", "lossy.emu.so", "KEY=my key.cuh", "VARIANT=rank_sort")
    verify = [prefix / "bin/sortlab", "verify", "--load", "mine.emu.so", "--load", "lossy.emu.so", "--quick"]
    assert " 0 failed" in shell(*verify, "--variant", "mine,rank_sort", cwd=tmp_path)
    assert re.search(r"expected \{.*\}, got \{", shell(*verify, "--variant", "lossy", cwd=tmp_path, status=1))
    assert "there is no file" in outside(prefix, tmp_path, "mine.emu.so", "KEY=absent.cuh", status=2)
