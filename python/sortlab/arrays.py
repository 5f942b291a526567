"""The little that sortlab needs of an array library, for NumPy, CuPy and PyTorch."""

from __future__ import annotations

import importlib
import importlib.util
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import Any

from .library import HOST
from .lifetimes import hold

DLPACK_CUDA, DLPACK_MANAGED = 2, 13
NOTHING_TO_DO = nullcontext()


class Arrays:
    """NumPy's arrays. The other libraries differ from it in a few methods."""

    def __init__(self, name: str) -> None:
        self.module: Any = importlib.import_module(name)

    def is_masked_or_sparse(self, x: Any) -> bool:
        return isinstance(x, self.module.ma.MaskedArray)

    def device_number(self, x: Any) -> int:
        return HOST

    def in_use(self, x: Any, inputs: tuple[Any, ...], are_foreign: bool) -> AbstractContextManager[Any]:
        """Around a call on x's device: keeps its inputs and allocations until the GPU is done with them."""
        return NOTHING_TO_DO

    def laid_out_like(self, model: Any, result: Any) -> Any:
        """The result with the order of strides that the model has."""
        if model.flags.c_contiguous:
            return self.contiguous(result)
        copy = self.module.empty_like(model, result.dtype)
        copy[...] = result
        return copy

    def type_name(self, dtype: Any) -> str:
        return str(dtype.name if dtype.isnative else dtype.str)

    def device_name(self, x: Any) -> str:
        return "cpu"

    def current(self, device: int) -> AbstractContextManager[Any]:
        return NOTHING_TO_DO

    def stream(self, device: int) -> int:
        raise TypeError("NumPy's arrays are not on a GPU")

    def address(self, x: Any) -> int:
        return int(x.ctypes.data)

    def contiguous(self, x: Any) -> Any:
        return self.module.require(x, requirements=["C", "A"])

    def readable(self, x: Any, device: int) -> Any:
        """x as the kernels need it. An override may also tell the allocator which stream reads x."""
        return self.contiguous(x)

    def fit(self, out: Any, shape: Any) -> None:
        """Prepares an array that the caller gave for a result."""
        if out.shape != shape:
            raise ValueError(f"out has the shape {out.shape}, but the result has {shape}")

    def empty(self, like: Any, shape: tuple[int, ...], type_name: str | None = None) -> Any:
        return self.module.empty(shape, type_name or like.dtype)

    def viewed_as(self, x: Any, type_name: str) -> Any:
        return x.view(getattr(self.module, type_name))


class CupyArrays(Arrays):
    def device_name(self, x: Any) -> str:
        return f"cuda:{x.device.id}"

    def is_masked_or_sparse(self, x: Any) -> bool:
        return False

    def device_number(self, x: Any) -> int:
        return int(x.device.id)

    @contextmanager
    def in_use(self, x: Any, inputs: tuple[Any, ...], are_foreign: bool) -> Iterator[None]:
        """CuPy has no memory pool for graphs, and no way to tell its pool of a use on another stream."""
        allocate, allocated = self.module.cuda.get_allocator(), []

        def allocate_and_note(size: int) -> Any:
            allocated.append(allocate(size))
            return allocated[-1]

        with self.current(x.device.id), self.module.cuda.using_allocator(allocate_and_note):
            try:
                yield
            finally:
                hold(self.stream(x.device.id), inputs, allocated)

    def current(self, device: int) -> AbstractContextManager[Any]:
        scope: AbstractContextManager[Any] = self.module.cuda.Device(device)
        return scope

    def stream(self, device: int) -> int:
        return int(self.module.cuda.get_current_stream().ptr)

    def address(self, x: Any) -> int:
        return int(x.data.ptr)

    def contiguous(self, x: Any) -> Any:
        return self.module.ascontiguousarray(x)


