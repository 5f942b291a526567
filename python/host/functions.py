"""Calling a function that has the signature of a library's sort, as that library's users would.

Its input is a real array on the harness's memory, so a change to it shows. What it returns is copied into the
output buffers after the timer has stopped.
"""

from __future__ import annotations

import contextlib
import importlib
import inspect
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, Callable

import numpy

import sortlab
from adapter import DEFAULT_STREAM, INDICES_ONLY, STABLE, Adapter
from side_streams import call_on_held_stream

Function = Callable[..., Any]
NUMPY_KEYS = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "f32", "f64"]
TORCH_KEYS = ["i8", "u8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64"]


def parameters_of(function: Function) -> dict[str, inspect.Parameter] | None:
    """None if it takes any keyword, or is a builtin, which is taken to have the library's."""
    try:
        found = dict(inspect.signature(function).parameters)
    except ValueError:
        return None
    return None if any(p.kind == p.VAR_KEYWORD for p in found.values()) else found


class Like(Adapter):
    """A subclass says what it serves, and has `invoke`, which returns the keys and the indices or None."""

    library, op, keys, values = "torch", "sort", TORCH_KEYS, ["index64"]
    reversing: str | None = None  # the argument that gives the other order
    is_descending_by_default, takes_rows, orders_nans = False, True, True

    def __init__(self, function: Function, name: str, on_gpu: bool) -> None:
        self.module = importlib.import_module(self.library)
        self.function, self.parameters = function, parameters_of(function)
        self.results: list[tuple[sortlab.Call, Any, Any, Any]] = []
        self.seen: set[tuple[sortlab.Problem, int]] = set()
        # On CUDA, PyTorch's own place for a NaN with a sign depends on the length of the row.
        float_order = "nans_last" if self.orders_nans and not on_gpu else "nans_unsupported"
        version = f"{self.library} {self.module.__version__}"
        super().__init__(
            sortlab.Peer(
                function,
                self.op,
                self.keys,
                self.values,
                self.serves,
                False,
                False,
                False,
                float_order,
                version,
            ),
            on_gpu,
        )
        self.name, self.promises = name, DEFAULT_STREAM * on_gpu
        self.configs = (
            [("stable", STABLE)]
            if self.library == "torch" and self.op == "sort" and self.takes("stable")
            else []
        )

    def takes(self, argument: str | None) -> bool:
        return argument is not None and (self.parameters is None or argument in self.parameters)

    def serves(self, problem: sortlab.Problem) -> bool:
        has_order = problem.descending == self.is_descending_by_default or self.takes(self.reversing)
        return has_order and (self.takes_rows or problem.rows <= 1)

    def keywords(self, **wanted: tuple[Any, Any]) -> dict[str, Any]:
        """Of (value, the library's default) pairs, those that differ or that the function requires."""
        required = [name for name, p in (self.parameters or {}).items() if p.default is p.empty]
        return {name: value for name, (value, usual) in wanted.items() if value != usual or name in required}

    def view(self, array: sortlab.Array) -> Any:
        """One row is a vector, as most callers would pass it."""
        whole = array.tensor() if self.library == "torch" else numpy.asarray(array)
        return whole[0] if whole.shape[0] == 1 else whole

    @contextlib.contextmanager
    def on_default_stream(self, stream: int) -> Iterator[None]:
        """Extensions often launch there whatever the current stream is, so it must be the current one."""
        given = self.module.cuda.ExternalStream(stream) if self.on_gpu and stream else None
        if given:
            self.module.cuda.default_stream().wait_stream(given)
        yield
        if given:
            given.wait_stream(self.module.cuda.default_stream())

    def invoke(self, call: sortlab.Call, keys: Any, stable: bool) -> Any:
        raise NotImplementedError

    def call(self, call: sortlab.Call, config: int) -> str:
        keys = self.view(call.keys_in)
        invoke = partial(self.invoke, call, keys, config > 0)
        is_new = (call.problem, config) not in self.seen  # so this call is verified, and not timed
        self.seen.add((call.problem, config))
        with self.on_default_stream(call.stream):
            result, indices = call_on_held_stream(invoke, keys) if self.on_gpu and is_new else invoke()
        self.results.append((call, keys, result, indices))
        return "python"

    def store(self, what: str, result: Any, array: sortlab.Array) -> Any:
        target = self.view(array)
        if not isinstance(result, type(target)):
            raise TypeError(
                f"{self.name} returned a {type(result).__name__} as its {what}, not a {type(target).__name__}"
            )
        for name in ("shape", "dtype", "device"):
            got, wanted = getattr(result, name, None), getattr(target, name, None)
            if got != wanted:
                raise TypeError(f"{self.name} returned {what} with the {name} {got}, not {wanted}")
        target[...] = result
        return target

    def restore_bits(self, keys: Any, result: Any, indices: Any) -> None:
        """The libraries compare by value, and may lose the sign of a zero or the payload of a NaN."""
        if indices is not None:
            named = keys.gather(-1, indices.clamp(0, keys.shape[-1] - 1))
            result[...] = named.where((named == result) | (named.isnan() & result.isnan()), result)
            return
        for before, after in ((keys != keys, result != result), (keys == 0, result == 0)):
            if (before.sum(-1) == after.sum(-1)).all():
                result[after] = keys[before]

    def finish_calls(self) -> None:
        results, self.results = self.results, []
        for call, keys, result, indices in results:
            if call.values_out:
                indices = self.store("indices", indices, call.values_out)
            if not self.promises & INDICES_ONLY:
                result = self.store("keys", result, call.keys_out)
                if "f" in call.problem.key:
                    self.restore_bits(keys, result, indices)
        if results and self.on_gpu:
            self.module.cuda.default_stream().synchronize()


