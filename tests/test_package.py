"""The Python package, against NumPy's stable sort. PyTorch and CuPy are tested where they are installed."""

import ctypes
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


def test_the_structs_are_those_of_the_header(package, tmp_path):
    structs, claims = package.structs, []
    for name in ("problem", "buffers", "result", "variant"):
        struct = getattr(structs, f"Raw{name.title()}")
        claims.append(f"sizeof(sortlab_{name}) == {ctypes.sizeof(struct)}")
        for field, kind in struct._fields_:
            claims.append(f"offsetof(sortlab_{name}, {field}) == {getattr(struct, field).offset}")
            claims.append(f"sizeof(((sortlab_{name} *)0)->{field}) == {ctypes.sizeof(kind)}")
    values = [f"value_{value}" for value in structs.VALUES]
    for names in (
        structs.OPS,
        ["same_key", *structs.KEYS[1:]],
        values,
        structs.FLOAT_ORDERS,
        structs.STATUSES,
        structs.INPUT_ERRORS,
    ):
        claims += [f"SORTLAB_{name.upper()} == {number}" for number, name in enumerate(names)]
    constants = ("SEGMENTED", "BY_FLAGS", "SCRATCH_ALIGNMENT", "CUDA_ERROR_SHIFT", "ERROR_POSITION_BITS")
    claims += [f"SORTLAB_{name} == {getattr(structs, name)}" for name in constants]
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
