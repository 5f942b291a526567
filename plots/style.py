"""How variants look, the same in every figure."""

from __future__ import annotations

import zlib
from dataclasses import dataclass

# Okabe and Ito's colour-blind-safe palette, and three of Paul Tol's. Its orange and red are moved apart.
BLACK, ORANGE, SKY, GREEN, BLUE, RED, PINK = (
    "#000000",
    "#E0B000",
    "#56B4E9",
    "#009E73",
    "#0072B2",
    "#CC2211",
    "#CC79A7",
)
INDIGO, OLIVE, WINE = "#332288", "#999933", "#882255"
GREY = "#777777"


@dataclass(frozen=True)
class Style:
    color: str
    marker: str
    line: str = "-"


# Peers are dashed. No two variants that can meet in a figure share both colour and marker.
STYLES = {
    "auto": Style(BLACK, "o"),
    "bitonic": Style(OLIVE, "v"),
    "bitonic_packed": Style(SKY, "s"),
    "bitonic_prefix": Style(BLUE, "D"),
    "block_radix": Style(PINK, "P"),
    "rank_sort": Style(WINE, "*"),
    "size_dispatch": Style(INDIGO, "x"),
    "warp_merge": Style(ORANGE, "^"),
    "warp_merge_skip": Style(GREEN, "<"),
    "radix_one_pass": Style(BLUE, "s"),
    "radix_one_pass_materialized": Style(SKY, "D"),
    "radix_msd": Style(ORANGE, "D"),
    "byte_radix": Style(WINE, "P"),
    "counting_sort": Style(SKY, "v"),
    "merge_sort_multiway": Style(PINK, "D"),
    "sample_sort": Style(OLIVE, "<"),
    "radix_double_buffer": Style(GREEN, "P"),
    "merge_sort_padded": Style(ORANGE, "v"),
    "merge_sort_skip": Style(INDIGO, "^"),
    "merge_sort_exact": Style(GREEN, "*"),
    "merge_path": Style(BLUE, "s"),
    "merge_path_fused": Style(GREEN, "^"),
    "partition_dual": Style(BLUE, "s"),
    "partition_single": Style(SKY, "D"),
    "partition_in_place": Style(GREEN, "^"),
    "partition_two_pass": Style(OLIVE, "v"),
    "partition_resident": Style(ORANGE, "*"),
    "segmented_classes": Style(BLUE, "s"),
    "segments_as_words": Style(ORANGE, "D"),
    "segment_per_block": Style(GREEN, "^"),
    "group_maxima": Style(BLUE, "s"),
    "radix_select": Style(ORANGE, "D"),
    "warp_select": Style(GREEN, "^"),
    "sample_filter": Style(PINK, "P"),
    "full_sort": Style(OLIVE, "v"),
    "cub_radix_words": Style(RED, "X", "--"),
    "compare_rows": Style(GREEN, "^"),
    "cub_each_column": Style(WINE, "d", "--"),
    "cub_comparator": Style(RED, "X", "--"),
    "cub_packed_words": Style(PINK, "h", "--"),
    "cub_top_k": Style(RED, "X", "--"),
    "cub_batched_top_k": Style(PINK, "h", "--"),
    "flashinfer_topk": Style(OLIVE, "<", "--"),
    "torch_topk": Style(WINE, "d", "--"),
    "cub_radix": Style(RED, "X", "--"),
    "cub_radix_double_buffer": Style(PINK, "h", "--"),
    "cub_merge_sort": Style(WINE, "p", "--"),
    "cub_merge": Style(RED, "X", "--"),
    "cub_partition": Style(PINK, "h", "--"),
    "cub_partition_dual": Style(RED, "X", "--"),
    "cub_rows": Style(RED, "X", "--"),
    "cub_segmented": Style(GREY, "h", "--"),
    "cub_segmented_radix": Style(PINK, "p", "--"),
    "cub_radix_row_words": Style(WINE, "X", "--"),
    "cub_radix_loop": Style(RED, "d", "--"),
    "torch_sort": Style(WINE, "d", "--"),
}
COLORS = [ORANGE, SKY, GREEN, BLUE, RED, PINK, INDIGO, OLIVE, WINE]
MARKERS = "1234+pd>H"
CONFIG_LINES = [":", "-."]


def style_of(label: str) -> Style:
    """A config keeps its variant's colour. Anything unlisted gets a style that depends on its name alone."""
    if label in STYLES:
        return STYLES[label]
    digest = zlib.crc32(label.encode())
    marker = MARKERS[digest // 16 % len(MARKERS)]
    variant = label.split("@")[0].split(" ")[0]
    suffix = zlib.crc32(label[len(variant) :].encode())
    if variant == label:
        return Style(COLORS[digest % len(COLORS)], marker)
    return Style(style_of(variant).color, marker, CONFIG_LINES[suffix // 2 % len(CONFIG_LINES)])
