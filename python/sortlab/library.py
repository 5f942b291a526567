"""Calling `auto` in libsortlab or in the emulator."""

from __future__ import annotations

import threading
from ctypes import CDLL, c_bool, c_char_p, c_uint64, c_void_p
from functools import cache
from typing import Any, NoReturn

from .arrays import Arrays
from .places import built_file
from .structs import (
    BUFFERS_BYTES,
    CUDA_ERROR_SHIFT,
    OPS,
    SCRATCH_ALIGNMENT,
    STATUSES,
    RawBuffers,
    RawProblem,
    RawResult,
    RawVariant,
)

NO_KERNEL_IMAGE = 209  # cudaErrorNoKernelImageForDevice
emulator_lock = threading.Lock()  # it keeps its state in globals


@cache
def library_for(on_gpu: bool) -> CDLL:
    if on_gpu:
        path = built_file("lib/libsortlab.so.1", "libsortlab.so")
        if not path:
            raise RuntimeError("this sortlab was built without CUDA; install it again with nvcc on the PATH")
        return CDLL(str(path))
    path = built_file("lib/sortlab/libsortlab_emu.so", "libsortlab_emu.so")
    if not path:
        raise RuntimeError("sortlab's emulator has not been built; run `make`")
    emulator = CDLL(str(path))
    emulator.emu_stream.restype = c_void_p
    emulator.emu_take_error.restype = c_char_p
    emulator.emu_schedule(c_uint64(1), c_bool(True))  # `auto` relies on blocks starting in order
    return emulator


@cache
def auto_for(op: int, on_gpu: bool) -> RawVariant:
    return RawVariant.in_dll(library_for(on_gpu), f"sortlab_{OPS[op]}_auto")


def fail(result: RawResult, op: str) -> NoReturn:
    status = STATUSES[result.status]
    reason = result.path.decode() if status == "launch_failed" else status.replace("_", " ")
    if result.notes >> CUDA_ERROR_SHIFT == NO_KERNEL_IMAGE:
        reason += "; sortlab was not built for this GPU, so install it again with that GPU in ARCH"
    raise RuntimeError(f"sortlab.{op} failed: {reason}")


def run(arrays: Arrays, problem: RawProblem, named: dict[str, Any]) -> None:
    """Enqueues a problem on contiguous arrays, which are named as in sortlab_buffers."""
    keys = named["keys_in"]
    on_gpu = arrays.is_on_gpu(keys)
    auto = auto_for(problem.op, on_gpu)
    buffers = RawBuffers(BUFFERS_BYTES)
    for name, x in named.items():
        setattr(buffers, name, arrays.address(x))
    with arrays.device_of(keys) if on_gpu else emulator_lock:
        if scratch_bytes := auto.scratch_bytes(problem):
            # It is freed on return. The allocators reuse it only in stream order, so that is safe.
            scratch = arrays.empty(keys, (scratch_bytes + SCRATCH_ALIGNMENT,), "uint8")
            buffers.scratch = (arrays.address(scratch) // SCRATCH_ALIGNMENT + 1) * SCRATCH_ALIGNMENT
            buffers.scratch_bytes = scratch_bytes
        stream = arrays.stream(keys) if on_gpu else library_for(False).emu_stream()
        result = auto.run(problem, buffers, stream)
        fault = None if on_gpu else library_for(False).emu_take_error()
    if fault:
        raise RuntimeError(f"sortlab.{OPS[problem.op]} failed on the emulator: {fault.decode()}")
    if result.status != 0:
        fail(result, OPS[problem.op])
