"""Calling `auto` in libsortlab or in the emulator."""

from __future__ import annotations

import threading
from ctypes import CDLL, addressof, c_bool, c_char_p, c_uint64, c_void_p
from functools import cache
from typing import Any, NoReturn

from .arrays import Arrays
from .places import built_file
from .structs import (
    BUFFERS_BYTES,
    CUDA_ERROR_SHIFT,
    ERROR_POSITION_BITS,
    INPUT_ERRORS,
    OPS,
    SCRATCH_ALIGNMENT,
    STATUSES,
    RawBuffers,
    RawProblem,
    RawResult,
    RawVariant,
)

NO_KERNEL_IMAGE = 209  # cudaErrorNoKernelImageForDevice
REINSTALL = (
    "install it again by `pip install --force-reinstall --no-cache-dir`"  # or pip takes its cached wheel
)
emulator_lock = threading.Lock()  # it keeps its state in globals


@cache
def library_for(on_gpu: bool) -> CDLL:
    if on_gpu:
        path = built_file("lib/libsortlab.so.1", "libsortlab.so")
        if not path:
            raise RuntimeError(f"this sortlab was built without CUDA; with nvcc on the PATH, {REINSTALL}")
        return CDLL(str(path))
    path = built_file("lib/sortlab/libsortlab_emu.so", "libsortlab_emu.so")
    if not path:
        raise RuntimeError("sortlab's emulator has not been built; run `make`")
    emulator = CDLL(str(path))
    emulator.emu_stream.restype = c_void_p
    emulator.emu_take_error.restype = c_char_p
    emulator.emu_schedule(c_uint64(1), c_bool(True))  # blocks start in order, which is quickest
    return emulator


@cache
def auto_for(op: int, on_gpu: bool) -> RawVariant:
    library, name = library_for(on_gpu), f"sortlab_{OPS[op]}_auto"
    if not hasattr(library, name):
        raise RuntimeError(f"sortlab's {OPS[op]} has not been built; run `make`")
    return RawVariant.in_dll(library, name)


@cache
def load_kernels(device: int) -> None:
    """For the current device. If that fails, so will the launch, and say why."""
    library_for(True).sortlab_load_kernels()


def fail_for_input(word: int, problem: RawProblem, named: dict[str, Any]) -> NoReturn:
    kind, place = divmod(word ^ (2**64 - 1), 2**ERROR_POSITION_BITS)
    if INPUT_ERRORS[kind] == "bad_offset":
        offset, least = int(named["offsets"][place]), int(named["offsets"][place - 1]) if place else 0
        raise ValueError(f"offsets[{place}] is {offset}, but must be from {least} to {problem.n}")
    name = INPUT_ERRORS[kind].removeprefix("unsorted_")
    keys = named["keys_in" if name == "left" else "right_keys"]
    raise ValueError(
        f"{name} must be in {'descending' if problem.descending else 'ascending'} order, "
        f"but at position {place}, {keys[place].item()} follows {keys[place - 1].item()}"
    )


def fail(result: RawResult, op: str) -> NoReturn:
    status = STATUSES[result.status]
    reason = result.path.decode() if status == "launch_failed" else status.replace("_", " ")
    if result.notes >> CUDA_ERROR_SHIFT == NO_KERNEL_IMAGE:
        reason += f"; sortlab was not built for this GPU, so put that GPU in ARCH and {REINSTALL}"
    raise RuntimeError(f"sortlab.{op} failed: {reason}")


def run(arrays: Arrays, problem: RawProblem, named: dict[str, Any]) -> None:
    """Enqueues a problem on contiguous arrays, which are named as in sortlab_buffers."""
    keys = named["keys_in"]
    on_gpu = arrays.is_on_gpu(keys)
    auto = auto_for(problem.op, on_gpu)
    buffers, error = RawBuffers(BUFFERS_BYTES), c_uint64()
    for name, x in named.items():
        setattr(buffers, name, arrays.address(x))
    with arrays.device_of(keys) if on_gpu else emulator_lock:
        if on_gpu:
            load_kernels(arrays.device_number(keys))
        else:  # on a GPU, reading the word would mean waiting, so bad input fails an assertion
            buffers.error = addressof(error)
        if scratch_bytes := auto.scratch_bytes(problem):
            # It is dropped on return, and Arrays.in_use sees to it that nothing reuses it too early.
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
    if error.value:
        fail_for_input(error.value, problem, named)