class TorchArrays(Arrays):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.types: dict[str | None, Any] = {None: None}
        self.types |= {name: getattr(self.module, name) for name in ("uint8", "int32", "int64")}
        self.streams: dict[tuple[int, int], Any] = {}

    def type_name(self, dtype: Any) -> str:
        return str(dtype).removeprefix("torch.")

    def device_name(self, x: Any) -> str:
        return str(x.device)

    def is_masked_or_sparse(self, x: Any) -> bool:
        return bool(
            x.layout != self.module.strided or x.is_nested or isinstance(x, self.module.masked.MaskedTensor)
        )

    def device_number(self, x: Any) -> int:
        return int(x.get_device())

    def in_use(self, x: Any, inputs: tuple[Any, ...], are_foreign: bool) -> AbstractContextManager[Any]:
        """PyTorch's allocator looks after its own tensors, once `record_use` has told it of the stream."""
        return self.holding(x, inputs) if are_foreign else NOTHING_TO_DO

    @contextmanager
    def holding(self, x: Any, inputs: tuple[Any, ...]) -> Iterator[None]:
        with self.current(x.get_device()):
            try:
                yield
            finally:
                hold(self.stream(x.get_device()), inputs, None)

    def readable(self, x: Any, device: int) -> Any:
        if device != HOST:
            key = device, self.stream(device)
            if key not in self.streams:
                self.streams[key] = self.module.cuda.current_stream(device)
            x.record_stream(self.streams[key])
        return x if x.is_contiguous() and not x.is_neg() else self.contiguous(x)

    def fit(self, out: Any, shape: Any) -> None:
        if out.numel() == 0:
            out.resize_(shape)
        super().fit(out, shape)

    def laid_out_like(self, model: Any, result: Any) -> Any:
        if model.is_contiguous():
            return result.contiguous()
        return self.module.empty_like(model, dtype=result.dtype).copy_(result)

    # PyTorch's public forms of these two calls take as long as a small sort. Triton avoids them too.
    def current(self, device: int) -> AbstractContextManager[Any]:
        if device == HOST or device == self.module._C._cuda_getDevice():
            return NOTHING_TO_DO
        scope: AbstractContextManager[Any] = self.module.cuda.device(device)
        return scope

    def stream(self, device: int) -> int:
        return int(self.module._C._cuda_getCurrentRawStream(device))

    def address(self, x: Any) -> int:
        return int(x.data_ptr())

    def contiguous(self, x: Any) -> Any:
        return x.resolve_neg().contiguous()

    def empty(self, like: Any, shape: tuple[int, ...], type_name: str | None = None) -> Any:
        if shape == like.shape and like.is_contiguous():  # this is the fastest way to allocate
            return self.module.empty_like(like, dtype=self.types[type_name])
        return like.new_empty(*shape, dtype=self.types[type_name])  # PyTorch reads a tuple more slowly


ADAPTERS = {"numpy": Arrays, "cupy": CupyArrays, "torch": TorchArrays}


@cache
def arrays_named(library: str) -> Arrays:
    return ADAPTERS[library](library)


@cache
def arrays_of(kind: type) -> Arrays | None:
    """The library of a type of array, if it is one of the three. A subclass counts as its base."""
    for base in kind.__mro__:
        library = base.__module__.partition(".")[0]
        if library in ADAPTERS and base.__name__ in ("ndarray", "Tensor"):
            return arrays_named(library)
    return None


def arrays_to_borrow(x: Any) -> Arrays:
    """One of the three that can view a foreign array without copying it, and allocate beside it."""
    if not hasattr(x, "__dlpack_device__"):
        raise TypeError(f"sortlab takes arrays that speak DLPack, and not a {type(x).__name__}")
    if x.__dlpack_device__()[0] not in (DLPACK_CUDA, DLPACK_MANAGED):
        return arrays_named("numpy")
    for library in ("cupy", "torch"):
        if importlib.util.find_spec(library):
            return arrays_named(library)
    raise RuntimeError(f"to allocate GPU memory for a {type(x).__name__}, sortlab needs CuPy or PyTorch")
