"""The rules of docs/architecture.md."""

import graphlib
import re

from conftest import ROOT

LAYERS = "base data case backends inputs check measure plan search ops results experiment run cli".split()
HARNESS = sorted(ROOT.glob("harness/**/*.[ch]"))


def includes_of(path):
    return re.findall(r'^#include "(.+)"', path.read_text(), re.M)


def test_no_include_runs_upward_between_the_folders_of_the_harness():
    for path in HARNESS:
        own = LAYERS.index(path.relative_to(ROOT).parts[1])
        for folder in (name.split("/")[0] for name in includes_of(path)):
            assert folder not in LAYERS[own + 1 :], f"{path} includes from {folder}"


def test_no_two_modules_include_each_other():
    needs = {}
    for top in (ROOT / "harness", ROOT / "algos"):
        for path in (path for path in top.rglob("*") if path.suffix in (".c", ".h", ".cuh")):
            module = str(path.relative_to(top).with_suffix(""))
            needs.setdefault(module, set()).update(
                {name.rsplit(".")[0] for name in includes_of(path)} - {module}
            )
    assert len(list(graphlib.TopologicalSorter(needs).static_order())) > 100


def test_only_the_files_of_operations_name_one():
    names = "|".join(path.stem.upper() for path in ROOT.glob("harness/ops/*.c"))
    naming = {path.parent.name for path in HARNESS if re.search(rf"\bSORTLAB_({names})\b", path.read_text())}
    assert names and naming <= {"ops"}


def test_no_folder_of_kernels_has_more_than_16_files():
    for folder in (path for path in ROOT.glob("algos/**") if path.is_dir()):
        assert sum(path.is_file() for path in folder.iterdir()) <= 16, folder
