"""Ordering the rows of a table by several columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .arrays import Arrays
from .calls import key_of, require_one_device, require_vector
from .dispatch import Backend, apply
from .library import binding, library_for, run
from .operations import boolean, is_bool, require_array

MOST_COLUMNS = 16
PARTS = ("data", "validity", "offsets")


@dataclass(frozen=True)
class Column:
    """A column in Arrow's layout.

    `data` holds numbers, or with `offsets` the bytes of strings: string i is data[offsets[i]:offsets[i + 1]].
    `validity` is a uint8 bitmap whose bits, from the lowest, are 0 for the nulls; or a bool for each row.
    """

    data: Any
    validity: Any = None
    offsets: Any = None
    descending: bool = False
    nulls_first: bool = False


def flags_of(name: str, given: bool | Sequence[bool] | None, columns: list[Column]) -> list[bool]:
    if given is None:
        return [boolean(name, getattr(column, name)) for column in columns]
    flags = [given] * len(columns) if is_bool(given) or not isinstance(given, Sequence) else given
    if len(flags) != len(columns):
        raise ValueError(f"{name} has {len(flags)} entries, but there are {len(columns)} columns")
    return [boolean(name, flag) for flag in flags]


def rows_of(arrays: Arrays, name: str, column: Column) -> int:
    if column.offsets is None:
        return len(column.data)
    if arrays.type_name(column.offsets.dtype) not in ("int32", "int64"):
        raise TypeError(
            f"{name}.offsets must be int32 or int64, and not {arrays.type_name(column.offsets.dtype)}"
        )
    if arrays.type_name(column.data.dtype) not in ("uint8", "int8"):
        raise TypeError(
            f"{name}.data must be the strings' bytes, and not {arrays.type_name(column.data.dtype)}"
        )
    if len(column.offsets) == 0:
        raise ValueError(f"{name}.offsets must have one more entry than there are rows, but is empty")
    return len(column.offsets) - 1


def bitmap_of(arrays: Arrays, name: str, validity: Any, n: int) -> Any:
    kind, size = arrays.type_name(validity.dtype), (n + 7) // 8
    if kind not in ("uint8", "bool"):
        raise TypeError(f"{name}.validity must be a uint8 bitmap or bools, and not {kind}")
    if len(validity) < size if kind == "uint8" else len(validity) != n:
        raise ValueError(f"{name}.validity has {len(validity)} items of {kind}, but the column has {n} rows")
    if kind == "uint8" and len(validity) == n > 1:
        raise ValueError(f"{name}.validity has a byte for each row; pass bools, or a bitmap of {size} bytes")
    if kind == "uint8":
        return validity
    bitmap = arrays.empty(validity, (size,), "uint8")
    bitmap[...] = 0
    for bit in range(8):
        own = arrays.viewed_as(arrays.contiguous(validity[bit::8]), "uint8")
        bitmap[: len(own)] |= own << bit
    return bitmap


def order_rows(arrays: Arrays, columns: list[Column]) -> Any:
    first = columns[0].data
    device = arrays.device_number(first)
    named, described, lengths = {}, [], []
    with arrays.current(device):
        for i, column in enumerate(columns):
            name = f"columns[{i}]"
            for part in PARTS:
                if (x := getattr(column, part)) is not None:
                    require_one_device(arrays, first, x)
                    require_vector(f"{name}.{part}", x)
                    named[f"{name}.{part}"] = arrays.readable(x, device)
            lengths.append(rows_of(arrays, name, column))
            if lengths[i] != lengths[0]:
                raise ValueError(f"{name} has {lengths[i]} rows, but columns[0] has {lengths[0]}")
            if column.validity is not None:
                named[f"{name}.validity"] = bitmap_of(arrays, name, named[f"{name}.validity"], lengths[0])
            described.append(
                binding().column(
                    key_of(arrays, column.data.dtype),
                    column.descending,
                    column.nulls_first,
                    column.validity is not None,
                    0 if column.offsets is None else column.offsets.itemsize,
                    len(column.data),
                )
            )
        problem = binding().pose_table(lengths[0], described)
        named["values_out"] = arrays.empty(first, (lengths[0],), "int64")
        run(arrays, device, binding().Plan(library_for(device), "order_by", "auto", problem), named)
    return named["values_out"]


def order_by(
    columns: Sequence[Any],
    descending: bool | Sequence[bool] | None = None,
    nulls_first: bool | Sequence[bool] | None = None,
    *,
    backend: Backend = None,
) -> Any:
    """The int64 row numbers of a table in its stable order. The first column matters most.

    A column is a vector of numbers, or a `Column`, which may also have strings and nulls. `descending` and
    `nulls_first` are a bool for all columns or one for each, and replace what a `Column` says.
    With strings, the call waits for the GPU. There, bad offsets fail a device-side assertion.
    """
    if not isinstance(columns, (list, tuple)):
        raise TypeError(f"columns must be a list or a tuple, and not a {type(columns).__name__}")
    if not 1 <= len(columns) <= MOST_COLUMNS:
        raise ValueError(f"order_by takes from 1 to {MOST_COLUMNS} columns, and not {len(columns)}")
    given = [column if isinstance(column, Column) else Column(column) for column in columns]
    for column in given:
        require_array(column.data)
    flags = list(zip(flags_of("descending", descending, given), flags_of("nulls_first", nulls_first, given)))

    def on_views(_: Any, arrays: Arrays, *views: Any) -> tuple[Any, None]:
        parts = zip(*(views[part :: len(PARTS)] for part in range(len(PARTS))))
        return order_rows(
            arrays,
            [Column(data, validity, offsets, *its) for (data, validity, offsets), its in zip(parts, flags)],
        ), None

    return apply(on_views, backend, *(getattr(column, part) for column in given for part in PARTS))[0]
