"""The Python package, against NumPy's stable sort. PyTorch and CuPy are tested where they are installed."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from conftest import ROOT, shell

TYPES = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64".split()


class Foreign:
    """An array of some other library, which speaks only DLPack and has a namespace."""

    def __init__(self, array):
        self.array = np.from_dlpack(array)
        self.__dlpack__, self.__dlpack_device__ = self.array.__dlpack__, self.array.__dlpack_device__

    def __array_namespace__(self):
        return type("Namespace", (), {"from_dlpack": Foreign})


class Library:
    """Calls sortlab on one library's arrays, with NumPy's going in and coming out."""

    def __init__(self, package, backend, make, read):
        self.package, self.backend, self.make, self.read = package, backend, make, read

    def __call__(self, name, *arguments, **options):
        def converted(x):
            return self.make(x) if isinstance(x, np.ndarray) else x

        arguments, options = [*map(converted, arguments)], {key: converted(x) for key, x in options.items()}
        results = getattr(self.package, name)(*arguments, **options, backend=self.backend)
        results = results if isinstance(results, tuple) else (results,)
        assert all(type(result) is type(arguments[0]) for result in results)
        return [*map(self.read, results)]


@pytest.fixture(params=["numpy", "foreign", "torch", "torch-gpu", "cupy-gpu"])
def call(request, package):
    name, _, on_gpu = request.param.partition("-")
    if on_gpu:
        request.getfixturevalue("gpu")
    module = pytest.importorskip("numpy" if name == "foreign" else name)
    make, read = {
        "numpy": (np.asarray, np.asarray),
        "foreign": (Foreign, lambda x: x.array),
        "torch": (
            lambda x: module.as_tensor(x, device="cuda" if on_gpu else "cpu"),
            lambda x: x.cpu().numpy(),
        ),
        "cupy": (lambda x: module.asarray(x), lambda x: x.get()),
    }[name]
    return Library(package, None if on_gpu else "emu", make, read)


def keys_of(type_name, shape):
    random = np.random.default_rng(1)
    keys = random.integers(-40, 40, shape).astype(type_name)
    if keys.dtype.kind == "f":
        special = random.choice([np.nan, -np.nan, np.inf, -np.inf, -0.0, 0.0], shape).astype(type_name)
        keys = np.where(random.random(shape) < 0.2, special, keys)
    return keys


def stable_order(x, dim=-1, descending=False):
    if not descending:
        return np.argsort(x, dim, kind="stable")
    return x.shape[dim] - 1 - np.flip(np.argsort(np.flip(x, dim), dim, kind="stable"), dim)


def assert_takes(results, x, order, dim=-1):
    keys, indices = results
    assert indices.dtype == np.int64 and keys.dtype == x.dtype and np.array_equal(indices, order)
    assert keys.shape == order.shape and keys.tobytes() == np.take_along_axis(x, order, dim).tobytes()


@pytest.mark.parametrize("type_name", TYPES)
def test_every_type_sorts_stably_both_ways(call, type_name):
    x = keys_of(type_name, (3, 70))
    for descending in (False, True):
        order = stable_order(x, -1, descending)
        assert_takes(call("sort", x, descending=descending), x, order)
        assert_takes(call("top_k", x, 5, descending=descending), x, order[:, :5])


@pytest.mark.parametrize("shape", [(5000,), (4, 6, 10), (0,), (3, 0), (0, 4), (1, 2)])
def test_any_dimension_of_strided_and_empty_arrays(call, shape):
    x = keys_of("float32", shape)[..., ::2]
    for dim in range(-1, x.ndim):
        assert_takes(call("sort", x, dim), x, stable_order(x, dim), dim)
        for k in (0, 2, 9999):
            order = stable_order(x, dim, True).take(range(min(k, x.shape[dim])), dim)
            assert_takes(call("top_k", x, k, dim), x, order, dim)


def test_argsort_and_sort_keys_are_the_halves_of_sort(call):
    x = keys_of("float32", (6, 50))
    for dim in (0, 1):
        assert_takes(
            call("sort_keys", x, dim, True) + call("argsort", x, dim, True),
            x,
            stable_order(x, dim, True),
            dim,
        )


@pytest.mark.parametrize("type_name", ["bool", "uint8", "float16", "int32", "float32", "float64"])
def test_pairs_keep_the_bits_of_their_values(call, type_name):
    keys, values = keys_of("int64", (40, 3)), keys_of(type_name, (3, 40)).T
    for options, seen in [({}, keys), ({"begin_bit": 1, "end_bit": 4}, keys >> 1 & 7)]:
        order = stable_order(seen, 0)
        results = call("sort_pairs", keys, values, 0, **options) + call("sort_keys", keys, 0, **options)
        for result, x in zip(results, (keys, values, keys)):
            assert_takes((result, order), x, order, 0)
    moved = call("sort_pairs", np.array([9, 3, 1, 0]), values[:4, 0], offsets=np.array([1, 3]))[1]
    assert moved.tobytes() == values[[0, 2, 1, 3], 0].tobytes()


@pytest.mark.parametrize("variant", ["block_radix@32x4", "radix_double_buffer", "merge_sort_skip"])
def test_a_named_variant_sorts_and_leaves_its_input(call, variant):
    x = keys_of("int32", 100)
    before = x.copy()
    for results in (call("sort", x, variant=variant), call("sort_pairs", x, np.arange(100), variant=variant)):
        assert_takes(results, before, stable_order(before))
    assert np.array_equal(x, before)


def test_an_unsorted_top_k_reaches_the_kernel_that_skips_the_sort(package):
    x = np.array([3, 1, 9, 0, 9, 9])
    best = package.top_k(x, 2, largest=False, sorted=False, variant="sample_filter", backend="emu")
    assert (best.values.tolist(), best.indices.tolist()) == ([1, 0], [1, 3])


def test_results_have_names_and_can_go_into_given_arrays(package):
    x, indices = np.array([3, 9, 1]), np.zeros(3, "int64")
    least = package.top_k(x, 2, largest=False, backend="emu")
    assert (least.values.tolist(), least.indices.tolist()) == ([1, 3], [2, 0])
    assert package.sort_pairs(x, -x, backend="emu").values.tolist() == [-1, -3, -9]
    result = package.sort(x, stable=True, out=(x, indices), backend="emu")
    assert result.values is x and (x.tolist(), indices.tolist()) == ([1, 3, 9], [2, 0, 1])


def test_a_scalar_is_sorted_already(call):
    assert [x.tolist() for x in call("sort", np.array(7))] == [7, 0]


@pytest.mark.parametrize("offset_type", ["int32", "int64"])
def test_segments(call, offset_type):
    x, offsets = np.array([9, 3, 1, 2, 8, 8, 7]), np.array([1, 4, 4, 6], offset_type)
    keys, indices = call("sort", x, offsets=offsets)
    assert keys.tolist() == [9, 1, 2, 3, 8, 8, 7] and indices.tolist() == [-1, 1, 2, 0, 0, 1, -1]
    keys, indices = call("top_k", x, 3, offsets=offsets)
    assert keys.tolist() == [[3, 2, 1], [0, 0, 0], [8, 8, 0]]
    assert indices.tolist() == [[0, 2, 1], [-1, -1, -1], [0, 1, -1]]
    assert call("top_k", x[:0], 1, offsets=offsets * 0)[1].tolist() == [[-1]] * 3


@pytest.mark.parametrize("sizes", [(300, 4000), (0, 5), (5, 0), (0, 0)])
def test_merge_and_partition(call, sizes):
    for descending in (False, True):
        sides = [x[stable_order(x, 0, descending)] for x in (keys_of("float64", n) for n in sizes)]
        both = np.concatenate(sides)
        assert_takes(call("merge", *sides, descending), both, stable_order(both, 0, descending))
    selected, rejected = call("partition", both, both > 3)
    assert (selected.tobytes(), rejected.tobytes()) == (both[both > 3].tobytes(), both[~(both > 3)].tobytes())


def test_reversed_and_misaligned_arrays_and_several_threads(package):
    misaligned = np.frombuffer(b"x" + keys_of("int64", 99).tobytes(), "int64", offset=1)
    inputs = [misaligned, *(keys_of("int32", n)[::-1] for n in range(500, 9000, 1500))]
    with ThreadPoolExecutor(4) as pool:
        for x, results in zip(inputs, pool.map(lambda x: package.sort(x, backend="emu"), inputs)):
            assert_takes(results, x, stable_order(x))


X = np.arange(4)


@pytest.mark.parametrize(
    ("name", "arguments", "options", "error", "words"),
    [
        ("sort", [X], {"backend": None}, ValueError, "is on cpu; move it to a GPU, or pass backend='emu'"),
        ("sort", [X], {"backend": "ptx"}, ValueError, "unknown backend 'ptx'"),
        ("sort", [[2, 1]], {}, TypeError, "speak DLPack, and not a list"),
        ("sort", [X * 1j], {}, TypeError, "no keys of type complex128"),
        ("sort", [X.astype(">i4")], {}, TypeError, "no keys of type >i4"),
        ("sort", [X, 1], {}, IndexError, "dim is 1, but the array has 1 dimensions"),
        (
            "sort",
            [X],
            {"offsets": np.array([0, 3, 2])},
            ValueError,
            r"offsets\[2\] is 2, but must be from 3 to 4",
        ),
        ("sort", [X], {"offsets": np.array([0, 5])}, ValueError, r"offsets\[1\] is 5"),
        ("sort", [X], {"offsets": X * 1.0}, TypeError, "int32 or int64"),
        ("sort", [X.reshape(2, 2)], {"offsets": X}, ValueError, "must have one dimension"),
        ("top_k", [X, -1], {}, ValueError, "k must be"),
        (
            "sort",
            [X],
            {"offsets": np.array([-5, 4])},
            ValueError,
            r"offsets\[0\] is -5, but must be from 0 to 4",
        ),
        (
            "sort",
            [X[:0]],
            {"offsets": np.array([0, 1])},
            ValueError,
            r"offsets\[1\] is 1, but must be from 0 to 0",
        ),
        ("top_k", [X, 0], {"offsets": np.array([0, 2, 9])}, ValueError, r"offsets\[2\] is 9"),
        ("top_k", [X, 2], {"offsets": np.array([0, 2, 1], "int32")}, ValueError, r"offsets\[2\] is 1"),
        ("top_k", [np.ma.array([3, 1e20], mask=[0, 1]), 1], {}, TypeError, "MaskedArray is masked"),
        ("sort", [X.reshape(2, 2), True], {}, TypeError, "dim must be an integer, and not a bool"),
        ("sort", [X, 0, "no"], {}, TypeError, "descending must be a bool, and not a str"),
        ("top_k", [X, 1.0], {}, TypeError, "k must be an integer, and not a float"),
        ("top_k", [X, None], {}, TypeError, "k must be an integer, and not a NoneType"),
        ("top_k", [X, 1], {"largest": True, "descending": True}, TypeError, "pass only one"),
        ("top_k", [X, 1], {"largest": 0}, TypeError, "largest must be a bool"),
        ("sort", [X], {"variant": "quick"}, ValueError, "no sort is called 'quick'"),
        ("sort", [X], {"variant": "block_radix@1"}, ValueError, "names no config"),
        ("sort", [X], {"variant": "counting_sort"}, ValueError, "cannot do this sort; it serves"),
        ("sort", [X], {"variant": "bitonic", "stable": True}, ValueError, "bitonic is not stable"),
        ("sort", [X], {"out": X}, TypeError, "out must be a pair"),
        ("sort_keys", [X], {"out": X[1:]}, ValueError, r"out has the shape \(3,\)"),
        ("argsort", [X], {"out": X * 1.0}, TypeError, "out is float64, but the result is int64"),
        ("sort_keys", [X * 1.0], {"end_bit": 8}, TypeError, "a bit range needs integer keys"),
        ("sort_pairs", [X, X], {"end_bit": 65}, ValueError, "0 to 65, but must rise and lie from 0 to 64"),
        ("sort_pairs", [X, X[1:]], {}, ValueError, r"values has the shape \(3,\)"),
        ("sort_pairs", [X, X.astype(object)], {}, TypeError, "no values of type object"),
        ("sort_pairs", [X, None], {}, TypeError, "and not a NoneType"),
        ("merge", [X, None], {}, TypeError, "and not a NoneType"),
        (
            "merge",
            [np.array([5, 9, 11, 4, 1]), X],
            {},
            ValueError,
            "left must be in ascending .* position 3, 4 follows 11",
        ),
        ("merge", [X[::-1], X, True], {}, ValueError, "right must be in descending order, but at position 1"),
        ("merge", [X * 1.0, np.array([1, np.nan, 2])], {}, ValueError, "position 2, 2.0 follows nan"),
        ("merge", [X, X * 1.0], {}, TypeError, "left is int64 but right is float64"),
        ("partition", [X, X], {}, TypeError, "mask must be bool"),
        ("partition", [X, X[1:] > 0], {}, ValueError, r"mask has the shape \(3,\)"),
    ],
)
def test_bad_arguments_name_their_cause(package, name, arguments, options, error, words):
    with pytest.raises(error, match=words):
        getattr(package, name)(*arguments, **{"backend": "emu", **options})


def test_the_names_are_those_of_the_header(package, tmp_path):
    values = [f"value_{value}" for value in package.VALUES]
    claims = [
        f"SORTLAB_{name.upper()} == {number}"
        for names in (package.OPS, ["same_key", *package.KEYS[1:]], values, package.FLOAT_ORDERS)
        for number, name in enumerate(names)
    ]
    lines = ['#include "core/contract.h"', *(f'_Static_assert({claim}, "{claim}");' for claim in claims)]
    (tmp_path / "claims.c").write_text("\n".join(lines))
    shell("cc", "-fsyntax-only", f"-I{ROOT}/algos", "claims.c", cwd=tmp_path)


def test_the_installed_package_finds_its_libraries_and_needs_no_torch(prefix, tmp_path):
    script = """
import sys, numpy, sortlab
print(sortlab.sort(numpy.array([3, 1, 2]), backend="emu")[1], "torch" in sys.modules)
"""
    path = str(prefix / "share/sortlab/python")
    assert shell(sys.executable, "-B", "-c", script, cwd=tmp_path, PYTHONPATH=path) == "[1 2 0] False\n"


@pytest.mark.parametrize("stray", [-1.0, 0.0, 0.5])
def test_a_merge_reports_a_stray_float_wherever_it_lies_in_a_full_tile(package, stray):
    for place in range(1, 25):
        left = np.ones(6000, "f4")
        left[place] = stray
        with pytest.raises(ValueError, match=f"at position {place},"):
            package.merge(left, np.full(1, 2, "f4"), backend="emu")
