"""Translating what the harness passes to a Python peer into a Problem and a Call."""

from __future__ import annotations

from collections.abc import Sequence
from ctypes import Structure, c_char_p, c_int, c_int64, c_void_p
from typing import Any

from sortlab import Array, Call, Problem
from sortlab.structs import KEYS, OPS, SEGMENTED, VALUES, RawProblem, fields


class RawArray(Structure):
    """script_array of harness/backends/calls.h."""

    _fields_ = [
        *fields(c_char_p, "field"),
        *fields(c_void_p, "at"),
        *fields(c_int64, "count rows"),
        *fields(c_int, "key"),
    ]


def problem_of(raw: RawProblem) -> Problem | None:
    """None if it asks for something that Python peers are not offered."""
    conversions = raw.left_key or raw.right_key or raw.left_value or raw.right_value
    if raw.has_bit_range or raw.comparator or raw.discard or conversions:
        return None
    return Problem(
        OPS[raw.op],
        KEYS[raw.key],
        VALUES[raw.value],
        raw.rows,
        raw.n,
        raw.descending,
        raw.left_n,
        bool(raw.select_by),
        raw.segments if raw.features & SEGMENTED else None,
        raw.k,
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
    has_threshold = problem.op == "partition" and not problem.by_flags and not raw.unbounded
    key_bytes = int(typestr_of(problem.key)[2:])
    return Call(
        problem, stream, threshold=bytes(raw.threshold)[:key_bytes] if has_threshold else None, **named
    )
