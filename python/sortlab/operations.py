"""The functions that users call: checking where their arrays are, and returning the same kind."""

from __future__ import annotations

import operator
import sys
from typing import Any, Literal, Optional, TypeVar

from . import calls
from .arrays import Arrays, arrays_of, arrays_to_borrow

ArrayT = TypeVar("ArrayT")
Backend = Optional[Literal["cuda", "emu"]]


def check_device(device: str, backend: Backend) -> None:
    if backend not in (None, "cuda", "emu"):
        raise ValueError(f"unknown backend {backend!r}; valid: 'cuda' 'emu'")
    if backend == "emu" and device != "cpu":
        raise ValueError(f"the emulator takes host arrays, but this one is on {device}")
    if backend != "emu" and not device.startswith("cuda"):
        raise ValueError(f"the array is on {device}; move it to a GPU, or pass backend='emu' to emulate one")


def check_same_device(first: str, second: str) -> None:
    if first != second:
        raise ValueError(f"the arrays must be on one device, but are on {first} and {second}")


def needs_operators(x: Any, other: Any) -> bool:
    """Whether PyTorch has to see the call. Its dispatcher is slow, so most calls avoid it."""
    torch = sys.modules.get("torch")
    if not torch or not isinstance(x, torch.Tensor):
        return False
    if torch.compiler.is_compiling() or type(x) is not torch.Tensor:
        return True
    return bool(x.requires_grad or getattr(other, "requires_grad", False))


def viewed(x: Any) -> tuple[Arrays, Any]:
    """x as an array of NumPy, CuPy or PyTorch, and that library."""
    kind: type = type(x)
    if arrays := arrays_of(kind):
        return arrays, x
    arrays = arrays_to_borrow(x)
    return arrays, arrays.module.from_dlpack(x)


class Inputs:
    """The arrays of one call, as those of NumPy, CuPy or PyTorch."""

    def __init__(self, backend: Backend, first: Any, second: Any = None) -> None:
        self.model, self.first, self.second = first, first, second
        if needs_operators(first, second):
            from . import torch_ops

            self.calls: Any = torch_ops
            self.arrays, self.is_foreign = None, False
            if second is not None:
                if not isinstance(second, sys.modules["torch"].Tensor):
                    raise TypeError(
                        f"the arrays must be of one library, but one is a {type(second).__name__}"
                    )
                check_same_device(str(first.device), str(second.device))
            check_device(str(first.device), backend)
            return
        arrays, self.first = viewed(first)
        self.calls, self.arrays, self.is_foreign = calls, arrays, self.first is not first
        if second is not None:
            others, self.second = viewed(second)
            if others is not arrays:
                names = f"{arrays.module.__name__} and {others.module.__name__}"
                raise TypeError(f"the arrays must be of one library and device, but are of {names}")
            check_same_device(arrays.device_name(self.first), arrays.device_name(self.second))
        if backend is not None or not arrays.is_on_gpu(self.first):  # naming a device is slow
            check_device(arrays.device_name(self.first), backend)

    def results(self, first: Any, second: Any) -> tuple[Any, Any]:
        """In the caller's kind of array, if that kind can take them."""
        if not self.is_foreign or not hasattr(self.model, "__array_namespace__"):
            return first, second
        namespace = self.model.__array_namespace__()
        return namespace.from_dlpack(first), namespace.from_dlpack(second)


def along(inputs: Inputs, k: int | None, dim: int, descending: bool) -> tuple[Any, Any]:
    x, ndim = inputs.first, inputs.first.ndim
    dimensions = ndim or 1
    if not -dimensions <= dim < dimensions:
        raise IndexError(f"dim is {dim}, but the array has {ndim} dimensions")
    is_last = dim % dimensions == dimensions - 1
    rows = x.reshape(1) if ndim == 0 else x if is_last else x.swapaxes(dim, -1)
    keys, indices = inputs.calls.sort_or_top_k(inputs.arrays, rows, k, bool(descending), inputs.second)
    if ndim == 0 and k != 0:
        keys, indices = keys.reshape(()), indices.reshape(())
    elif not is_last:
        keys, indices = keys.swapaxes(dim, -1), indices.swapaxes(dim, -1)
    return inputs.results(keys, indices)


def sort(
    x: ArrayT,
    dim: int = -1,
    descending: bool = False,
    *,
    offsets: ArrayT | None = None,
    backend: Backend = None,
) -> tuple[ArrayT, ArrayT]:
    """Sorts x stably along `dim`. Returns the sorted keys, and the int64 indices that they came from.

    NaNs count as the greatest keys, and -0 ties with +0. With `offsets`, x is a vector, and each segment
    from offsets[i] up to offsets[i + 1] is sorted by itself. Indices then count from the segment's start,
    and an item outside every segment stays in place with the index -1. Offsets must not fall, or pass the
    end of x. On a GPU that is not checked.

    The work is enqueued on the current stream of x's GPU. `backend="emu"` takes host arrays instead.
    """
    return along(Inputs(backend, x, offsets), None, dim, descending)


def top_k(
    x: ArrayT,
    k: int,
    dim: int = -1,
    descending: bool = True,
    *,
    offsets: ArrayT | None = None,
    backend: Backend = None,
) -> tuple[ArrayT, ArrayT]:
    """Returns the first k keys and indices that `sort` would. By default those are the k greatest.

    A row that is shorter than k is returned whole. With `offsets` the results have a row of k for each
    segment, and a short segment fills the rest of its row with the key 0 and the index -1.
    """
    if not 0 <= operator.index(k) < 2**63:
        raise ValueError(f"k must be from 0 to 2^63 - 1, but is {k}")
    return along(Inputs(backend, x, offsets), operator.index(k), dim, descending)


def merge(
    left: ArrayT, right: ArrayT, descending: bool = False, *, backend: Backend = None
) -> tuple[ArrayT, ArrayT]:
    """Merges two sorted vectors of one type. On a tie the left goes first.

    Returns the keys, and their int64 indices in the concatenation of left and right.
    """
    inputs = Inputs(backend, left, right)
    return inputs.results(*inputs.calls.merge(inputs.arrays, inputs.first, inputs.second, bool(descending)))


def partition(x: ArrayT, mask: ArrayT, *, backend: Backend = None) -> tuple[ArrayT, ArrayT]:
    """Returns the items of a vector whose `mask` is true, and then the others, both in their input order.

    It waits for the GPU, to learn the lengths of the two.
    """
    inputs = Inputs(backend, x, mask)
    selected, rejected, count = inputs.calls.partition(inputs.arrays, inputs.first, inputs.second)
    length = int(count[0])
    return inputs.results(selected[:length], rejected[: len(rejected) - length])
