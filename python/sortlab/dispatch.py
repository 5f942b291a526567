"""Taking a call to the right library: checking where its arrays are, and returning the same kind."""

from __future__ import annotations

import operator
import sys
from functools import cache, reduce
from typing import Any, Callable, Literal, Optional

from . import calls
from .arrays import Arrays, arrays_of, arrays_to_borrow
from .calls import How
from .library import HOST
from .plain import prepared

Operation = Callable[..., tuple[Any, Any]]
Backend = Optional[Literal["cuda", "emu"]]


def check_device(device: str, backend: Backend) -> None:
    if backend not in (None, "cuda", "emu"):
        raise ValueError(f"unknown backend {backend!r}; valid: 'cuda' 'emu'")
    if backend == "emu" and device != "cpu":
        raise ValueError(f"the emulator takes host arrays, but this one is on {device}")
    if backend != "emu" and not device.startswith("cuda"):
        raise ValueError(f"the array is on {device}; move it to a GPU, or pass backend='emu' to emulate one")


def torch_must_see(torch: Any, tensors: tuple[Any, ...]) -> bool:
    """Whether a call has to go through PyTorch's dispatcher, which is slow.

    Only plain tensors avoid it, and only while nothing traces, transforms or differentiates them.
    """
    if torch.compiler.is_compiling() or torch.overrides.has_torch_function(tensors):
        return True
    keys = torch._C._dispatch_tls_local_include_set().raw_repr()
    for x in tensors:
        if type(x) is not torch.Tensor or x.requires_grad:
            return True
        keys |= torch._C._dispatch_keys(x).raw_repr()
    return bool(torch.autograd.forward_ad._current_level >= 0 or keys & ~plain_dispatch_keys(torch))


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
    """Calls operation(calls, arrays, *views), and returns its results in the caller's kind of array.

    Each of the given arrays but the first may be None, and so may the second result.
    """
    present = tuple(x for i, x in enumerate(given) if i == 0 or x is not None)
    torch = sys.modules.get("torch")
    if torch and all(isinstance(x, torch.Tensor) for x in present) and torch_must_see(torch, present):
        from . import torch_ops

        for x in present:
            refuse_masked(torch_ops.ARRAYS, x)
        check_device(str(given[0].device), backend)
        return operation(torch_ops, torch_ops.ARRAYS, *given)

    (arrays, *others), views = zip(*map(viewed, present))
    if any(other is not arrays for other in others):
        names = " and ".join(library.module.__name__ for library in (arrays, *others))
        raise TypeError(f"the arrays must be of one library and device, but are of {names}")
    on_gpu, is_foreign = arrays.device_number(views[0]) != HOST, views[0] is not given[0]
    check_device(arrays.device_name(views[0]), backend)
    with arrays.in_use(views[0], (given, views), on_gpu and any(map(operator.is_not, views, present))):
        rest = iter(views)
        first, second = operation(calls, arrays, *(None if x is None else next(rest) for x in given))
    if not is_foreign or not hasattr(given[0], "__array_namespace__"):
        return first, second
    namespace = given[0].__array_namespace__()
    return namespace.from_dlpack(first), None if second is None else namespace.from_dlpack(second)


def along(x: Any, values: Any, offsets: Any, dim: int, how: How, backend: Backend) -> tuple[Any, Any]:
    """As in PyTorch, a sort keeps x's order of strides, and a top-k is contiguous."""
    torch = sys.modules.get("torch")
    if (
        torch
        and type(x) is torch.Tensor
        and dim == -1
        and values is offsets is backend is None
        and not torch_must_see(torch, (x,))
        and x.is_cuda
        and x.ndim
        and x.is_contiguous()
        and (device := x.get_device()) == torch._C._cuda_getDevice()
        and (call := prepared(device, x.dtype, x.shape, how))
    ):
        return call(x)

    def operation(module: Any, arrays: Arrays, x: Any, values: Any, offsets: Any) -> tuple[Any, Any]:
        dimensions = x.ndim or 1
        if not -dimensions <= dim < dimensions:
            raise IndexError(f"dim is {dim}, but the array has {x.ndim} dimensions")
        if values is not None:
            calls.check_values(arrays, x, values)
        is_last = dim % dimensions == dimensions - 1

        def as_rows(array: Any) -> Any:
            return array.reshape(1) if x.ndim == 0 else array if is_last else array.swapaxes(dim, -1)

        def restored(result: Any) -> Any:
            if x.ndim == 0:
                return result if how.k == 0 or result.ndim > 1 else result.reshape(())
            if how.k is None and dimensions > 1:
                return arrays.laid_out_like(x, as_rows(result))
            return result if is_last else arrays.contiguous(as_rows(result))

        first, second = module.order(
            arrays, as_rows(x), None if values is None else as_rows(values), offsets, how
        )
        return restored(first), None if second is None else restored(second)

    return apply(operation, backend, x, values, offsets)


def store(results: tuple[Any, ...], out: Any) -> tuple[Any, ...]:
    """Copies results into the caller's arrays, which may be the inputs themselves."""
    if not isinstance(out, (tuple, list)) or len(out) != len(results):
        raise TypeError("out must be a pair of arrays, as the result is")
    kind: type = type(results[0])
    arrays = arrays_of(kind)
    for result, target in zip(results, out):
        its_kind: type = type(target)
        if not arrays or arrays_of(its_kind) is not arrays:
            raise TypeError("out takes arrays of the input's library, which must be PyTorch, CuPy or NumPy")
        calls.require_one_device(arrays, result, target)
        if target.dtype != result.dtype:
            raise TypeError(
                f"out is {arrays.type_name(target.dtype)}, but the result is {arrays.type_name(result.dtype)}"
            )
        arrays.fit(target, result.shape)
    for result, target in zip(results, out):
        target[...] = result
    return tuple(out)
