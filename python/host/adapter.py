"""A Python variant as the harness sees it: the struct `script` of harness/backends/calls.h."""

from __future__ import annotations

import os
import traceback
from collections.abc import Sequence
from ctypes import (
    CFUNCTYPE,
    POINTER,
    Array,
    Structure,
    addressof,
    c_bool,
    c_char,
    c_char_p,
    c_int,
    c_int64,
    c_uint32,
    c_void_p,
    create_string_buffer,
    py_object,
)
from pathlib import Path
from typing import Any

import sortlab
from contract import RawArray, RawProblem, call_of, fields, problem_of
from kernel_names import kernels_of

SEGMENTED = 1
STABLE, OVERWRITES_INPUT, PEER, NEVER_WAITS, UNORDERED, INDICES_ONLY, DEFAULT_STREAM = (
    1,
    2,
    32,
    64,
    128,
    512,
    1024,
)
Supports = CFUNCTYPE(c_bool, py_object, POINTER(RawProblem))
Run = CFUNCTYPE(
    c_void_p, py_object, POINTER(RawProblem), POINTER(RawArray), c_int, c_void_p, POINTER(c_void_p)
)
Collect = CFUNCTYPE(c_void_p, py_object)


class RawConfig(Structure):
    _fields_ = [*fields(c_char_p, "name"), *fields(c_int64, "tile"), *fields(c_uint32, "promises")]


class ScriptedVariant(Structure):
    _fields_ = [
        *fields(c_char_p, "name summary serves library"),
        *fields(c_int, "op promises float_order features"),
        *fields(POINTER(RawConfig), "configs"),
        *fields(py_object, "context"),
        *fields(Supports, "supports"),
        *fields(Run, "run"),
        *fields(Collect, "collect"),
    ]


# The harness keeps pointers into these.
strings: dict[str, Array[c_char]] = {}


def lasting_string(text: str) -> int:
    return addressof(strings.setdefault(text, create_string_buffer(text.encode(errors="replace"))))


def described(error: BaseException) -> int:
    """The exception, and then its traceback from the user's code on."""
    frames = error.__traceback__
    while frames and Path(frames.tb_frame.f_code.co_filename).parent == Path(__file__).parent:
        frames = frames.tb_next
    lines = traceback.format_exception(type(error), error, frames)
    return lasting_string("".join([*lines[-1:], *lines[:-1]]).rstrip())


class Adapter:
    """Runs a peer, which writes into the harness's buffers. The harness passes it as `self`."""

    def __init__(self, peer: sortlab.Peer, on_gpu: bool) -> None:
        self.peer, self.on_gpu = peer, on_gpu
        self.name = getattr(peer.function, "__name__", "")
        self.promises = (
            PEER
            + STABLE * peer.stable
            + OVERWRITES_INPUT * peer.overwrites_input
            + NEVER_WAITS * peer.never_waits
            + UNORDERED * peer.unordered
        )
        self.configs: Sequence[tuple[str, int]] = ()  # names and promises
        self.paths: dict[sortlab.Problem, str] = {}

    def call(self, call: sortlab.Call, config: int) -> str:
        """Returns the path."""
        self.peer.function(call)
        if call.problem not in self.paths:
            capturable = self.on_gpu and self.peer.never_waits
            kernels = kernels_of(lambda: self.peer.function(call), call.stream) if capturable else []
            self.paths[call.problem] = "+".join(kernels) or "python"
        return self.paths[call.problem]

    def finish_calls(self) -> None:
        """What is left to do once the timer has stopped."""

    def supports(self, raw: Any) -> bool:
        peer, problem = self.peer, problem_of(raw.contents)
        try:
            return bool(problem.key in peer.keys and problem.value in peer.values and peer.supports(problem))
        except BaseException:
            traceback.print_exc()
            os._exit(1)  # the supervisor records the crash

    def run(self, raw: Any, arrays: Any, count: int, stream: int | None, path: Any) -> int | None:
        problem = problem_of(raw.contents)
        try:
            call = call_of(problem, raw.contents, arrays[:count], stream or 0, self.on_gpu)
            path[0] = lasting_string(self.call(call, raw.contents.config))
        except BaseException as error:
            return described(error)
        return None

    def collect(self) -> int | None:
        try:
            self.finish_calls()
        except BaseException as error:
            return described(error)
        return None

    def as_variant(self) -> ScriptedVariant:
        peer = self.peer
        configs = [RawConfig(name.encode(), 0, promises) for name, promises in self.configs]
        return ScriptedVariant(
            self.name.encode(),
            (peer.function.__doc__ or "a Python function").strip().split("\n")[0].encode(),
            f"{' '.join(peer.keys)} keys with the values {' '.join(peer.values)}".encode(),
            peer.library.encode() or None,
            sortlab.OPS.index(peer.op),
            self.promises,
            sortlab.FLOAT_ORDERS.index(peer.float_order),
            SEGMENTED * peer.segments,
            (RawConfig * (len(configs) + 1))(*configs) if configs else None,
            self,
            Supports(Adapter.supports),
            Run(Adapter.run),
            Collect(Adapter.collect),
        )
