"""Translating what the harness passes to a Python peer into a Problem and a Call."""

from __future__ import annotations

from collections.abc import Sequence
from ctypes import Structure, c_char_p, c_int, c_int64, c_void_p, string_at
from typing import Any

from sortlab import KEYS, OPS, VALUES, Array, Call, Problem


def fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class RawProblem(Structure):
    """script_problem of harness/backends/calls.h."""

    _fields_ = [
        *fields(c_int64, "op key value rows n descending left_n by_flags segments k unordered config"),
        *fields(c_void_p, "threshold"),
    ]


class RawArray(Structure):
    """script_array of harness/backends/calls.h."""

    _fields_ = [
        *fields(c_char_p, "field"),
        *fields(c_void_p, "at"),
        *fields(c_int64, "count rows"),
        *fields(c_int, "key"),
    ]


def problem_of(raw: RawProblem) -> Problem:
    return Problem(
        OPS[raw.op],
        KEYS[raw.key],
        VALUES[raw.value],
        raw.rows,
        raw.n,
        bool(raw.descending),
        raw.left_n,
        bool(raw.by_flags),
        raw.segments if raw.segments >= 0 else None,
        raw.k,
        bool(raw.unordered),
    )


def typestr_of(key: str) -> str:
    return {"i128": "|V16", "bf16": "<i2"}.get(key) or f"<{key[0]}{int(key[1:]) // 8}"


def array_of(raw: RawArray, problem: Problem, on_gpu: bool) -> Array:
    # Indices are signed, since that is what the libraries make.
    value = {"u32": "<u4", "u64": "<u8", "index": "<i4"}.get(problem.value, "<i8")
    shape = (raw.rows, raw.count // raw.rows) if raw.rows > 0 else (raw.count,)
    return Array(
        raw.at, shape, typestr_of(KEYS[raw.key]) if raw.key else value, on_gpu, KEYS[raw.key] == "bf16"
    )


def call_of(problem: Problem, raw: RawProblem, arrays: Sequence[RawArray], stream: int, on_gpu: bool) -> Call:
    named: dict[str, Any] = {array.field.decode(): array_of(array, problem, on_gpu) for array in arrays}
    key_bytes = int(typestr_of(problem.key)[2:])
    return Call(
        problem, stream, threshold=string_at(raw.threshold, key_bytes) if raw.threshold else None, **named
    )
