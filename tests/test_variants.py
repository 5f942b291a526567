"""What particular variants claim: their paths, counts and scratch."""

import numpy as np
import pytest

from conftest import BUILD, ROOT, read_rows
from test_apply import apply


def column(rows, name):
    return [row[name] for row in rows]


def counts(rows, name="comparisons"):
    return [int(row[name]) for row in rows]


@pytest.mark.parametrize(
    ("config", "paths"),
    [
        ("", "none bitonic bitonic warp_merge warp_merge block_radix"),
        ("@stable", "none warp_merge warp_merge warp_merge warp_merge block_radix"),
        ("@no_warp_merge", "none bitonic bitonic block_radix block_radix block_radix"),
        ("@stable_no_warp_merge", "none block_radix block_radix block_radix block_radix block_radix"),
    ],
)
def test_size_dispatch_on_both_sides_of_each_threshold(either, config, paths):
    rows = either.rows(f"--variant size_dispatch{config} --key i64 --value index --n 1,2,32,33,128,129")
    assert column(rows, "path") == paths.split()
    assert [row["comparisons"] == "" for row in rows] == [path == "block_radix" for path in paths.split()]


def test_none_of_ours_is_left_out_of_the_emulator():
    objects = [*(BUILD / "emu/algos").rglob("*.o")]
    assert len(objects) > 30 and not [path for path in objects if path.with_suffix(".o.nvcc-only").exists()]


def test_bitonic_counts_two_calls_for_each_exchange(either):
    rows = either.rows("--variant bitonic --n 2,32 --rows 3")
    assert counts(rows) == [3 * 2, 3 * 32 * 15]
    assert counts(rows, "padding_comparisons") == [0, 0]


def test_a_register_network_is_batchers(either):
    assert counts(either.rows("--variant bitonic_packed --n 4,8,16")) == [5, 19, 63]


def test_skipping_spares_the_padding_of_a_warp(either):
    whole, skip, full_whole, full_skip = either.rows("--variant warp_merge,warp_merge_skip --n 40,128")
    assert counts([skip], "padding_comparisons") == [0] and counts([whole], "padding_comparisons")[0] > 22 * 6
    assert full_whole["comparisons"] == full_skip["comparisons"]


def test_two_keys_cost_what_thrusts_change_reported(either):
    variants = ",".join(
        f"merge_sort_{kind}@{shape}" for shape in ("512x15", "256x17") for kind in ("padded", "skip", "exact")
    )
    rows = either.rows(f"--variant {variants} --key i32 --n 2")
    assert counts(rows) == [512 * 105 + 1, 106, 1, 256 * 136 + 1, 137, 1]


def test_the_exact_merge_sort_never_compares_padding(either):
    rows = either.rows("--variant merge_sort_exact --n 2..40,4351,4353,9000")
    assert set(column(rows, "padding_comparisons")) == {"0"}


def test_the_double_buffer_reports_where_its_result_is(either):
    rows = either.rows("--variant radix_double_buffer --value u32 --n 100 --bits 0:8,0:16,0:24")
    assert column(rows, "path") == ["result_in_output", "result_in_input", "result_in_output"]


def test_short_rows_need_no_scratch(either):
    rows = either.rows("--variant auto --key f32 --value index --n 8,100,4096 --total 2^14")
    assert counts(rows, "scratch_bytes") == [0, 0, 0]


def test_one_pass_scratch_is_one_copy_and_a_little(fast):
    (row,) = fast.rows("--variant radix_one_pass --key u16 --value index --n 2^17")
    assert 6 * 2**17 <= int(row["scratch_bytes"]) <= 1.15 * 6 * 2**17


@pytest.mark.parametrize("variant", ["merge_path", "merge_path_fused"])
def test_wide_records_take_each_of_the_three_tiles(either, variant):
    rows = either.rows(f"--variant {variant} --value record --record-bytes 8,128,1024 --n 3001 --misalign 1")
    assert column(rows, "path") == ["shared", "fallback", "global"]


@pytest.mark.slow
def test_the_large_tiles_of_merge_and_partition(fast):
    """They start at sizes that the conformance suite leaves to a GPU."""
    for key, n in [
        ("u8", "2^23+3"),
        ("f16", "2^22+3"),
        ("i32", "2^21+3"),
        ("f64", "2^20+3"),
        ("i128", "2^19+3"),
    ]:
        report = fast(f"verify --op merge,partition --variant auto --key {key} --n {n} --misalign 1").stdout
        assert "2 verified, 0 failed" in report


