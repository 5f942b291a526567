"""Peers written in Python. A function on arrays gets the inputs, the checker and the timer of a .cu variant.

    import cupy, sortlab

    @sortlab.peer(keys=["f32"], values=["none"], stable=False)
    def cupy_sort(call: sortlab.Call) -> None:
        with cupy.cuda.ExternalStream(call.stream):
            ...

Run it with `sortlab verify --load FILE.py --variant cupy_sort`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Callable

from .names import FLOAT_ORDERS, KEYS, OPS, VALUES


@dataclass(frozen=True)
class Array:
    """The harness's memory, for `tensor()`, cupy.asarray or, on the emulator, numpy.asarray."""

    address: int
    shape: tuple[int, ...]
    typestr: str
    on_gpu: bool
    is_bf16: bool = False

    def tensor(self) -> Any:
        """A PyTorch tensor on the same memory."""
        import numpy
        import torch

        tensor = (
            torch.as_tensor(self, device="cuda") if self.on_gpu else torch.from_numpy(numpy.asarray(self))
        )
        return tensor.view(torch.bfloat16) if self.is_bf16 else tensor

    # With these two, a Triton kernel on a GPU takes the array as it is. Its interpreter needs `tensor()`.
    @property
    def dtype(self) -> str:
        kind = {"i": "int", "u": "uint", "f": "float", "V": "int"}[self.typestr[1]]
        return "bfloat16" if self.is_bf16 else f"{kind}{8 * int(self.typestr[2:])}"

    def data_ptr(self) -> int:
        return self.address

    def interface(self, on_gpu: bool) -> dict[str, Any]:
        if on_gpu != self.on_gpu:
            raise AttributeError(f"this array is in {'GPU' if self.on_gpu else 'host'} memory; see --backend")
        return {
            "shape": self.shape,
            "typestr": self.typestr,
            "data": (self.address, False),
            "version": 3 - on_gpu,
        }

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return self.interface(on_gpu=True)

    @property
    def __array_interface__(self) -> dict[str, Any]:
        return self.interface(on_gpu=False)


@dataclass(frozen=True)
class Problem:
    op: str
    key: str
    value: str
    rows: int
    n: int
    descending: bool
    left_n: int
    by_flags: bool
    segments: int | None = None  # how many there are, if the n items are ragged
    k: int = 0
    unordered: bool = False  # whether this top-k may leave its winners in any order


@dataclass(frozen=True)
class Call:
    """One run. Absent arrays are None, and bf16 comes as int16, except from `tensor()`.

    The arrays of a sort have the shape (rows, n), or are flat if there are segments. So have the inputs of a
    top-k, whose outputs have a row for each row or segment.
    """

    problem: Problem
    stream: int  # a cudaStream_t, on which all the work must go
    keys_in: Array
    keys_out: Array
    values_in: Array | None = None
    values_out: Array | None = None
    right_keys: Array | None = None
    right_values: Array | None = None
    flags: Array | None = None
    threshold: bytes | None = None  # a partition selects the keys below this one, or all if it is None
    rejected_keys: Array | None = None
    rejected_values: Array | None = None
    selected_count: Array | None = None
    offsets: Array | None = None


Function = Callable[[Call], None]


@dataclass(frozen=True)
class Peer:
    function: Function
    op: str
    keys: Sequence[str]
    values: Sequence[str]
    supports: Callable[[Problem], bool]
    stable: bool
    overwrites_input: bool
    never_waits: bool
    float_order: str
    library: str
    segments: bool = False
    unordered: bool = False


registered: list[Peer] = []


def check_names(what: str, names: Sequence[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"unknown {what} '{name}'; valid: {' '.join(known)}")


def peer(
    *,
    keys: Sequence[str],
    values: Sequence[str] = ("none",),
    op: str = "sort",
    supports: Callable[[Problem], bool] = lambda _: True,
    stable: bool = False,
    overwrites_input: bool = False,
    never_waits: bool = False,
    float_order: str = "nans_last",
    library: str = "",
    segments: bool = False,
    unordered: bool = False,
) -> Callable[[Function], Function]:
    """Makes a function a peer, under its own name. The harness checks what it declares.

    With `never_waits`, the function only enqueues work. Python's own time is then kept out of the GPU
    time, and the kernels that it launches become its path. `library` goes into run.json. With `segments`,
    it is offered ragged problems too. With `unordered`, a top-k may leave its winners in any order.
    """
    check_names("op", [op], OPS[: OPS.index("order_by")])  # a Call has no columns
    check_names("key", keys, KEYS[1:])
    check_names("value", values, VALUES[:5])
    check_names("float order", [float_order], FLOAT_ORDERS)

    def register(function: Function) -> Function:
        registered.append(
            Peer(
                function,
                op,
                keys,
                values,
                supports,
                stable,
                overwrites_input,
                never_waits,
                float_order,
                library,
                segments,
                unordered,
            )
        )
        return function

    return register
