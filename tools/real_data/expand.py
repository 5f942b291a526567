"""expand.py SOURCES FOLDER: makes the arrays of experiments/real_data.ini from what fetch.py kept.

It needs no network.
"""

from __future__ import annotations

import importlib
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

Arrays = dict[str, Any]
WINDOWS = 2**24


def windows(symbols: Any, length: int, bits: int, count: int = WINDOWS) -> Any:
    """The `length` symbols from each position on, as an integer that orders as they do."""
    keys: Any = np.zeros(count, np.uint32 if length * bits <= 32 else np.uint64)
    for i in range(length):
        keys <<= bits
        keys |= symbols[i : i + count]
    return keys


def canonical_kmers(bases: Any, length: int, count: int = WINDOWS) -> Any:
    """The lesser of each k-mer and its reverse complement, as k-mer counters sort them."""
    other_strand = 3 - bases[: count + length - 1][::-1]
    return np.minimum(windows(bases, length, 2, count), windows(other_strand, length, 2, count)[::-1])


def grouped(name: str, keys: Any, groups: Any) -> Arrays:
    """A segment for each group, in which the keys keep their order."""
    sizes = np.unique(groups, return_counts=True)[1]
    offsets = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)
    return {name: keys[np.argsort(groups, kind="stable")], f"{name}_offsets": offsets}


def geohashes(latitudes: Any, longitudes: Any) -> Any:
    """60 bits, which alternate between the longitude and the latitude."""
    cells = [((longitudes + 180) / 360 * 2**30), ((latitudes + 90) / 180 * 2**30)]
    keys = np.zeros(len(latitudes), np.uint64)
    for bit in reversed(range(30)):
        for cell in cells:
            keys = keys << 1 | np.minimum(cell, 2**30 - 1).astype(np.uint64) >> bit & 1
    return keys


def generate_lineitem(sources: Path, names: Iterable[str]) -> Any:
    """Those columns of TPC-H's largest table, as a table of PyArrow."""
    parquet = importlib.import_module("pyarrow.parquet")
    with tempfile.TemporaryDirectory(dir=sources.parent) as work:
        with zipfile.ZipFile(sources / "tpchgen.whl") as wheel:
            program = Path(wheel.extract("tpchgen_cli-4.0.0.data/scripts/tpchgen-cli", work)).resolve()
        program.chmod(0o755)
        options = ["parquet", "--scale-factor=4", "--tables=lineitem", "--quiet"]
        subprocess.run([program, *options], cwd=work, check=True)
        return parquet.read_table(f"{work}/lineitem.parquet", columns=[f"l_{name}" for name in names])


def lineitem(sources: Path) -> Arrays:
    types = {"orderkey": "int64", "partkey": "int32", "suppkey": "int32", "shipdate": "int32"}
    types["extendedprice"] = "float64"
    table = generate_lineitem(sources, types)
    columns = {f"tpch_{name}": table[f"l_{name}"].cast(kind).to_numpy() for name, kind in types.items()}
    return columns | grouped("tpch_parts_by_order", columns["tpch_partkey"], columns["tpch_orderkey"])


def genomes(sources: Path) -> Arrays:
    bases = np.load(sources / "genomes.npz")["bases"]
    return {
        "genomes_15mers": windows(bases, 15, 2),
        "genomes_31mers": windows(bases, 31, 2),
        "genomes_canonical_21mers": canonical_kmers(bases, 21),
    }


def code(sources: Path) -> Arrays:
    text = np.load(sources / "code.npz")["text"]
    return {"code_4_bytes": windows(text, 4, 8), "code_8_bytes": windows(text, 8, 8)}


def gpt2(sources: Path) -> Arrays:
    return {f"gpt2_{name}": array for name, array in np.load(sources / "gpt2.npz").items()}


def flights(sources: Path) -> Arrays:
    table = np.load(sources / "flights.npz")
    arrived = ~np.isnan(table["delay"])
    return {f"flights_{name}": table[name] for name in ("departure", "delay", "distance")} | grouped(
        "flights_delay_by_aircraft", table["delay"][arrived], table["aircraft"][arrived]
    )


def places(sources: Path) -> Arrays:
    table = np.load(sources / "places.npz")
    return {
        "places_latitude": table["latitude"],
        "places_population": table["population"],
        "places_geohash": geohashes(table["latitude"], table["longitude"]),
    } | grouped("places_population_by_country", table["population"], table["country"])


def main(sources: Path, folder: Path) -> None:
    for source in (lineitem, genomes, code, gpt2, flights, places):
        for name, array in source(sources).items():
            np.save(folder / name, array)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
