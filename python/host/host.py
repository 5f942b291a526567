"""host.py LIBRARY ARGUMENT...: runs a sortlab command inside Python, so that it can call Python peers.

The harness forks its worker before it asks for any peer, so by then no library has touched CUDA or started
a thread.
"""

from __future__ import annotations

import os
import runpy
import signal
import sys
import traceback
from ctypes import (
    CDLL,
    CFUNCTYPE,
    POINTER,
    Array,
    Structure,
    addressof,
    byref,
    c_bool,
    c_char,
    c_char_p,
    c_int,
    c_void_p,
    create_string_buffer,
    py_object,
)
from typing import Any

import sortlab
from contract import RawArray, call_of, problem_of
from kernel_names import kernels_of
from sortlab.structs import SEGMENTED, RawProblem, fields

STABLE, OVERWRITES_INPUT, PEER, NEVER_WAITS, UNORDERED = 1, 2, 32, 64, 128
Supports = CFUNCTYPE(c_bool, py_object, POINTER(RawProblem))
Run = CFUNCTYPE(c_void_p, py_object, POINTER(RawProblem), POINTER(RawArray), c_int, c_void_p)


class ScriptedVariant(Structure):
    """script of harness/backends/calls.h."""

    _fields_ = [
        *fields(c_char_p, "name summary serves library"),
        *fields(c_int, "op promises float_order features"),
        *fields(py_object, "context"),
        *fields(Supports, "supports"),
        *fields(Run, "run"),
    ]


Add = CFUNCTYPE(None, POINTER(ScriptedVariant))
Loader = CFUNCTYPE(c_void_p, c_char_p, c_bool, Add)

# The harness keeps pointers into these.
strings: dict[str, Array[c_char]] = {}
variants: list[ScriptedVariant] = []


def lasting_string(text: str) -> int:
    return addressof(strings.setdefault(text, create_string_buffer(text.encode(errors="replace"))))


class Adapter:
    """The context of a peer, which the harness passes as `self` to the two functions."""

    def __init__(self, peer: sortlab.Peer, on_gpu: bool) -> None:
        self.peer, self.on_gpu = peer, on_gpu
        self.paths: dict[sortlab.Problem, int] = {}

    def supports(self, raw: Any) -> bool:
        peer, problem = self.peer, problem_of(raw.contents)
        try:
            return bool(
                problem
                and problem.key in peer.keys
                and problem.value in peer.values
                and peer.supports(problem)
            )
        except BaseException:
            traceback.print_exc()
            os._exit(1)  # the supervisor records the crash

    def run(self, raw: Any, arrays: Any, count: int, stream: int) -> int | None:
        problem = problem_of(raw.contents)
        assert problem
        call = call_of(problem, raw.contents, arrays[:count], stream, self.on_gpu)
        try:
            self.peer.function(call)
            if problem not in self.paths:
                capturable = self.on_gpu and self.peer.never_waits
                kernels = kernels_of(lambda: self.peer.function(call), stream) if capturable else []
                self.paths[problem] = lasting_string("+".join(kernels) or "python")
        except BaseException:
            traceback.print_exc()
            return None
        return self.paths[problem]


def variant_of(peer: sortlab.Peer, on_gpu: bool) -> ScriptedVariant:
    return ScriptedVariant(
        peer.function.__name__.encode(),
        (peer.function.__doc__ or "a Python peer").strip().split("\n")[0].encode(),
        f"{' '.join(peer.keys)} keys with the values {' '.join(peer.values)}".encode(),
        peer.library.encode() or None,
        sortlab.OPS.index(peer.op),
        PEER
        + STABLE * peer.stable
        + OVERWRITES_INPUT * peer.overwrites_input
        + NEVER_WAITS * peer.never_waits
        + UNORDERED * peer.unordered,
        sortlab.FLOAT_ORDERS.index(peer.float_order),
        SEGMENTED * peer.segments,
        Adapter(peer, on_gpu),
        Supports(Adapter.supports),
        Run(Adapter.run),
    )


def load(path: bytes, on_gpu: bool, add: Any) -> int | None:
    sortlab.registered.clear()
    sys.path.append(os.path.dirname(os.fsdecode(path)))  # noqa: PTH120
    try:
        runpy.run_path(os.fsdecode(path))
    except BaseException as error:
        if not isinstance(error, ImportError):
            traceback.print_exc()
        return lasting_string(f"{type(error).__name__}: {error}")
    for peer in sortlab.registered:
        variants.append(variant_of(peer, on_gpu))
        add(byref(variants[-1]))
    return None


def main(library: str, *arguments: str) -> None:
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    words = [b"sortlab", *map(os.fsencode, arguments)]
    os._exit(CDLL(library).sortlab_main(len(words), (c_char_p * (len(words) + 1))(*words), Loader(load)))


if __name__ == "__main__":
    main(*sys.argv[1:])
