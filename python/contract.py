"""The structs of sortlab.h as ctypes sees them, and their translation into a Problem and a Call."""

from __future__ import annotations

from ctypes import Structure, c_bool, c_int, c_int64, c_uint8, c_uint32, c_void_p
from typing import Any

from sortlab import KEYS, OPS, VALUES, Array, Call, Problem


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
    ]


class RawBuffers(Structure):
    _fields_ = [
        *fields(c_uint32, "size"),
        *fields(c_void_p, "keys_in values_in right_keys right_values flags table"),
        *fields(c_void_p, "keys_out values_out rejected_keys rejected_values selected_count"),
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
    )


def typestr_of(key: str) -> str:
    return {"i128": "|V16", "bf16": "<i2"}.get(key) or f"<{key[0]}{int(key[1:]) // 8}"


def call_of(problem: Problem, raw: RawProblem, buffers: RawBuffers, stream: int, on_gpu: bool) -> Call:
    key = typestr_of(problem.key)
    # Indices are signed, since that is what the libraries make.
    value = {"u32": "<u4", "u64": "<u8", "index": "<i4"}.get(problem.value, "<i8")
    whole = (problem.rows, problem.n) if problem.op == "sort" else (problem.n,)
    left = (problem.left_n,) if problem.op == "merge" else whole
    right = (problem.n - problem.left_n,)
    layouts = {
        "keys_in": (left, key),
        "values_in": (left, value),
        "right_keys": (right, key),
        "right_values": (right, value),
        "flags": (whole, "<u1"),
        "keys_out": (whole, key),
        "values_out": (whole, value),
        "rejected_keys": (whole, key),
        "rejected_values": (whole, value),
        "selected_count": ((1,), "<i8"),
    }
    arrays: dict[str, Any] = {
        name: Array(getattr(buffers, name), *layout, on_gpu)
        for name, layout in layouts.items()
        if getattr(buffers, name)
    }
    has_threshold = problem.op == "partition" and not problem.by_flags and not raw.unbounded
    return Call(
        problem, stream, threshold=bytes(raw.threshold)[: int(key[2:])] if has_threshold else None, **arrays
    )
