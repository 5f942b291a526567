"""sortlab.h as ctypes sees it. tests/test_package.py holds the two together."""

from __future__ import annotations

from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_int,
    c_int64,
    c_size_t,
    c_uint8,
    c_uint32,
    c_void_p,
    sizeof,
)
from typing import Any

OPS = ["sort", "merge", "partition", "top_k"]
KEYS = "same i8 u8 i16 u16 i32 u32 i64 u64 i128 f16 bf16 f32 f64".split()
VALUES = "none u32 u64 index index64 counter record".split()
FLOAT_ORDERS = ["nans_last", "nans_by_bits", "nans_unsupported", "nans_always_last"]
STATUSES = ["ok", "unsupported", "bad_buffers", "bad_scratch", "launch_failed"]
INPUT_ERRORS = ["input_ok", "bad_offset", "unsorted_left", "unsorted_right", "bad_table_index"]
ERROR_POSITION_BITS = 56
SEGMENTED, BY_FLAGS, SCRATCH_ALIGNMENT, CUDA_ERROR_SHIFT = 1, 1, 256, 16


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
        *fields(c_int64, "segments k table_entries"),
        *fields(c_uint32, "seed"),
    ]


class RawBuffers(Structure):
    _fields_ = [
        *fields(c_uint32, "size"),
        *fields(c_void_p, "keys_in values_in right_keys right_values flags table"),
        *fields(c_void_p, "keys_out values_out rejected_keys rejected_values selected_count scratch"),
        *fields(c_size_t, "scratch_bytes"),
        *fields(c_void_p, "tally offsets error"),
    ]


class RawResult(Structure):
    _fields_ = [*fields(c_uint32, "status notes"), *fields(c_char_p, "path")]


class RawVariant(Structure):
    _fields_ = [
        *fields(c_uint32, "abi_version size"),
        *fields(c_char_p, "name summary serves"),
        *fields(c_uint32, "op promises float_order layout"),
        *fields(c_void_p, "configs edges"),
        *fields(CFUNCTYPE(c_bool, POINTER(RawProblem)), "supports"),
        *fields(CFUNCTYPE(c_size_t, POINTER(RawProblem)), "scratch_bytes"),
        *fields(CFUNCTYPE(RawResult, POINTER(RawProblem), POINTER(RawBuffers), c_void_p), "run"),
        *fields(c_uint32, "features"),
    ]


PROBLEM_BYTES, BUFFERS_BYTES = sizeof(RawProblem), sizeof(RawBuffers)
