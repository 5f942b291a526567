"""Ragged segments and top-k, against NumPy and against answers worked out by hand."""

import itertools
import math

import numpy as np
import pytest

from test_apply import apply

SEGMENTED = ["auto", "segment_per_block", "segmented_classes", "segments_as_words"]
ANY_ROW = ["auto", "full_sort", "radix_select", "group_maxima", "warp_select"]
NO_INDEX = 2**32 - 1


@pytest.mark.parametrize("variant", SEGMENTED)
def test_segments_may_be_empty_and_need_not_cover_the_keys(either, variant):
    keys = np.array([4, 8, 6, 1, 9, 9, 2], "i4")
    out = apply(either, f"--variant {variant} --order desc", keys, offsets=np.array([0, 2, 2, 7], "i4"))
    assert out["values"].tolist() == [1, 0, 2, 3, 0, 4, 1] and out["keys"].tolist() == [8, 4, 9, 9, 6, 2, 1]
    out = apply(either, f"--variant {variant}", np.array([7, 5, 6, 3, 9], "f4"), offsets=np.array([1, 4]))
    assert out["values"].tolist() == [NO_INDEX, 2, 0, 1, NO_INDEX] and out["keys"].tolist() == [7, 3, 5, 6, 9]


def test_segments_of_every_class_sort_as_numpy_sorts_them(either):
    random = np.random.default_rng(3)
    offsets = np.cumsum([0, 5, 0, 33, 700, 1, 4096, 9000, 32, 0])
    keys, values = random.integers(-50, 50, offsets[-1], "i2"), random.random(offsets[-1], "f4")
    order = np.concatenate([a + np.argsort(keys[a:b], kind="stable") for a, b in itertools.pairwise(offsets)])
    out = apply(either, "", keys, offsets=offsets, values=values)
    assert np.array_equal(out["keys"], keys[order]) and np.array_equal(out["values"], values[order])


@pytest.mark.parametrize(
    ("offsets", "message"),
    [
        (np.array([0, 3, 2, 5]), "fall at position 2, from 3 to 2"),
        (np.array([0, 6, 7]), "position 1 of"),
        (np.array([-1, 5]), "position 0"),
        (np.array([0.0, 5.0]), "int32 or int64"),
        (np.array([], "i8"), "one for the end"),
        (np.array([[0, 5]]), "one list"),
    ],
)
def test_bad_offsets_are_refused_with_their_position(sortlab, offsets, message):
    assert message in apply(sortlab, "", np.arange(5), offsets=offsets, status=2)


@pytest.mark.parametrize(
    ("options", "keys", "message"),
    [
        ("--op partition", np.arange(4), "only to --op sort and top_k"),
        ("--op top_k", np.arange(4), "needs --k"),
        ("--shuffle", np.arange(4), "--shuffle applies to sweeps"),
        ("--segments uniform", np.arange(4), "leave out --segments"),
        ("", np.eye(2), "has 2 dimensions"),
        ("--variant radix_one_pass", np.arange(4), "cannot run on this input"),
    ],
)
def test_offsets_are_never_silently_ignored(sortlab, options, keys, message):
    assert message in apply(sortlab, options, keys, offsets=np.array([0, 1, 4]), status=2)


def ties_at_the_edge():
    keys = np.zeros(50000, "f4")
    keys[[7, 40000]] = 1
    return keys


@pytest.mark.slow
@pytest.mark.parametrize("variant", [*ANY_ROW, "sample_filter"])
@pytest.mark.parametrize(
    ("keys", "k", "indices"),
    [
        (np.array([2, 7, 4], "i4"), 5, [1, 2, 0]),
        (np.array([2, 7, 4], "i4"), 0, []),
        (np.array([-np.inf, -np.inf, 1.25, -np.inf], "f4"), 3, [2, 0, 1]),
        (ties_at_the_edge(), 5, [7, 40000, 0, 1, 2]),
        ((0x40400000 + 7919 * np.arange(16385) % 16385).astype("u4").view("f4"), 3, [5901, 11802, 1318]),
    ],
)
def test_no_winner_is_dropped(either, variant, keys, k, indices):
    out = apply(either, f"--op top_k --variant {variant} --order desc --k {k}", keys)
    assert out["values"].tolist() == indices and np.array_equal(out["keys"], keys[indices])


