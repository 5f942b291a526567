"""`sortlab apply` on .npy files, against NumPy and against answers worked out by hand."""

import numpy as np
import pytest

RANDOM = np.random.default_rng(1)


def apply(sortlab, options, *inputs, status=0, **files):
    arguments = []
    for number, (option, array) in enumerate([*(("input", array) for array in inputs), *files.items()]):
        path = sortlab.folder / f"file {number}.npy"
        np.save(path, array)
        arguments += [f"--{option.rstrip('2')}", path]
    out = sortlab.fresh_folder()
    done = sortlab(f"apply {options}", *arguments, "--out", out, status=status)
    if status:
        assert not out.exists()
        return done.stderr
    return {path.stem: np.load(path) for path in out.iterdir()}


@pytest.mark.parametrize(
    "dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", ">i4", ">f8"]
)
def test_rows_sort_as_numpy_sorts_them(either, dtype):
    keys = RANDOM.integers(-100, 100, (5, 70)).astype(dtype)
    out = apply(either, "--op sort --variant auto", keys)
    assert np.array_equal(out["values"], np.argsort(keys, kind="stable"))
    assert np.array_equal(out["keys"], np.sort(keys)) and out["keys"].dtype == keys.dtype.newbyteorder("=")


SORTS = """auto bitonic_packed bitonic_prefix block_radix rank_sort warp_merge warp_merge_skip
radix_one_pass radix_double_buffer merge_sort_skip merge_sort_exact"""


@pytest.mark.parametrize("variant", SORTS.split())
def test_the_float_order_is_the_same_on_every_path(either, variant):
    bits = np.array([0x7FC00000, 0, 0x80000000, 0xFFC00000, 0x3F800000, 0xFF800000, 0x7F800000, 0], "u4")
    for order, expected in [("asc", [5, 1, 2, 7, 4, 6, 0, 3]), ("desc", [0, 3, 6, 4, 1, 2, 7, 5])]:
        out = apply(either, f"--variant {variant} --order {order}", bits.view("f4"))
        assert out["values"].tolist() == expected
        assert out["keys"].view("u4").tolist() == bits[expected].tolist()


@pytest.mark.parametrize("variant", SORTS.split())
def test_padding_never_displaces_the_largest_key(either, variant):
    limits = np.iinfo("i4")
    for order, edge in [("asc", limits.max), ("desc", limits.min)]:
        out = apply(either, f"--variant {variant} --order {order}", np.array([edge, -3, edge], "i4"))
        assert out["values"].tolist() == [1, 0, 2]


def test_bit_ranges(either):
    keys = np.array([0x02000001, 0x010000FF, 0x01000000], "u4")
    assert apply(either, "--variant radix_one_pass --bits 8:32", keys)["values"].tolist() == [1, 2, 0]
    assert apply(either, "--variant radix_one_pass --bits 0:0", keys)["keys"].tolist() == keys.tolist()


def test_values_from_a_file_a_counter_or_a_constant(either):
    keys, values = np.array([3, 1, 2], "i2"), np.array([0.5, 1.5, 2.5])
    assert apply(either, "", keys, values=values)["values"].tolist() == [1.5, 2.5, 0.5]
    counter = "--variant radix_one_pass --value counter --start 10 --step"
    assert apply(either, f"{counter} 5", keys)["values"].tolist() == [15, 20, 10]
    assert apply(either, f"{counter} 0", keys)["values"].tolist() == [10, 10, 10]
    assert list(apply(either, "--value none", keys)) == ["keys"]


def test_fortran_order_and_later_versions(sortlab):
    keys = np.asfortranarray(RANDOM.random((3, 4)))
    for version in [(1, 0), (2, 0), (3, 0)]:
        with (sortlab.folder / "keys.npy").open("wb") as file:
            np.lib.format.write_array(file, keys, version)
        out = sortlab.fresh_folder()
        sortlab("apply --input keys.npy --out", out)
        assert np.array_equal(np.load(out / "keys.npy"), np.sort(keys))


def test_empty_arrays(either):
    empty = np.zeros(0, "f4")
    assert apply(either, "", empty)["keys"].shape == (0,)
    assert apply(either, "", np.zeros((3, 0), "f4"))["values"].shape == (3, 0)
    assert apply(either, "--op merge", empty, empty)["keys"].shape == (0,)
    assert apply(either, "--op partition", empty)["selected"].shape == (0,)


def test_a_merge_takes_ties_from_the_left(either):
    out = apply(either, "--op merge --order desc", np.array([9, 4, 4], "u1"), np.array([9, 5, 4], "u1"))
    assert (out["keys"].tolist(), out["values"].tolist()) == ([9, 9, 5, 4, 4, 4], [0, 3, 4, 1, 2, 5])


@pytest.mark.parametrize("sides", [(0, 5000), (5000, 0), (5000, 5000)])
def test_a_merge_of_an_empty_or_disjoint_side(either, sides):
    left, right = np.arange(sides[0]) + 9000, np.arange(sides[1])
    assert np.array_equal(apply(either, "--op merge", left, right)["keys"], np.concatenate([right, left]))


