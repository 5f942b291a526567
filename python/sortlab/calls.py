"""Each operation on arrays that have been checked: allocating its outputs, and posing its problem.

Sort and top-k work on the last dimension. The PyTorch operators are these same functions.
"""

from __future__ import annotations

from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

from .arrays import Arrays
from .library import plan_for, run
from .names import KEYS, VALUES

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
REMEMBERED_PLANS = 1024  # making one takes as long as a small sort
Shape = tuple[int, ...]


class How(NamedTuple):
    """The options of a sort or a top-k."""

    descending: bool
    stable: bool = False
    variant: str = "auto"
    k: int | None = None  # None for a sort
    begin_bit: int = 0
    end_bit: int | None = None
    makes_indices: bool = True
    unordered: bool = False


def key_of(arrays: Arrays, dtype: Any, what: str = "keys") -> int:
    name = arrays.type_name(dtype)
    if name not in KEY_OF_TYPE:
        raise TypeError(f"sortlab has no {what} of type {name}; it takes {', '.join(KEY_OF_TYPE)}")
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


def check_values(arrays: Arrays, keys: Any, values: Any) -> None:
    require_one_device(arrays, keys, values)
    key_of(arrays, values.dtype, "values")
    if tuple(values.shape) != tuple(keys.shape):
        raise ValueError(f"values has the shape {tuple(values.shape)}, but keys has {tuple(keys.shape)}")


def bit_range(arrays: Arrays, dtype: Any, begin_bit: int, end_bit: int | None) -> dict[str, int]:
    if begin_bit == 0 and end_bit is None:
        return {}
    key = KEYS[key_of(arrays, dtype)]
    if "f" in key:
        raise TypeError(f"a bit range needs integer keys, and not {arrays.type_name(dtype)}")
    bits = int(key[1:])
    end_bit = bits if end_bit is None else end_bit
    if not 0 <= begin_bit <= end_bit <= bits:
        raise ValueError(f"the bit range is {begin_bit} to {end_bit}, but must rise and lie from 0 to {bits}")
    return {"begin_bit": begin_bit, "end_bit": end_bit}


@lru_cache(maxsize=REMEMBERED_PLANS)
def plan_ordering(
    arrays: Arrays,
    device: int,
    dtype: Any,
    shape: Shape,
    how: How,
    value: str,
    offsets: tuple[int, str] | None,
) -> tuple[Any, Shape]:
    """The plan, and the shape of its outputs. `offsets` is their number and type."""
    check_rows(shape)
    k = how.k
    if k is not None and not 0 <= k < 2**63:
        raise ValueError(f"k must be from 0 to 2^63 - 1, but is {k}")
    plan = plan_for(
        device,
        "sort" if k is None else "top_k",
        how.variant,
        key=key_of(arrays, dtype),
        value=VALUES.index(value),
        rows=prod(shape[:-1]),
        n=shape[-1],
        descending=how.descending,
        k=k or 0,
        unordered=how.unordered,
        **bit_range(arrays, dtype, how.begin_bit, how.end_bit),
        **({"segments": offsets[0] - 1, "wide_offsets": offsets[1] == "int64"} if offsets else {}),
    )
    if how.stable and not plan.is_stable:
        raise ValueError(f"{how.variant} is not stable")
    if k is None:
        return plan, shape
    return plan, (offsets[0] - 1, k) if offsets else (*shape[:-1], min(k, shape[-1]))


def copy_of(arrays: Arrays, x: Any, type_name: str | None = None) -> Any:
    copy = arrays.empty(x, x.shape, type_name)
    copy[...] = x
    return copy


def order(arrays: Arrays, x: Any, values: Any, offsets: Any, how: How) -> tuple[Any, Any]:
    """A sort or a top-k. Returns the keys; and the values if there are any, or else the indices or None."""
    value, described = "index64" if how.makes_indices else "none", None
    if offsets is not None:
        check_offsets(arrays, x, offsets)
        described = len(offsets), arrays.type_name(offsets.dtype)
    if values is not None:
        check_values(arrays, x, values)
        if values.itemsize < 4:
            return order_with_narrow_values(arrays, x, values, offsets, how)
        value = f"u{8 * values.itemsize}"
    device = arrays.device_number(x)
    with arrays.current(device):
        plan, shape = plan_ordering(arrays, device, x.dtype, x.shape, how, value, described)
        named = {"keys_in": arrays.readable(x, device), "keys_out": arrays.empty(x, shape)}
        if values is not None:
            named.update(values_in=arrays.readable(values, device), values_out=arrays.empty(values, shape))
        elif how.makes_indices:
            named["values_out"] = arrays.empty(x, shape, "int64")
        if plan.overwrites_input:
            named.update({name: copy_of(arrays, named[name]) for name in named if name.endswith("_in")})
        if offsets is not None:
            named["offsets"] = arrays.readable(offsets, device)
            if how.k is None:  # the sort does not write the items outside every segment
                named["keys_out"][...] = x
                if value != "none":
                    named["values_out"][...] = -1 if values is None else values
        run(arrays, device, plan, named)
    return named["keys_out"], named.get("values_out")


def order_with_narrow_values(arrays: Arrays, x: Any, values: Any, offsets: Any, how: How) -> tuple[Any, Any]:
    """The kernels move values of at least four bytes."""
    bits = f"int{8 * values.itemsize}"
    narrow = arrays.viewed_as(arrays.readable(values, arrays.device_number(values)), bits)
    keys, wide = order(arrays, x, copy_of(arrays, narrow, "int32"), offsets, how)
    moved = arrays.empty(values, values.shape)
    arrays.viewed_as(moved, bits)[...] = wide
    return keys, moved


def merge(arrays: Arrays, left: Any, right: Any, descending: bool) -> tuple[Any, Any]:
    check_sides(arrays, left, right)
    n, device, key = len(left) + len(right), arrays.device_number(left), key_of(arrays, left.dtype)
    with arrays.current(device):
        value = VALUES.index("index64")
        plan = plan_for(
            device,
            "merge",
            "auto",
            key=key,
            value=value,
            rows=1,
            n=n,
            descending=descending,
            left_n=len(left),
        )
        keys, indices = arrays.empty(left, (n,)), arrays.empty(left, (n,), "int64")
        inputs = {"keys_in": arrays.readable(left, device), "right_keys": arrays.readable(right, device)}
        run(arrays, device, plan, dict(inputs, keys_out=keys, values_out=indices), descending)
    return keys, indices


def partition(arrays: Arrays, x: Any, mask: Any) -> tuple[Any, Any]:
    """The results are the fronts of two arrays that each have room for all of x."""
    check_mask(arrays, x, mask)
    device, key = arrays.device_number(x), key_of(arrays, x.dtype)
    with arrays.current(device):
        plan = plan_for(device, "partition", "auto", key=key, value=0, rows=1, n=len(x), by_flags=True)
        selected, rejected = arrays.empty(x, x.shape), arrays.empty(x, x.shape)
        count = arrays.empty(x, (1,), "int64")
        inputs = {"keys_in": arrays.readable(x, device), "flags": arrays.readable(mask, device)}
        run(
            arrays,
            device,
            plan,
            dict(inputs, keys_out=selected, rejected_keys=rejected, selected_count=count),
        )
    length = int(count[0])
    return selected[:length], rejected[: len(x) - length]