@pytest.mark.parametrize("variant", ANY_ROW)
def test_rows_give_k_columns_and_short_segments_are_filled(either, variant):
    keys, options = np.array([[5, 3, 4], [1, 1, 0]], "i8"), f"--op top_k --variant {variant} --k 2"
    assert apply(either, options, keys)["values"].tolist() == [[1, 2], [2, 0]]
    out = apply(either, options, keys.ravel(), offsets=np.array([0, 1, 1, 6], "i4"))
    assert out["keys"].tolist() == [[5, 0], [0, 0], [0, 1]]
    assert out["values"].tolist() == [[0, NO_INDEX], [NO_INDEX, NO_INDEX], [4, 2]]
    assert apply(either, options, keys.ravel(), offsets=np.array([2]))["keys"].shape == (0, 2)


def test_top_k_descends_through_several_levels_of_groups(either):
    axes = "--key i128 --value index --n 70001 --rows 2 --k 3,600 --dist uniform,reversed_ties --misalign 3"
    assert {row["path"] for row in either.rows(f"--op top_k --variant group_maxima {axes}")} == {"groups"}


@pytest.mark.parametrize("either", ["fast", "gpu"], indirect=True)
def test_top_k_takes_the_first_of_many_keys_that_tie_with_the_kth(either):
    axes = "--key f32,u64 --value index --order desc --n 131072 --k 50,1024,2048"
    done = either(f"verify --op top_k --variant group_maxima {axes} --dist few_unique,constant,masked_logits")
    assert "18 verified, 0 failed" in done.stdout