@pytest.mark.parametrize("variant", ["partition_dual", "partition_two_pass", "radix_one_pass"])
def test_a_config_forces_64_bit_offsets(either, variant):
    assert column(either.rows(f"--variant {variant},{variant}@64 --n 999"), "path") == [
        "offsets32",
        "offsets64",
    ]


def test_the_gpu_and_the_emulator_count_alike(gpu, fast):
    for axes in ["--key f32,i64 --value index --n 2,40,129,4096,9000 --rows 1,5", "--op merge --n 40,9000"]:
        on_gpu = [row for row in gpu.rows(axes) if row["peer"] == "no"]
        for name in ("variant", "path", "comparisons", "padding_comparisons"):
            assert column(on_gpu, name) == column(fast.rows(axes), name)


@pytest.mark.slow
@pytest.mark.parametrize("experiment", ["small_sizes", "comparison_counts", "merge"])
def test_the_emulator_reproduces_the_recorded_counts(fast, experiment):
    """If this fails after a change to a kernel, record the experiment again."""
    recorded = [
        row
        for row in read_rows(ROOT / "paper/data" / experiment)
        if row["comparisons"] and row["peer"] == "no" and int(row["rows"]) * int(row["n"]) <= 2**16
    ]
    assert len(recorded) > 100
    for row in recorded[:: len(recorded) // 60 | 1]:
        names = "op variant key value n rows dist seed left comparator record_bytes".split()
        (again,) = fast.rows(" ".join(f"--{name} {row[name]}" for name in names if row[name]))
        assert (again["comparisons"], again["padding_comparisons"]) == (
            row["comparisons"],
            row["padding_comparisons"],
        )


def test_auto_copies_rows_of_one_and_sorts_small_arrays_in_two_launches(either):
    assert column(either.rows("--variant auto --value index --n 1 --rows 600"), "path") == ["none"]
    assert column(either.rows("--variant auto --key u64 --n 5121,20000"), "path") == ["sample_sort"] * 2


@pytest.mark.slow
def test_the_msd_sort_on_many_buckets_of_smooth_spiky_and_special_keys(fast):
    axes = "--key f32,i64 --value none,index --n 100001 --dist normal,zipf,extremes --misalign 1"
    assert "12 verified, 0 failed" in fast(f"verify --variant radix_msd {axes}").stdout


@pytest.mark.slow
@pytest.mark.parametrize("either", ["fast", "gpu"], indirect=True)
@pytest.mark.parametrize(
    ("frequent", "share"), [([-np.inf], 0.01), ([0.0, -0.0], 0.6), ([0.75], 0.3), ([np.nan, -np.nan], 0.05)]
)
def test_one_frequent_key_stays_stable_below_among_or_above_the_others(either, frequent, share):
    """With fewer keys, there would be too few buckets to spare some, and the fallback would sort."""
    random, n = np.random.default_rng(1), 400001
    others = random.uniform(0.5, 1, n)
    keys = np.where(random.random(n) < share, random.choice(frequent, n), others).astype("f4")
    order, values = np.argsort(keys, kind="stable"), random.integers(0, 2**32, n, "u4")
    outs = [
        apply(either, "--variant radix_msd", keys),
        apply(either, "--variant radix_msd --value none", keys),
        apply(either, "--variant radix_msd_stable", keys, values=values),
    ]
    assert [out["keys"].tobytes() == keys[order].tobytes() for out in outs] == [True] * 3
    assert np.array_equal(outs[0]["values"], order) and np.array_equal(outs[2]["values"], values[order])


@pytest.mark.parametrize("either", ["fast", "gpu"], indirect=True)
@pytest.mark.slow
def test_stored_values_follow_their_keys_through_both_halves_of_a_buckets_number(either):
    axes = "--key i32,f32 --value u32 --n 100001 --dist uniform,normal,zipf,extremes --misalign 1"
    assert "8 verified, 0 failed" in either(f"verify --variant radix_msd_stable --order desc {axes}").stdout


@pytest.mark.parametrize("either", ["fast", "gpu"], indirect=True)
@pytest.mark.parametrize("width", [1, 2**14])
def test_more_keys_in_a_large_bucket_than_its_16_bit_counter_holds(either, width):
    """One key that is so frequent gets a counter of its own. A narrow cluster calls for the fallback."""
    random = np.random.default_rng(1)
    keys = random.integers(0, 2**32, 500000, "u4")
    keys[: 2**16 + 10] = 2**31 + 2**19 + random.integers(0, width, 2**16 + 10)
    out = apply(either, "--variant radix_msd@wide --value none", keys)
    assert np.array_equal(out["keys"], np.sort(keys))


@pytest.mark.parametrize("either", ["fast", "gpu"], indirect=True)
@pytest.mark.parametrize("varying", [0, 0xFF, 0xFF00, 0xFF00FF00, 0x00FFFF00, 0xFFFFFFFF])
def test_the_sort_in_cache_ends_in_the_output_whichever_digits_it_skips(either, varying):
    """There are several groups of tiles, and only the last key differs in the third digit."""
    keys = np.random.default_rng(1).integers(0, 2**32, 150001, "u4") & np.uint32(varying & 0xFF00FFFF)
    keys[-1] |= varying & 0x00010000
    out, order = apply(either, "--variant radix_in_cache", keys), np.argsort(keys, kind="stable")
    assert np.array_equal(out["values"], order) and np.array_equal(out["keys"], keys[order])


@pytest.mark.parametrize("either", ["fast", "gpu"], indirect=True)
@pytest.mark.slow
def test_the_sort_in_cache_fills_every_count_of_its_most_tiles(either):
    report = either("verify --variant radix_in_cache --key u16 --n 2654208,2654209 --dist sorted").stdout
    assert "1 verified, 0 failed, 1 unsupported" in report


@pytest.mark.slow
def test_auto_sorts_a_short_array_of_few_digits_in_cache(either):
    rows = either.rows("--variant auto --key i32,i64 --value index --n 9000 --bits 0:8,4:20,0:24,0:32")
    paths = {(row["key"], row["bits"]) for row in rows if row["path"] != "radix_in_cache"}
    assert len(rows) == 8 and paths == {("i32", "0:24"), ("i32", "0:32"), ("i64", "0:32")}


def test_auto_partitions_a_small_array_without_scratch(either):
    rows = either.rows("--op partition --variant auto --key i8 --n 8192,8193")
    assert column(rows, "path") == ["partition_recount", "partition_resident"]
    assert rows[0]["scratch_bytes"] == "0"


@pytest.mark.slow
def test_the_msd_fallback_with_no_some_and_only_heavy_keys(fast):
    """root_dup has more heavy keys than classes, and an odd number of digits that vary."""
    for axes in ["--key u32,f64 --value index", "--key f32,i64 --value none,index64 --order desc"]:
        dists = "and3,and5,few_unique,root_dup,clustered"
        assert " 0 failed" in fast(f"verify --variant radix_msd --n 80001 {axes} --dist {dists}").stdout


def test_the_one_pass_sort_ends_in_the_output_whichever_digits_it_skips(either):
    axes = "--key u32,i64 --value none,index --n 200,9000 --rows 1,2 --dist constant,reversed,clustered"
    assert "48 verified, 0 failed" in either(f"verify --variant radix_one_pass {axes}").stdout


@pytest.mark.slow
@pytest.mark.parametrize("config", ["small", "large"])
def test_the_multiway_sort_over_several_passes_keeps_tied_floats_in_order(fast, config):
    axes = "--key f32,f64 --n 70001 --dist extremes,and5 --order asc,desc"
    assert "8 verified, 0 failed" in fast(f"verify --variant merge_sort_multiway@{config} {axes}").stdout


def test_counting_needs_scratch_only_for_several_blocks(either):
    rows = either.rows("--variant counting_sort --key i8 --n 2^15,2^15+1,200001 --misalign 1")
    assert column(rows, "path") == ["one_block", "two_launches", "two_launches"]
    assert counts(rows, "scratch_bytes")[:2] == [0, 2048]


@pytest.mark.slow
def test_the_byte_sort_keeps_ties_in_order_across_tiles(either):
    axes = "--key i8 --value index,u64 --n 4096,4097,70001 --order asc,desc --bits all,2:5 --dist and2"
    rows = either.rows(f"--variant byte_radix {axes} --misalign 1")
    assert set(column(rows, "status")) == {"ok"} and len(rows) == 24
    assert {(row["n"], row["path"], row["scratch_bytes"] == "0") for row in rows} == {
        ("4096", "512x16", True),
        ("4097", "radix_in_cache", False),
        ("70001", "radix_in_cache", False),
    }


def test_the_byte_sort_takes_a_row_as_long_as_the_sort_in_cache_does(fast):
    report = fast("verify --variant byte_radix --key u8 --value index --n 2654208,2654209").stdout
    assert "1 verified, 0 failed, 1 unsupported" in report


def test_auto_gives_long_rows_of_bytes_one_pass_at_the_edges_of_its_shapes_too(fast):
    rows = fast.rows("--variant auto --key i8 --value index --n 1024,2048,4096 --total 2^20")
    assert column(rows, "path") == ["byte_radix"] * 3


@pytest.mark.slow
@pytest.mark.parametrize("either", ["fast", "gpu"], indirect=True)
def test_the_sample_sort_on_floats_around_zero_with_and_without_positions(either):
    """Above 2^17 keys without values, only the buckets with a -0 or a NaN carry positions."""
    axes = "--key f32,f64 --n 5000,2^17+1 --dist normal,extremes --order asc,desc"
    assert "16 verified, 0 failed" in either(f"verify --variant sample_sort {axes}").stdout


def test_one_tile_of_the_multiway_sort_restores_floats_only_if_it_must(either):
    axes = "--key f32,f64 --n 4096 --dist sorted,and5,extremes --order asc,desc"
    assert "12 verified, 0 failed" in either(f"verify --variant merge_sort_multiway {axes}").stdout


def test_rows_take_the_smallest_shape_that_holds_them(either):
    rows = either.rows("--variant bitonic_prefix --n 32,33,41,513,577,769")
    assert column(rows, "path") == ["2x16", "2x20", "4x16", "32x18", "32x24", "32x32"]


@pytest.mark.parametrize("either", ["fast", "gpu"], indirect=True)
@pytest.mark.slow
def test_the_splitter_sorts_on_each_kind_of_crowded_bucket(either):
    """Clusters, two fields, ties, one frequent key, and keys that only a full radix sort puts in order."""
    axes = "--key u64,f32 --value u32 --n 30001 --dist morton,rmat,prices,relu,and3,constant,extremes"
    assert "28 verified, 0 failed" in either(f"verify --variant splitter_sort,splitter_merge {axes}").stdout


@pytest.mark.parametrize("either", ["fast", "gpu"], indirect=True)
@pytest.mark.parametrize("variant", ["splitter_sort", "segmented_classes"])
def test_keys_on_both_sides_of_empty_bins_keep_their_order_after_a_redrawing(either, variant):
    """The crowd forces the redrawing. The pair lie at the start of a bin and the end of an earlier one."""
    pair, crowd = [8706905, 8224436], range(0, 800, 40)
    keys = np.array([*pair, 10**7, *crowd, *range(20 * 636, 10998 * 636, 636)], "u4")
    segments = {"offsets": np.array([0, len(keys)])} if variant == "segmented_classes" else {}
    assert np.array_equal(apply(either, f"--variant {variant}", keys, **segments)["keys"], np.sort(keys))


@pytest.mark.parametrize("either", ["fast", "gpu"], indirect=True)
@pytest.mark.parametrize("seed", range(4))
def test_clusters_of_any_width_and_weight_sort_stably_on_lines_of_their_own(either, seed):
    """Each row has clusters from one key wide to 2^44, a few repeated keys, and both ends of the type."""
    random, rows, n = np.random.default_rng(seed), 6, 7000
    centres, widths = random.integers(0, 2**63, (rows, 12)), 2 ** random.integers(14, 45, (rows, 12))
    widths[:, 0] = 1
    cluster = random.choice(12, (rows, n), p=[0.01, *[0.09] * 11])
    within = random.integers(0, np.take_along_axis(widths, cluster, 1))
    keys = 2 * np.take_along_axis(centres, cluster, 1).astype("u8") + within.astype("u8")
    keys[:, :2] = [2**64 - 1, 0]
    out = apply(either, "--variant splitter_sort", keys)
    assert np.array_equal(out["values"], np.argsort(keys, kind="stable"))


@pytest.mark.parametrize("either", ["fast", "gpu"], indirect=True)
def test_a_bucket_may_hold_both_copies_of_one_key_and_a_distant_cluster(either):
    random = np.random.default_rng(1)
    keys = 2**60 + random.integers(0, 2**24, (4, 7000))
    keys[random.random(keys.shape) < [[0.02], [0.2], [0.5], [0.9]]] = 0
    out = apply(either, "--variant splitter_sort", keys)
    assert np.array_equal(out["values"], np.argsort(keys, kind="stable"))


@pytest.mark.slow
@pytest.mark.parametrize("either", ["fast", "gpu"], indirect=True)
def test_a_thread_surveys_several_segments_if_most_are_short_or_empty(either):
    axes = "--segments mostly_empty,uniform:4,inverse --total 600000"
    for types in ("--key i32 --value u32", "--key f64 --value index"):
        assert "3 verified, 0 failed" in either(f"verify --variant segmented_classes {types} {axes}").stdout


def test_the_splitter_sort_takes_as_many_levels_as_its_buckets_need(fast):
    rows = fast.rows("--variant splitter_sort --key u64 --n 7680,7681,450000 --dist spiked_sample")
    assert column(rows, "path") == ["one_block", "one_level", "two_levels"]


@pytest.mark.parametrize("either", ["fast", "gpu"], indirect=True)
def test_each_sort_that_a_sample_can_pick(either):
    """An odd number of digits leaves no room to set frequent keys aside."""
    axes = "--key u64 --value none,u64 --n 20001 --bits all,3:40 --dist uniform,few_unique,zipf,far_clusters"
    assert "16 verified, 0 failed" in either(f"verify --variant by_sample {axes}").stdout


@pytest.mark.parametrize("either", ["fast", "gpu"], indirect=True)
def test_in_huge_arrays_a_sample_can_also_pick_the_msd_passes_with_indices(either):
    axes = "--key f64 --value index,index64 --n 20001 --dist normal,few_unique,comb,extremes"
    assert "8 verified, 0 failed" in either(f"verify --variant by_sample@huge {axes}").stdout


@pytest.mark.parametrize("variant", ["radix_msd --key f32,f64", "counting_sort_16 --key f16,bf16"])
@pytest.mark.slow
def test_zeros_and_nans_keep_their_bits_and_order_without_values(fast, variant):
    axes = "--n 9001 --order asc,desc --dist one_extreme,extremes,mixed --misalign 1"
    assert "12 verified, 0 failed" in fast(f"verify --variant {variant} {axes}").stdout


@pytest.mark.parametrize("either", ["fast", "gpu"], indirect=True)
def test_segments_that_are_split_lie_beside_one_for_the_radix_sort(either):
    """The two sorts share their scratch."""
    random, offsets = np.random.default_rng(1), np.cumsum([0, 3, 11265, 653301, 100, 70000])
    keys, values = (random.integers(0, 2**bits, offsets[-1], "u4") for bits in (17, 32))
    order = np.lexsort([keys, np.searchsorted(offsets, np.arange(len(keys)), "right")])
    out = apply(either, "--variant segmented_classes", keys, values=values, offsets=offsets)
    assert np.array_equal(out["keys"], keys[order]) and np.array_equal(out["values"], values[order])


@pytest.mark.parametrize("either", ["fast", "gpu"], indirect=True)
def test_segments_on_both_sides_of_a_blocks_capacity(either):
    axes = "--key u64,f32 --value u32,u64,counter --segments uniform:13000 --total 50000"
    assert "6 verified, 0 failed" in either(f"verify --variant segmented_classes {axes}").stdout


@pytest.mark.parametrize("either", ["fast", "gpu"], indirect=True)
@pytest.mark.parametrize("dtype", ["f2", "i2", "u2"])
def test_one_counting_pass_keeps_the_bits_and_order_of_every_two_byte_key(either, dtype):
    keys = np.random.default_rng(1).permutation(np.arange(100001).astype("u2")).view(dtype)
    out, order = apply(either, "--variant counting_rows_16", keys), np.argsort(keys, kind="stable")
    assert np.array_equal(out["values"], order) and out["keys"].tobytes() == keys[order].tobytes()


@pytest.mark.parametrize("either", ["fast", "gpu"], indirect=True)
def test_auto_takes_one_counting_pass_for_many_rows_of_bf16(either):
    axes = "--key bf16,i16 --value index64 --order desc --n 70001 --rows 15 --dist masked_logits --misalign 1"
    assert column(either.rows(f"--variant auto {axes}"), "path") == ["counting_rows_16", "radix_one_pass"]
