"""The rules of docs/architecture.md."""

import graphlib
import re

import pytest

from conftest import BUILD, ROOT, shell

LAYER_TABLE = re.search(r"^\| Layer .*?(?=\n\n)", (ROOT / "docs/architecture.md").read_text(), re.M | re.S)[0]
LAYERS = re.findall(r"`(\w+)/`", "".join(line.split("|")[1] for line in LAYER_TABLE.splitlines()))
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


def test_no_two_files_of_the_ptx_interpreter_call_each_other():
    sources = sorted(ROOT.glob("harness/backends/ptx/run/*.c"))
    objects = [BUILD / "c" / path.relative_to(ROOT).with_suffix(".o") for path in sources]
    if not objects[0].exists():
        pytest.skip("needs nvcc")
    symbols = [line.split()[:3] for line in shell("nm", "-AgP", *objects, cwd=ROOT).splitlines()]
    home = {name: file for file, name, kind in symbols if kind != "U"}
    calls = graphlib.TopologicalSorter()
    for file, name, kind in symbols:
        if kind == "U" and name in home:
            calls.add(file, home[name])
    assert len(list(calls.static_order())) > 10


def test_only_the_files_of_operations_name_one():
    names = "|".join(path.stem.upper() for path in ROOT.glob("harness/ops/*.c"))
    naming = {path.parent.name for path in HARNESS if re.search(rf"\bSORTLAB_({names})\b", path.read_text())}
    assert names and naming <= {"ops"}


def test_no_folder_of_kernels_has_more_than_16_files():
    for folder in (path for path in ROOT.glob("algos/**") if path.is_dir()):
        assert sum(path.is_file() for path in folder.iterdir()) <= 16, folder