def test_a_merge_converts_its_inputs(either):
    out = apply(
        either,
        "--op merge",
        np.array([-1], "i4"),
        np.array([0, 4294967295], "u4"),
        values=np.array([7], "u4"),
        values2=np.array([2**40, 9], "u8"),
    )
    assert (out["keys"].dtype, out["keys"].tolist()) == (np.dtype("i8"), [-1, 0, 4294967295])
    assert out["values"].tolist() == [7, 2**40, 9]
    assert apply(either, "--op merge", np.array([0.5], "f4"), np.array([0.1]))["keys"].tolist() == [0.1, 0.5]


def test_a_merge_discards_either_output(either):
    sides = np.array([1, 3]), np.array([2])
    assert list(apply(either, "--op merge --discard values", *sides)) == ["keys"]
    assert {
        name: array.tolist() for name, array in apply(either, "--op merge --discard keys", *sides).items()
    } == {"values": [0, 2, 1]}


@pytest.mark.parametrize("variant", ["auto", "partition_single", "partition_in_place", "partition_two_pass"])
def test_every_layout_gives_the_same_two_files(either, variant):
    keys = RANDOM.integers(-50, 50, 9001).astype("i2")
    for options, files, chosen in [
        ("--threshold 7", {}, keys < 7),
        ("", {"flags": keys % 3 * 256}, keys % 3 != 0),
    ]:
        out = apply(either, f"--op partition --variant {variant} {options}", keys, **files)
        assert np.array_equal(out["selected"], keys[chosen]) and np.array_equal(
            out["rejected"], keys[~chosen]
        )


def test_select_takes_a_share(either):
    keys = RANDOM.permutation(1000)
    assert np.array_equal(apply(either, "--op partition --select 30", keys)["selected"], keys[keys < 300])


@pytest.mark.parametrize(
    ("options", "inputs", "files", "message"),
    [
        ("--op merge", [[1, 2], [1, 5, 4]], {}, "is not ascending at position 2: 4 follows 5"),
        ("--op merge", [[1, 2]], {}, "--input twice"),
        ("--op merge", [[1], [1.5]], {}, "no key type holds both"),
        ("--op partition", [[1, 2, 3]], {"flags": [True]}, "holds 1 flags, but the input has 3 keys"),
        ("--op partition --threshold 1.5", [[1]], {}, "expected a number of type i64"),
        ("--op partition", [[[1, 3], [2, 4]]], {}, "only a sort or top-k takes rows"),
        ("", [["a"]], {}, "dtype '<U1'"),
        ("", [[1j]], {}, "dtype '<c16'"),
        ("--key f32", [[1]], {}, "--key disagrees"),
        ("--value u32", [[1]], {}, "needs a --values file"),
        ("", [[1, 2]], {"values": [1]}, "does not have the shape"),
        ("--variant bitonic", [range(33)], {}, "rows of up to 32"),
        ("--bits 0:8", [[1.5]], {}, "--bits needs integer keys"),
    ],
)
def test_bad_input_is_refused_with_its_cause(sortlab, options, inputs, files, message):
    assert message in apply(sortlab, options, *inputs, status=2, **files)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-1], "holds 23 bytes of data"),
        (lambda data: data[:40], "cut short"),
        (lambda data: b"1,2,3\n", "not a .npy file"),
        (
            lambda data: data.replace(b"(3,), }" + b" " * 12, b"(1099511627776,), }"),
            "promises 1 x 1099511627776",
        ),
        (lambda data: data.replace(b"(3,), } ", b"(-3,), }"), "bad shape"),
    ],
)
def test_damaged_files(sortlab, damage, message):
    path = sortlab.folder / "keys.npy"
    np.save(path, np.arange(3))
    path.write_bytes(damage(path.read_bytes()))
    assert message in sortlab("apply --input keys.npy --out out", status=2).stderr


@pytest.mark.parametrize(
    ("variant", "dtype", "seam"), [("radix_msd@wide", "f4", 2048), ("by_sample@huge", "f8", 16384)]
)
@pytest.mark.parametrize("longest_run", [2, 70, 3000, 40000])
@pytest.mark.parametrize("is_spoilt", [False, True])
def test_a_reversed_input_keeps_the_order_of_its_ties(fast, variant, dtype, seam, longest_run, is_spoilt):
    random = np.random.default_rng(longest_run)
    lengths = random.integers(1, longest_run + 1, 2 + 40000 // longest_run)
    keys = np.repeat(np.arange(len(lengths), 0, -1) - len(lengths) // 2, lengths).astype(dtype)
    keys[(keys == 0) & (random.random(len(keys)) < 0.5)] = -0.0
    keys[seam] += 1e6 * is_spoilt  # where the stretches of two warps, or of two blocks, meet
    np.save(fast.folder / "keys.npy", keys)
    (row,) = fast.rows(f"--variant {variant} --input keys.npy --value index")
    assert (row["status"], row["route"] == "ordered") == ("ok", not is_spoilt)
