"""`profile` and the machine code of a run, on the GPU. test_ptx.py has the same without one."""

import csv
import os
import shutil

import pytest

from conftest import BUILD, ROOT, Sortlab, shell


def kernels_in(folder):
    with (folder / "kernels.csv").open() as file:
        return list(csv.DictReader(file))


@pytest.mark.alone_on_gpu
def test_the_kernels_of_a_call_add_up_to_its_time(gpu):
    done = gpu("profile --variant radix_one_pass,cub_radix --n 2^24 --no-counters --out out")
    rows = kernels_in(gpu.folder / "out")
    ours = [row for row in rows if row["variant"] == "radix_one_pass"]
    assert [row["kernel"] for row in ours] == ["memset", "count_digits", *["scatter_digit"] * 4]
    assert sum(float(row["share"]) for row in ours) == pytest.approx(1, abs=0.1)
    assert any("Onesweep" in row["kernel"] and int(row["registers"]) > 0 for row in rows)
    assert "scatter_digit is bound by" in done.stdout and "verify --nvtx" in done.stdout
    assert (gpu.folder / "out/figures/kernels.png").exists()


def counted_by_ncu(gpu, case):
    if not shutil.which("ncu"):
        pytest.skip("needs ncu")
    if "not permitted" in gpu(f"profile {case} --no-figures --out out").stderr:
        pytest.skip("this user may not read the counters")
    return kernels_in(gpu.folder / "out")


@pytest.mark.alone_on_gpu
def test_ncu_adds_its_counters(gpu):
    (row,) = counted_by_ncu(gpu, "--variant bitonic_packed --n 16 --total 2^26")
    assert int(row["dram_bytes"]) == pytest.approx(2 * 4 * 2**26, rel=0.15)
    assert 0 < float(row["issue_rate"]) < 1
    counters = "instructions sectors bank_conflicts l2_hit_rate alu_rate l1_rate l2_rate dram_rate"
    assert [column for column in counters.split() if row[column] == ""] == []


@pytest.fixture(scope="module")
def ptx_variants():
    """Built before the test takes the GPU from the others."""
    variants = "block_radix,bitonic_prefix,warp_merge,radix_one_pass,merge_sort_skip"
    if os.environ.get("BACKEND") == "cuda" and shutil.which("ncu"):
        # Under another spelling of the folder, make would relink the programs that other tests are running.
        shell("make", "-s", "ptx", f"VARIANT={variants}", f"BUILD={os.environ['BUILD']}", cwd=ROOT)
    return variants


@pytest.mark.alone_on_gpu
@pytest.mark.xdist_group("ptx")  # so that its build does not wait behind the tests that wait for the GPU
def test_the_ptx_backend_counts_the_sectors_that_ncu_does(ptx_variants, gpu):
    case = f"--variant {ptx_variants} --key u32 --value index --n 128 --rows 128"
    measured = counted_by_ncu(gpu, case)
    Sortlab(BUILD, "ptx", gpu.folder)(f"profile {case} --no-figures --out counted")
    counted = kernels_in(gpu.folder / "counted")
    assert [row["kernel"] for row in counted] == [row["kernel"] for row in measured]
    for ncu, ptx in zip(measured, counted):
        if ncu["blocks"]:
            assert int(ptx["sectors"]) == pytest.approx(int(ncu["sectors"]), rel=0.05), ncu["kernel"]


def test_counters_that_are_not_permitted_leave_the_rest(gpu, monkeypatch):
    refusing = gpu.folder / "ncu"
    refusing.write_text("#!/bin/sh\necho '==ERROR== ERR_NVGPUCTRPERM - no permission'\nexit 1\n")
    refusing.chmod(0o755)
    monkeypatch.setenv("PATH", f"{gpu.folder}:{os.environ['PATH']}")
    done = gpu("profile --variant rank_sort --n 100 --no-figures --out out")
    (row,) = kernels_in(gpu.folder / "out")
    assert "not permitted" in done.stderr and float(row["time_us"]) > 0 and row["dram_bytes"] == ""


def test_a_comparison_tells_whether_the_machine_code_changed(gpu):
    gpu("run --variant warp_merge,warp_merge_skip --n 40 --out out")
    same = gpu("compare out out --markdown --variant warp_merge").stdout
    other = gpu("compare out out --markdown --variant warp_merge=warp_merge_skip").stdout
    assert "| unchanged |" in same and "changed in 1 of 1 kernels: registers" in other
