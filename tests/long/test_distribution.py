"""From the tarball and from a clone, with the sources gone. `make test-install` runs it; it builds twice."""

import json
import os
import shutil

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
