"""Each operation on arrays that have been checked: allocating its outputs, and posing its problem.

Sort and top-k work on the last dimension. The PyTorch operators are these same functions.
"""

from __future__ import annotations

from math import prod
from typing import Any

from .arrays import Arrays
from .library import run
from .structs import BY_FLAGS, KEYS, OPS, SEGMENTED, VALUES, RawProblem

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


def key_of(arrays: Arrays, x: Any) -> int:
    name = arrays.type_name(x)
    if name not in KEY_OF_TYPE:
        raise TypeError(f"sortlab has no keys of type {name}; it takes {', '.join(KEY_OF_TYPE)}")
    return KEY_OF_TYPE[name]


def require_vector(name: str, x: Any) -> None:
    if len(x.shape) != 1:
        raise ValueError(f"{name} must have one dimension, but has the shape {tuple(x.shape)}")


def check_offsets(arrays: Arrays, x: Any, offsets: Any) -> None:
    """Their values can be checked only on the host, since looking at a GPU's would mean waiting for it."""
    require_vector("an array with offsets", x)
    require_vector("offsets", offsets)
    if arrays.type_name(offsets) not in ("int32", "int64"):
        raise TypeError(f"offsets must be int32 or int64, and not {arrays.type_name(offsets)}")
    if len(offsets) == 0:
        raise ValueError("offsets must have one more entry than there are segments, but is empty")
    least = 0
    for place, offset in enumerate([] if arrays.is_on_gpu(offsets) else offsets.tolist()):
        if not least <= offset <= len(x):
            raise ValueError(f"offsets[{place}] is {offset}, but must be from {least} to {len(x)}")
        least = offset


def output_shape(x: Any, k: int | None, offsets: Any) -> tuple[int, ...]:
    if k is None:
        return tuple(x.shape)
    return (*x.shape[:-1], min(k, x.shape[-1])) if offsets is None else (offsets.shape[0] - 1, k)


def sort_or_top_k(arrays: Arrays, x: Any, k: int | None, descending: bool, offsets: Any) -> tuple[Any, Any]:
    """A sort if k is None."""
    op = OPS.index("sort" if k is None else "top_k")
    problem = RawProblem(0, op, key_of(arrays, x), INDICES, prod(x.shape[:-1]), x.shape[-1])
    problem.descending, problem.k = descending, k or 0
    inputs = {"keys_in": arrays.contiguous(x)}
    if offsets is not None:
        check_offsets(arrays, x, offsets)
        inputs["offsets"] = arrays.contiguous(offsets)
        problem.features, problem.segments = SEGMENTED, len(offsets) - 1
        problem.wide_offsets = arrays.type_name(offsets) == "int64"
    shape = output_shape(x, k, offsets)
    keys, indices = arrays.empty(x, shape), arrays.empty(x, shape, "int64")
    if offsets is not None and k is None:  # the sort does not write the items outside every segment
        keys[...], indices[...] = x, -1
    run(arrays, problem, **inputs, keys_out=keys, values_out=indices)
    return keys, indices


def merge(arrays: Arrays, left: Any, right: Any, descending: bool) -> tuple[Any, Any]:
    require_vector("left", left)
    require_vector("right", right)
    if left.dtype != right.dtype:
        raise TypeError(f"left is {arrays.type_name(left)} but right is {arrays.type_name(right)}")
    n = len(left) + len(right)
    problem = RawProblem(0, OPS.index("merge"), key_of(arrays, left), INDICES, 1, n)
    problem.descending, problem.left_n = descending, len(left)
    keys, indices = arrays.empty(left, (n,)), arrays.empty(left, (n,), "int64")
    inputs = {"keys_in": arrays.contiguous(left), "right_keys": arrays.contiguous(right)}
    run(arrays, problem, **inputs, keys_out=keys, values_out=indices)
    return keys, indices


def partition(arrays: Arrays, x: Any, mask: Any) -> tuple[Any, Any, Any]:
    """Both outputs have room for all of x. The third holds the number selected."""
    require_vector("x", x)
    if arrays.type_name(mask) != "bool":
        raise TypeError(f"mask must be bool, and not {arrays.type_name(mask)}")
    if tuple(mask.shape) != tuple(x.shape):
        raise ValueError(f"mask has the shape {tuple(mask.shape)}, but x has {tuple(x.shape)}")
    problem = RawProblem(0, OPS.index("partition"), key_of(arrays, x), 0, 1, len(x))
    problem.select_by = BY_FLAGS
    selected, rejected, count = (
        arrays.empty(x, x.shape),
        arrays.empty(x, x.shape),
        arrays.empty(x, (1,), "int64"),
    )
    inputs = {"keys_in": arrays.contiguous(x), "flags": arrays.contiguous(mask)}
    run(arrays, problem, **inputs, keys_out=selected, rejected_keys=rejected, selected_count=count)
    return selected, rejected, count
