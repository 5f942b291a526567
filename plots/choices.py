"""The tables by which `auto` chooses, algos/OPERATION/choices.inc, put into words for the manual."""

from __future__ import annotations

import re
from pathlib import Path

from markup import Table
from wording import short_number

HEADINGS = ["Keys", "Values", "Shape", "n", "Digits", "GPU", "Variant"]
WORDS = {
    "ANY": "any",
    "TABLE": "table comparator",
    "NARROW_BITS": "bits of a narrow key",
    "WIDE_BITS": "bits of a wide key",
    "WORDS": "4 or 8 bytes",
}


def members(cell: str) -> str:
    return ", ".join(WORDS.get(name, name.lower().replace("_", " ")) for name in cell.split(" | "))


def span(least: str, most: str) -> str:
    if most == "ANY":
        return "any" if least == "0" else f"from {short_number(least)}"
    if least == most:
        return least
    return f"{'up' if least == '0' else short_number(least)} to {short_number(most)}"


def in_words(line: str) -> list[str]:
    _, variant, config, keys, values, shapes, *limits, gpu = line.replace('"', "").split(", ")
    return [
        *map(members, (keys, values, shapes)),
        span(*limits[:2]),
        span(*limits[2:]),
        "any" if gpu == "ANY" else f"sm_{gpu}",
        f"`{variant}@{config}`" if config else f"`{variant}`",
    ]


def choice_tables(algos: Path) -> dict[str, Table]:
    return {
        f"choices-{path.parent.name}": [
            HEADINGS,
            *map(in_words, re.findall(r"^CHOICE\((.*)\)$", path.read_text(encoding="utf-8"), re.MULTILINE)),
        ]
        for path in algos.glob("*/choices.inc")
    }
