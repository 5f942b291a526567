"""Installing with make and with pip. `make test-install` runs it; it builds four times."""

import json
import os
import shutil
import sys

import pytest

from conftest import ROOT
from test_extending import shell


@pytest.mark.parametrize("source", ["tarball", "clone"])
def test_the_installed_command_runs_and_plots_without_its_sources(tmp_path, source):
    checkout = tmp_path / "checkout"
    if source == "clone":
        shell("git", "clone", "-q", f"file://{ROOT}", checkout, cwd=tmp_path)
    else:
        checkout.mkdir()
        tarball = shell("make", "dist", f"BUILD={tmp_path}/build", cwd=ROOT).split()[-1]
        shell("tar", "-xzf", tarball, "--strip-components=1", cwd=checkout)
    shell("make", f"-j{os.cpu_count()}", "install", f"PREFIX={tmp_path}/prefix", "NVCC=", cwd=checkout)
    shutil.rmtree(checkout)
    report = shell(tmp_path / "prefix/bin/sortlab", "experiment", "small_sizes", "--out", "out", cwd=tmp_path)
    assert " 0 failed" in report and (tmp_path / "out/figures/comparisons.pdf").exists()
    assert (
        json.loads((tmp_path / "out/run.json").read_text())["commit"]
        == shell("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    )


@pytest.mark.parametrize("source", ["git", "sdist"])
def test_pip_installs_the_command_and_the_package(tmp_path, source):
    """Building a wheel from the sdist is what `build` does by default."""
    python = tmp_path / "venv/bin/python"
    shell(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    wanted = f"git+file://{ROOT}"
    if source == "sdist":
        shell(python, "-m", "pip", "install", "build", cwd=tmp_path)
        shell(python, "-m", "build", "--outdir", "dist", ROOT, cwd=tmp_path, NVCC="")
        (wanted,) = tmp_path.glob("dist/*.whl")
    shell(python, "-m", "pip", "install", wanted, cwd=tmp_path, NVCC="")
    report = shell(
        python.with_name("sortlab"), "experiment", "small_sizes", "--out", "out", cwd=tmp_path, PYTHON=""
    )
    assert " 0 failed" in report and (tmp_path / "out/figures/comparisons.pdf").exists()
    script = "import numpy, sortlab; print(sortlab.top_k(numpy.array([3, 1, 9]), 2, backend='emu')[1])"
    assert shell(python, "-c", script, cwd=tmp_path) == "[2 0]\n"
