"""What figures and tables call variants, columns and numbers."""

from __future__ import annotations

from collections.abc import Iterable

from runs import Row
from spec import Spec

VARIANT_NAMES = {
    "auto": "sortlab auto",
    "bitonic": "bitonic network",
    "bitonic_packed": "bitonic, 64-bit words",
    "bitonic_prefix": "bitonic, key prefixes",
    "block_radix": "block radix sort",
    "byte_radix": "byte radix sort",
    "counting_sort": "counting sort",
    "rank_sort": "rank sort",
    "size_dispatch": "PyTorch's size rule",
    "warp_merge": "warp merge sort",
    "warp_merge_skip": "warp merge sort, padding skipped",
    "radix_msd": "MSD radix sort",
    "radix_msd_stable": "stable MSD radix sort",
    "radix_in_cache": "radix sort in cache",
    "radix_one_pass": "one-pass radix sort",
    "radix_one_pass_materialized": "one-pass radix sort, stored indices",
    "radix_double_buffer": "count, scan and scatter",
    "sample_sort": "sample sort",
    "splitter_sort": "sample sort by levels",
    "splitter_merge": "sample sort by comparisons",
    "by_sample": "sort chosen by a sample",
    "counting_rows_16": "counting sort of rows, 16 bits",
    "counting_sort_16": "counting sort, 16 bits",
    "merge_sort_multiway": "four-way merge sort",
    "merge_sort_padded": "merge sort, padding sorted",
    "merge_sort_skip": "merge sort, padding skipped",
    "merge_sort_exact": "merge sort, no padding",
    "segment_per_block": "one block a segment",
    "segments_as_words": "segments as one array",
    "header": "the C++ header",
    "segmented_classes": "segments by class",
    "full_sort": "full sort",
    "group_maxima": "group maxima",
    "sample_filter": "sample and filter",
    "radix_select": "radix select",
    "warp_select": "warp select",
    "merge_path": "merge path",
    "merge_path_fused": "merge path, fused",
    "partition_dual": "two outputs",
    "partition_single": "one output",
    "partition_in_place": "in place",
    "partition_two_pass": "two passes",
    "partition_recount": "recount in each block",
    "partition_resident": "resident grid",
    "compare_rows": "merge sort by comparator",
    "cub_comparator": "CUB merge sort by comparator",
    "cub_each_column": "CUB radix sort for each column",
    "cub_packed_words": "CUB radix sort of packed words",
    "flashinfer_topk": "FlashInfer top-k",
    "cub_rows": "CUB warp or block sort",
    "cub_segmented": "CUB segmented sort",
    "cub_segmented_radix": "CUB segmented radix sort",
    "cub_radix": "CUB radix sort",
    "cub_radix_double_buffer": "CUB radix sort, double buffer",
    "cub_radix_loop": "CUB radix sort, row by row",
    "cub_radix_row_words": "CUB radix sort, all rows at once",
    "cub_radix_words": "CUB radix sort of words",
    "cub_merge_sort": "CUB merge sort",
    "cub_merge": "CUB merge",
    "cub_partition": "CUB, one output",
    "cub_partition_dual": "CUB, two outputs",
    "cub_top_k": "CUB top-k",
    "cub_batched_top_k": "CUB batched top-k",
    "torch_sort": "torch.sort",
    "torch_topk": "torch.topk",
}
COLUMN_NAMES = {
    "n": "n (items in a row)",
    "dist": "distribution",
    "time_us": "time (µs)",
    "wall_us": "wall time (µs)",
    "gkeys_per_s": "throughput (G keys/s)",
    "floor_us": "copy floor",
    "floor_gkeys_per_s": "copy floor",
    "floor_share": "share of copy bandwidth",
    "speedup": "speedup over the baseline",
    "comparison_bound": "lower bound",
    "comparisons_over_bound": "comparisons / lower bound",
    "padding_comparisons": "comparisons with padding",
    "scratch_bytes": "scratch (bytes)",
}
VALUE_NAMES = {"none": "keys only", "index": "with indices", "index64": "with 64-bit indices"}
# Their values need no heading.
SELF_EXPLAINING = {
    "variant",
    "key",
    "dist",
    "sweep",
    "family",
    "by",
    "order",
    "gpu",
    "run",
    "input",
    "segments",
}
SIZES = ("n", "rows", "k")
LEAST_POWER = 2**14  # below this, digits are as short as a power


def literal(text: str) -> str:
    """Keeps matplotlib from reading users' text as mathematics."""
    return text.replace("$", r"\$")


def is_power_of_two(text: str) -> bool:
    return text.isdecimal() and int(text) > 0 and int(text) & (int(text) - 1) == 0


def as_power(text: str) -> str:
    return f"2^{int(text).bit_length() - 1}"


def short_number(text: str) -> str:
    return as_power(text) if is_power_of_two(text) and int(text) >= LEAST_POWER else text


def large_number(text: str) -> str:
    """Nobody reads seven digits at a glance."""
    return text if len(text) < 7 else as_power(text) if is_power_of_two(text) else f"{int(text):,}"


def suit_powers(cells: Iterable[str]) -> bool:
    """Below a million, an axis shows powers of two only if all of its numbers are such."""
    numbers = [cell for cell in cells if cell]
    return all(map(is_power_of_two, numbers)) and max(map(int, numbers), default=0) >= LEAST_POWER


class Wording:
    """The words for some rows, as plain text. The figure's own `labels` come first."""

    def __init__(self, spec: Spec, rows: list[Row], readable_variants: bool = True) -> None:
        self.spec = spec
        self.variant_names = VARIANT_NAMES if readable_variants else {}
        self.in_powers = {column for column in SIZES if suit_powers(row[column] for row in rows)}

    def column(self, name: str) -> str:
        return self.spec.own_label(name) or COLUMN_NAMES.get(name, name.replace("_", " "))

    def cell(self, column: str, value: str) -> str:
        if own := self.spec.own_label(value):
            return own
        if column == "variant":
            name, _, config = value.partition("@")
            known = self.spec.own_label(name) or self.variant_names.get(name)
            return value if not known else f"{known} ({config})" if config else known
        if value and column in self.in_powers:
            return as_power(value)
        return large_number(value) if column in SIZES and value.isdecimal() else value

    def phrase(self, column: str, value: str) -> str:
        if column in SELF_EXPLAINING or self.spec.own_label(value):
            return self.cell(column, value)
        if column == "value":
            return VALUE_NAMES.get(value, f"{value} values")
        return f"{column.replace('_', ' ')} = {self.cell(column, value)}"

    def describe(self, columns: list[str], values: tuple[str, ...]) -> str:
        return ", ".join(self.phrase(column, value) for column, value in zip(columns, values) if value)

    def tick(self, columns: list[str], values: tuple[str, ...]) -> str:
        """One column is named by its axis."""
        return self.cell(columns[0], values[0]) if len(columns) == 1 else self.describe(columns, values)
