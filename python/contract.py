"""The structs of sortlab.h as ctypes sees them, and their translation into a Problem and a Call."""

from __future__ import annotations

from collections.abc import Sequence
from ctypes import Structure, c_bool, c_char_p, c_int, c_int64, c_uint8, c_uint32, c_void_p
from typing import Any

from sortlab import KEYS, OPS, VALUES, Array, Call, Problem

SEGMENTED = 1


def fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class RawProblem(Structure):
    _fields_ = [
        *fields(c_uint32, "size op key value"),
        *fields(c_int64, "rows n"),
        *fields(c_int, "config record_bytes counter_start counter_step discard comparator"),
        *fields(c_bool, "descending has_bit_range"),
        *fields(c_int, "begin_bit end_bit"),
        *fields(c_int64, "left_n"),
        *fields(c_int, "left_key right_key left_value right_value select_by"),
        *fields(c_bool, "unbounded"),
        *fields(c_uint8 * 16, "threshold"),
        *fields(c_uint32, "features"),
        *fields(c_bool, "wide_offsets"),
        *fields(c_int64, "segments k"),
    ]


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
    return Array(raw.at, shape, typestr_of(KEYS[raw.key]) if raw.key else value, on_gpu)


def call_of(problem: Problem, raw: RawProblem, arrays: Sequence[RawArray], stream: int, on_gpu: bool) -> Call:
    named: dict[str, Any] = {array.field.decode(): array_of(array, problem, on_gpu) for array in arrays}
    has_threshold = problem.op == "partition" and not problem.by_flags and not raw.unbounded
    key_bytes = int(typestr_of(problem.key)[2:])
    return Call(
        problem, stream, threshold=bytes(raw.threshold)[:key_bytes] if has_threshold else None, **named
    )