def pair(result: Any) -> Sequence[Any]:
    if not isinstance(result, (tuple, list)) or len(result) != 2:
        raise TypeError(f"the function returned a {type(result).__name__}, not the pair (values, indices)")
    return result


class NumpySort(Like):
    library, keys, values = "numpy", NUMPY_KEYS, ["none"]

    def invoke(self, call: sortlab.Call, keys: Any, stable: bool) -> Any:
        return self.function(keys, **self.keywords(axis=(-1, -1))), None


class TorchSort(Like):
    reversing = "descending"

    def sorted(self, call: sortlab.Call, keys: Any, stable: bool) -> Any:
        return self.function(
            keys,
            **self.keywords(
                dim=(-1, -1), descending=(call.problem.descending, False), stable=(stable, False)
            ),
        )

    def invoke(self, call: sortlab.Call, keys: Any, stable: bool) -> Any:
        return pair(self.sorted(call, keys, stable))


class TorchArgsort(TorchSort):
    def __init__(self, function: Function, name: str, on_gpu: bool) -> None:
        super().__init__(function, name, on_gpu)
        self.promises |= INDICES_ONLY

    def invoke(self, call: sortlab.Call, keys: Any, stable: bool) -> Any:
        return None, self.sorted(call, keys, stable)


class TorchTopk(Like):
    op, reversing, is_descending_by_default = "top_k", "largest", True

    def invoke(self, call: sortlab.Call, keys: Any, stable: bool) -> Any:
        is_sorted = not (call.problem.unordered and self.takes("sorted"))
        keywords = self.keywords(
            dim=(-1, -1), largest=(call.problem.descending, True), sorted=(is_sorted, True)
        )
        return pair(self.function(keys, min(call.problem.k, call.problem.n), **keywords))


class CustomKernel(Like):
    keys, values, takes_rows, orders_nans = ["f32"], ["none"], False, False

    def invoke(self, call: sortlab.Call, keys: Any, stable: bool) -> Any:
        output = self.view(call.keys_out)
        result = self.function((keys, output))
        return output if result is None else result, None


LIKES: dict[str, type[Like]] = {
    "numpy.sort": NumpySort,
    "torch.sort": TorchSort,
    "torch.argsort": TorchArgsort,
    "torch.topk": TorchTopk,
    "custom_kernel": CustomKernel,
}
