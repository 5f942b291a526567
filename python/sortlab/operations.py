"""The functions that users call. docs/python.md lists where they differ from PyTorch's and NumPy's."""

from __future__ import annotations

import operator
import sys
from typing import Any, NamedTuple, TypeVar

from .calls import How
from .dispatch import Backend, along, apply, store

ArrayT = TypeVar("ArrayT")


class Ordered(NamedTuple):
    """Keys in order, and the int64 indices that they came from."""

    values: Any
    indices: Any


class Pairs(NamedTuple):
    keys: Any
    values: Any


def integer(name: str, given: Any) -> Any:
    """A size that PyTorch is tracing stays symbolic."""
    if type(given) is int:
        return given
    torch = sys.modules.get("torch")
    if torch and isinstance(given, torch.SymInt):
        return given
    if torch and torch.jit.is_tracing() and isinstance(given, torch.Tensor):
        raise TypeError(f"jit.trace would record {name} as a constant; pass an int, or use torch.export")
    if is_bool(given) or not hasattr(given, "__index__"):
        raise TypeError(f"{name} must be an integer, and not a {type(given).__name__}")
    return operator.index(given)


def is_bool(given: Any) -> bool:
    return type(given).__name__ in ("bool", "bool_")  # Python's, or NumPy's


def boolean(name: str, given: Any) -> bool:
    if given is not True and given is not False and not is_bool(given):
        raise TypeError(f"{name} must be a bool, and not a {type(given).__name__}")
    return bool(given)


def checked(descending: Any, stable: Any, variant: Any) -> tuple[bool, bool, str]:
    if not isinstance(variant, str):
        raise TypeError(f"variant must be a name, and not a {type(variant).__name__}")
    return boolean("descending", descending), boolean("stable", stable), variant


def by_bits(descending: Any, stable: Any, variant: Any, begin_bit: Any, end_bit: Any) -> How:
    begin, end = integer("begin_bit", begin_bit), None if end_bit is None else integer("end_bit", end_bit)
    return How(*checked(descending, stable, variant), None, begin, end, False)


def sort(
    x: ArrayT,
    dim: int = -1,
    descending: bool = False,
    stable: bool = False,
    *,
    out: tuple[ArrayT, ArrayT] | None = None,
    offsets: ArrayT | None = None,
    variant: str = "auto",
    backend: Backend = None,
) -> Ordered:
    """Sorts x along `dim`, as torch.sort does. It is stable, unless `variant` names a sort that is not.

    NaNs count as the greatest keys, and -0 ties with +0. With `offsets`, x is a vector, and each segment
    from offsets[i] up to offsets[i + 1] is sorted by itself. Indices then count from the segment's start,
    and an item outside every segment stays in place with the index -1. Offsets must not fall, or pass the
    end of x. On a GPU, bad ones fail a device-side assertion.

    The work is enqueued on the current stream of x's GPU. `backend="emu"` takes host arrays instead.
    """
    results = along(
        x, None, offsets, integer("dim", dim), How(*checked(descending, stable, variant)), backend
    )
    return Ordered(*(results if out is None else store(results, out)))


def argsort(
    x: ArrayT,
    dim: int = -1,
    descending: bool = False,
    stable: bool = False,
    *,
    out: ArrayT | None = None,
    offsets: ArrayT | None = None,
    variant: str = "auto",
    backend: Backend = None,
) -> Any:
    """The indices that `sort` returns."""
    indices = sort(x, dim, descending, stable, offsets=offsets, variant=variant, backend=backend).indices
    return indices if out is None else store((indices,), (out,))[0]


def sort_keys(
    x: ArrayT,
    dim: int = -1,
    descending: bool = False,
    stable: bool = False,
    *,
    begin_bit: int = 0,
    end_bit: int | None = None,
    out: ArrayT | None = None,
    offsets: ArrayT | None = None,
    variant: str = "auto",
    backend: Backend = None,
) -> Any:
    """Like `sort`, but returns only the values, which is faster. For the bits, see `sort_pairs`."""
    how = by_bits(descending, stable, variant, begin_bit, end_bit)
    keys = along(x, None, offsets, integer("dim", dim), how, backend)[0]
    return keys if out is None else store((keys,), (out,))[0]


def sort_pairs(
    keys: ArrayT,
    values: ArrayT,
    dim: int = -1,
    descending: bool = False,
    stable: bool = False,
    *,
    begin_bit: int = 0,
    end_bit: int | None = None,
    out: tuple[ArrayT, ArrayT] | None = None,
    offsets: ArrayT | None = None,
    variant: str = "auto",
    backend: Backend = None,
) -> Pairs:
    """Sorts keys as `sort` does, and moves values of the same shape with them.

    Integer keys can be ordered by the bits from `begin_bit` up to `end_bit` alone. As in CUB, the sign bit of
    a signed key counts as inverted.
    """
    require_array(values)
    how = by_bits(descending, stable, variant, begin_bit, end_bit)
    results = along(keys, values, offsets, integer("dim", dim), how, backend)
    return Pairs(*(results if out is None else store(results, out)))


def top_k(
    x: ArrayT,
    k: int,
    dim: int = -1,
    largest: bool | None = None,
    sorted: bool = True,
    *,
    descending: bool | None = None,
    out: tuple[ArrayT, ArrayT] | None = None,
    offsets: ArrayT | None = None,
    variant: str = "auto",
    backend: Backend = None,
) -> Ordered:
    """Returns the first k keys and indices that `sort` would: the greatest, unless `largest` is False.

    `descending` is another name for `largest`. `sorted=False` returns the same items in any order.
    A row that is shorter than k is returned whole. With `offsets` the results have a row of k for each
    segment, and a short segment fills the rest of its row with the key 0 and the index -1.
    """
    if largest is not None and descending is not None:
        raise TypeError("largest and descending mean the same, so pass only one")
    direction = boolean("largest", largest) if largest is not None else descending is None or descending
    how = How(*checked(direction, False, variant), integer("k", k), unordered=not boolean("sorted", sorted))
    results = along(x, None, offsets, integer("dim", dim), how, backend)
    return Ordered(*(results if out is None else store(results, out)))


def require_array(given: Any) -> None:
    if given is None:
        raise TypeError("sortlab takes arrays that speak DLPack, and not a NoneType")


def merge(
    left: ArrayT, right: ArrayT, descending: bool = False, *, backend: Backend = None
) -> tuple[ArrayT, ArrayT]:
    """Merges two sorted vectors of one type. On a tie the left goes first.

    Returns the keys, and their int64 indices in the concatenation of left and right.
    On a GPU, an input that is not sorted fails a device-side assertion.
    """
    require_array(right)
    descending = boolean("descending", descending)
    return apply(lambda calls, arrays, a, b: calls.merge(arrays, a, b, descending), backend, left, right)


def partition(x: ArrayT, mask: ArrayT, *, backend: Backend = None) -> tuple[ArrayT, ArrayT]:
    """Returns the items of a vector whose `mask` is true, and then the others, both in their input order.

    It waits for the GPU, to learn the lengths of the two.
    """
    require_array(mask)
    return apply(lambda calls, arrays, a, b: calls.partition(arrays, a, b), backend, x, mask)
