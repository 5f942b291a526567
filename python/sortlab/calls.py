"""Each operation on arrays that have been checked: allocating its outputs, and posing its problem.

Sort and top-k work on the last dimension. The PyTorch operators are these same functions.
"""

from __future__ import annotations

from functools import lru_cache
from math import prod
from typing import Any

from .arrays import Arrays
from .library import run
from .structs import BY_FLAGS, KEYS, OPS, PROBLEM_BYTES, SEGMENTED, VALUES, RawProblem

KEY_OF_TYPE = {
    **{
        f"{kind}{bits}": KEYS.index(f"{kind[0]}{bits}")
        for kind in ("int", "uint")
        for bits in (8, 16, 32, 64)
    },
    **{f"float{bits}": KEYS.index(f"f{bits}") for bits in (16, 32, 64)},
    "bfloat16": KEYS.index("bf16"),
    "bool": KEYS.index("u8"),
}
INDICES = VALUES.index("index64")
REMEMBERED_PROBLEMS = 1024  # posing one takes as long as a small sort
Shape = tuple[int, ...]


def key_of(arrays: Arrays, dtype: Any) -> int:
    name = arrays.type_name(dtype)
    if name not in KEY_OF_TYPE:
        raise TypeError(f"sortlab has no keys of type {name}; it takes {', '.join(KEY_OF_TYPE)}")
    return KEY_OF_TYPE[name]


def require_vector(name: str, x: Any) -> None:
    if len(x.shape) != 1:
        raise ValueError(f"{name} must have one dimension, but has the shape {tuple(x.shape)}")


def require_one_device(arrays: Arrays, first: Any, second: Any) -> None:
    if (own := arrays.device_name(first)) != (other := arrays.device_name(second)):
        raise ValueError(f"the arrays must be on one device, but are on {own} and {other}")


def check_offsets(arrays: Arrays, x: Any, offsets: Any) -> None:
    """The kernels check their values."""
    require_one_device(arrays, x, offsets)
    require_vector("an array with offsets", x)
    require_vector("offsets", offsets)
    if arrays.type_name(offsets.dtype) not in ("int32", "int64"):
        raise TypeError(f"offsets must be int32 or int64, and not {arrays.type_name(offsets.dtype)}")
    if offsets.shape[0] == 0:
        raise ValueError("offsets must have one more entry than there are segments, but is empty")


def check_sides(arrays: Arrays, left: Any, right: Any) -> None:
    require_one_device(arrays, left, right)
    require_vector("left", left)
    require_vector("right", right)
    if left.dtype != right.dtype:
        raise TypeError(
            f"left is {arrays.type_name(left.dtype)} but right is {arrays.type_name(right.dtype)}"
        )


def check_mask(arrays: Arrays, x: Any, mask: Any) -> None:
    require_one_device(arrays, x, mask)
    require_vector("x", x)
    if arrays.type_name(mask.dtype) != "bool":
        raise TypeError(f"mask must be bool, and not {arrays.type_name(mask.dtype)}")
    if tuple(mask.shape) != tuple(x.shape):
        raise ValueError(f"mask has the shape {tuple(mask.shape)}, but x has {tuple(x.shape)}")


def check_rows(shape: Shape) -> None:
    if len(shape) == 0:
        raise ValueError("x must have a dimension to sort along, but is a scalar")


def readable(arrays: Arrays, x: Any) -> Any:
    """An input as the kernels need it."""
    arrays.record_use(x)
    return arrays.contiguous(x)


def output_shape(shape: Shape, k: int | None, segments: int | None) -> Shape:
    if k is None:
        return tuple(shape)
    return (*shape[:-1], min(k, shape[-1])) if segments is None else (segments, k)


@lru_cache(maxsize=REMEMBERED_PROBLEMS)
def pose_ordering(
    arrays: Arrays, dtype: Any, shape: Shape, k: int | None, descending: bool, offsets: tuple[int, str] | None
) -> tuple[RawProblem, Shape]:
    """The problem, and the shape of its outputs. `offsets` is their number and type."""
    check_rows(shape)
    if k is not None and not 0 <= k < 2**63:
        raise ValueError(f"k must be from 0 to 2^63 - 1, but is {k}")
    op = OPS.index("sort" if k is None else "top_k")
    problem = RawProblem(PROBLEM_BYTES, op, key_of(arrays, dtype), INDICES, prod(shape[:-1]), shape[-1])
    problem.descending, problem.k = descending, k or 0
    if offsets:
        problem.features, problem.segments = SEGMENTED, offsets[0] - 1
        problem.wide_offsets = offsets[1] == "int64"
    return problem, output_shape(shape, k, problem.segments if offsets else None)


def sort_or_top_k(arrays: Arrays, x: Any, k: int | None, descending: bool, offsets: Any) -> tuple[Any, Any]:
    """A sort if k is None."""
    if offsets is not None:
        check_offsets(arrays, x, offsets)
    described = None if offsets is None else (len(offsets), arrays.type_name(offsets.dtype))
    problem, shape = pose_ordering(arrays, x.dtype, x.shape, k, descending, described)
    keys, indices = arrays.empty(x, shape), arrays.empty(x, shape, "int64")
    named = {"keys_in": readable(arrays, x), "keys_out": keys, "values_out": indices}
    if offsets is not None:
        named["offsets"] = readable(arrays, offsets)
        if k is None:  # the sort does not write the items outside every segment
            keys[...], indices[...] = x, -1
    run(arrays, problem, named)
    return keys, indices


def merge(arrays: Arrays, left: Any, right: Any, descending: bool) -> tuple[Any, Any]:
    check_sides(arrays, left, right)
    n = len(left) + len(right)
    problem = RawProblem(PROBLEM_BYTES, OPS.index("merge"), key_of(arrays, left.dtype), INDICES, 1, n)
    problem.descending, problem.left_n = descending, len(left)
    keys, indices = arrays.empty(left, (n,)), arrays.empty(left, (n,), "int64")
    inputs = {"keys_in": readable(arrays, left), "right_keys": readable(arrays, right)}
    run(arrays, problem, dict(inputs, keys_out=keys, values_out=indices))
    return keys, indices


def partition(arrays: Arrays, x: Any, mask: Any) -> tuple[Any, Any]:
    """The results are the fronts of two arrays that each have room for all of x."""
    check_mask(arrays, x, mask)
    problem = RawProblem(PROBLEM_BYTES, OPS.index("partition"), key_of(arrays, x.dtype), 0, 1, len(x))
    problem.select_by = BY_FLAGS
    selected, rejected, count = (
        arrays.empty(x, x.shape),
        arrays.empty(x, x.shape),
        arrays.empty(x, (1,), "int64"),
    )
    inputs = {"keys_in": readable(arrays, x), "flags": readable(arrays, mask)}
    run(arrays, problem, dict(inputs, keys_out=selected, rejected_keys=rejected, selected_count=count))
    length = int(count[0])
    return selected[:length], rejected[: len(x) - length]