@pytest.mark.parametrize("either", ["fast", "gpu"], indirect=True)
def test_a_large_k_is_exact_whatever_its_sample_shows(either):
    options = "--op top_k --variant sample_filter --key u32 --value index --k 3000"
    assert [row["route"] for row in either.rows(f"{options} --n 40001 --dist uniform,sorted")] == [
        "lists",
        "lists+overflow",
    ]
    # Only the places that seed 1 samples hold small keys, so its bound admits far fewer than k.
    keys = np.full(40001, 9, "u4")
    keys[sampled_places(len(keys), len(keys) // 128, seed=1)] = 1
    np.save(either.folder / "lure.npy", keys)
    assert [row["route"] for row in either.rows(f"{options} --input lure.npy --seed 1,1000")] == [
        "whole_row",
        "lists+overflow",
    ]


@pytest.mark.parametrize("is_lure", [True, False])
def test_a_block_selects_exactly_whatever_its_sample_shows(either, is_lure):
    # The block samples one line of 32 keys in every four. They hold either the least keys or none of them.
    strata = np.arange(256, dtype="u8")
    is_sampled = np.zeros(1024, bool)
    is_sampled[4 * strata + (scrambled(strata + 1) * 4 >> 32)] = True
    keys = np.random.default_rng(1).integers(0, 1 << 20, 32768).astype("u4")
    keys[np.repeat(is_sampled, 32) != is_lure] += 1 << 20
    out = apply(either, "--op top_k --variant radix_select --k 1000", keys)
    assert out["values"].tolist() == np.argsort(keys, kind="stable")[:1000].tolist()


def scrambled(numbers):
    mixed = numbers * 0x9E3779B1 % 2**32
    return (mixed ^ mixed >> 15) * 0x85EBCA6B % 2**32


def sampled_places(count, size, seed):
    """RandomSample of primitives/splitters.cuh."""
    numbers, stratum = np.arange(size, dtype="u8"), (2**32 - 1) // size
    within = scrambled(numbers + seed) * stratum >> 32
    return (numbers * stratum + within) * count >> 32


def test_an_unordered_top_k_has_the_same_winners_and_saves_its_sort(either):
    keys = np.random.default_rng(1).integers(0, 50, 40000).astype("i4")
    winners = np.argsort(keys, kind="stable")[:3000]
    assert apply(either, "--op top_k --variant auto --k 3000", keys)["values"].tolist() == winners.tolist()
    out = apply(either, "--op top_k --variant auto --k 3000 --winners unordered", keys)
    assert out["values"].tolist() == sorted(winners) and np.array_equal(out["keys"], keys[out["values"]])


def test_a_large_input_can_be_renewed_before_it_has_been_solved(fast):
    # `stale` runs the second input first.
    done = fast("verify --op top_k --variant group_maxima --key u16 --n 2^22 --k 5 --dist recipe+stale")
    assert "1 verified, 0 failed" in done.stdout


def test_top_k_takes_under_a_quarter_of_its_input_as_scratch(fast):
    rows = fast.rows("--op top_k --variant auto --key u8,i128 --value index --n 2^20 --k 2048")
    assert [int(row["scratch_bytes"]) < 2**20 * width / 4 for row, width in zip(rows, (1, 16))] == [True] * 2


def test_bounds_are_summed_over_the_segments_and_a_file_names_its_case(sortlab):
    np.save(sortlab.folder / "offsets.npy", np.array([0, 3, 3, 7]))
    (row,) = sortlab.rows("--variant segment_per_block --offsets offsets.npy")
    assert float(row["comparison_bound"]) == pytest.approx(math.log2(6 * 24), abs=1e-4)
    assert [row[name] for name in ("n", "segments", "segment_count", "offset_type")] == [
        "7",
        "file",
        "3",
        "i64",
    ]
    assert len(row["offsets_sha256"]) == 64
    (row,) = sortlab.rows("--op top_k --variant warp_select --n 10 --k 3")
    assert float(row["comparison_bound"]) == pytest.approx(7 + math.log2(10 * 9), abs=1e-4)


def test_a_variant_that_has_not_opted_in_is_never_offered_segments(fast):
    rows = fast.rows("--segments uniform:16 --total 100")
    assert sorted(row["variant"] for row in rows if row["status"] == "ok") == sorted(SEGMENTED)


PEERS = """
import itertools
import numpy as np
import sortlab

def ranges(call):
    n = call.problem.n
    starts = range(0, call.problem.rows * n + 1, n) if call.offsets is None else np.asarray(call.offsets)
    return itertools.pairwise(starts)

@sortlab.peer(keys=["i32"], segments=True, supports=lambda problem: not problem.descending)
def numpy_segments(call):
    for a, b in ranges(call):
        np.asarray(call.keys_out).ravel()[a:b] = np.sort(np.asarray(call.keys_in).ravel()[a:b])

@sortlab.peer(op="top_k", keys=["i32"], segments=True, unordered=True, supports=lambda p: not p.descending)
def numpy_top_k(call):
    for out, (a, b) in zip(np.asarray(call.keys_out), ranges(call)):
        winners = np.sort(np.asarray(call.keys_in).ravel()[a:b])[: call.problem.k]
        out[:] = 0
        out[: len(winners)] = winners[::-1]

@sortlab.peer(keys=["i32"])
def rows_only(call):
    raise AssertionError("it was offered segments")
"""


def test_python_peers_take_segments_and_top_k_if_they_say_so(fast):
    (fast.folder / "peers.py").write_text(PEERS)
    for name in ("numpy_segments", "numpy_top_k"):
        assert " 0 failed" in fast(f"verify --load peers.py --variant {name} --quick").stdout
    rows = fast.rows("--load peers.py --variant rows_only,numpy_segments --key i32 --segments mixed --n 99")
    assert [row["status"] for row in rows] == ["unsupported", "ok"]
