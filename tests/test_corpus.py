"""The corpus of real arrays, as far as it can be tested without downloading it."""

import configparser
import runpy

import numpy as np

from conftest import ROOT

EXPAND = runpy.run_path(ROOT / "tools/real_data/expand.py")


def test_windows_order_as_their_bytes_do():
    text = np.random.default_rng(1).bytes(100)
    for length in (4, 8):
        keys = EXPAND["windows"](np.frombuffer(text, np.uint8), length, 8, 90)
        assert keys.itemsize == length
        assert keys.tolist() == [int.from_bytes(text[i : i + length], "big") for i in range(90)]


def test_a_canonical_kmer_is_the_lesser_of_its_two_strands():
    bases = np.random.default_rng(1).integers(4, size=100, dtype=np.uint8)
    kmers = ["".join(map(str, bases[i : i + 21])) for i in range(60)]
    wanted = [int(min(kmer, kmer[::-1].translate(str.maketrans("0123", "3210"))), 4) for kmer in kmers]
    assert EXPAND["canonical_kmers"](bases, 21, 60).tolist() == wanted


def test_a_geohash_starts_as_the_published_one_does():
    (key,) = EXPAND["geohashes"](np.array([57.64911]), np.array([10.40744])).tolist()
    letters = ["0123456789bcdefghjkmnpqrstuvwxyz"[key >> shift & 31] for shift in range(55, 0, -5)]
    assert "".join(letters) == "u4pruydqqvj"


def test_groups_become_segments_that_keep_their_order():
    made = EXPAND["grouped"]("a", np.array([9, 8, 7, 6]), np.array([5, 2, 5, 2]))
    assert {name: array.tolist() for name, array in made.items()} == {
        "a": [8, 6, 9, 7],
        "a_offsets": [0, 2, 4],
    }


def test_lines_of_code_keep_their_quotes_and_commas_as_cells(fast, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools/real_data")
    write_lines = runpy.run_path(ROOT / "tools/real_data/tables.py")["write_lines"]
    write_lines(b'f(a, b)\n\n"""\n  x = 1\r\nf(a, "b")\n', fast.folder / "lines.csv")
    fast("apply --op order_by --input lines.csv --order-by line:string --out out")
    assert np.load(fast.folder / "out/values.npy").tolist() == [2, 1, 3, 0]


def test_no_source_is_in_both_halves_of_the_experiment():
    experiment = configparser.ConfigParser()
    experiment.read(ROOT / "experiments/real_data.ini")
    sweeps = [(name.split("_")[0], keys["family"]) for name, keys in experiment.items() if "input" in keys]
    assert len(set(sweeps)) == len(dict(sweeps)) >= 6
