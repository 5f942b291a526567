"""The functions that users call: checking where their arrays are, and returning the same kind."""

from __future__ import annotations

import operator
import sys
from functools import cache, reduce
from typing import Any, Callable, Literal, Optional, TypeVar

from . import calls
from .arrays import Arrays, arrays_of, arrays_to_borrow

ArrayT = TypeVar("ArrayT")
Operation = Callable[..., tuple[Any, Any]]
Backend = Optional[Literal["cuda", "emu"]]


def check_device(device: str, backend: Backend) -> None:
    if backend not in (None, "cuda", "emu"):
        raise ValueError(f"unknown backend {backend!r}; valid: 'cuda' 'emu'")
    if backend == "emu" and device != "cpu":
        raise ValueError(f"the emulator takes host arrays, but this one is on {device}")
    if backend != "emu" and not device.startswith("cuda"):
        raise ValueError(f"the array is on {device}; move it to a GPU, or pass backend='emu' to emulate one")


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
    if not is_bool(given):
        raise TypeError(f"{name} must be a bool, and not a {type(given).__name__}")
    return bool(given)


def torch_must_see(torch: Any, tensors: tuple[Any, ...]) -> bool:
    """Whether a call has to go through PyTorch's dispatcher, which is slow.

    Only plain tensors avoid it, and only while nothing traces, transforms or differentiates them.
    """
    if torch.compiler.is_compiling() or torch.overrides.has_torch_function(tensors):
        return True
    keys = torch._C._dispatch_tls_local_include_set()
    for x in tensors:
        if type(x) is not torch.Tensor or x.requires_grad:
            return True
        keys = keys | torch._C._dispatch_keys(x)
    return bool(
        torch.autograd.forward_ad._current_level >= 0 or keys.raw_repr() & ~plain_dispatch_keys(torch)
    )


@cache
def plain_dispatch_keys(torch: Any) -> int:
    names = "CPU CUDA BackendSelect ADInplaceOrView AutogradCPU AutogradCUDA AutocastCPU AutocastCUDA".split()
    return reduce(
        operator.or_,
        (int(torch._C.DispatchKeySet(getattr(torch._C.DispatchKey, n)).raw_repr()) for n in names),
    )


def viewed(x: Any) -> tuple[Arrays, Any]:
    """x as an array of NumPy, CuPy or PyTorch, and that library."""
    kind: type = type(x)
    arrays = arrays_of(kind)
    if not arrays:
        arrays = arrays_to_borrow(x)
        return arrays, arrays.module.from_dlpack(x)
    refuse_masked(arrays, x)
    return arrays, x


def refuse_masked(arrays: Arrays, x: Any) -> None:
    if arrays.is_masked_or_sparse(x):
        raise TypeError(
            f"this {type(x).__name__} is masked, sparse or nested; sortlab takes dense arrays alone"
        )


def apply(operation: Operation, backend: Backend, *given: Any) -> tuple[Any, Any]:
    """Calls operation(calls, arrays, *views), and returns its results in the caller's kind of array."""
    torch = sys.modules.get("torch")
    if torch and all(isinstance(x, torch.Tensor) for x in given) and torch_must_see(torch, given):
        from . import torch_ops

        for x in given:
            refuse_masked(torch_ops.ARRAYS, x)
        check_device(str(given[0].device), backend)
        return operation(torch_ops, torch_ops.ARRAYS, *given)

    (arrays, *others), views = zip(*map(viewed, given))
    if others and others[0] is not arrays:
        names = f"{arrays.module.__name__} and {others[0].module.__name__}"
        raise TypeError(f"the arrays must be of one library and device, but are of {names}")
    on_gpu, is_foreign = arrays.is_on_gpu(views[0]), views[0] is not given[0]
    if backend is not None or not on_gpu:  # naming a device is slow
        check_device(arrays.device_name(views[0]), backend)
    with arrays.in_use(views[0], (given, views), on_gpu and (is_foreign or views[-1] is not given[-1])):
        first, second = operation(calls, arrays, *views)
    if not is_foreign or not hasattr(given[0], "__array_namespace__"):
        return first, second
    namespace = given[0].__array_namespace__()
    return namespace.from_dlpack(first), namespace.from_dlpack(second)


def along(x: Any, k: Any, dim: Any, descending: Any, offsets: Any, backend: Backend) -> tuple[Any, Any]:
    """A sort if k is None. As in PyTorch, a sort keeps x's order of strides, and a top-k is contiguous."""
    dim, descending = integer("dim", dim), boolean("descending", descending)

    def operation(calls: Any, arrays: Arrays, x: Any, offsets: Any = None) -> tuple[Any, Any]:
        dimensions = x.ndim or 1
        if not -dimensions <= dim < dimensions:
            raise IndexError(f"dim is {dim}, but the array has {x.ndim} dimensions")
        is_last = dim % dimensions == dimensions - 1
        rows = x.reshape(1) if x.ndim == 0 else x if is_last else x.swapaxes(dim, -1)
        keys, indices = calls.sort_or_top_k(arrays, rows, k, descending, offsets)
        if x.ndim == 0:
            return (keys, indices) if k == 0 or keys.ndim > 1 else (keys.reshape(()), indices.reshape(()))
        if not is_last:
            keys, indices = keys.swapaxes(dim, -1), indices.swapaxes(dim, -1)
        if k is None and dimensions > 1:
            return arrays.laid_out_like(x, keys), arrays.laid_out_like(x, indices)
        return (keys, indices) if is_last else (arrays.contiguous(keys), arrays.contiguous(indices))

    return apply(operation, backend, x) if offsets is None else apply(operation, backend, x, offsets)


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
    end of x. On a GPU, bad ones fail a device-side assertion.

    The work is enqueued on the current stream of x's GPU. `backend="emu"` takes host arrays instead.
    """
    return along(x, None, dim, descending, offsets, backend)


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
    return along(x, integer("k", k), dim, descending, offsets, backend)


def merge(
    left: ArrayT, right: ArrayT, descending: bool = False, *, backend: Backend = None
) -> tuple[ArrayT, ArrayT]:
    """Merges two sorted vectors of one type. On a tie the left goes first.

    Returns the keys, and their int64 indices in the concatenation of left and right.
    On a GPU, an input that is not sorted fails a device-side assertion.
    """
    descending = boolean("descending", descending)
    return apply(lambda calls, arrays, a, b: calls.merge(arrays, a, b, descending), backend, left, right)


def partition(x: ArrayT, mask: ArrayT, *, backend: Backend = None) -> tuple[ArrayT, ArrayT]:
    """Returns the items of a vector whose `mask` is true, and then the others, both in their input order.

    It waits for the GPU, to learn the lengths of the two.
    """
    return apply(lambda calls, arrays, a, b: calls.partition(arrays, a, b), backend, x, mask)
