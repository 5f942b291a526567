"""The conformance suite of every variant. A new variant joins it by existing."""

import re
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count

import pytest

from conftest import BUILD, Sortlab


@pytest.mark.parametrize(("build", "depth"), [("fast", ""), ("sortlab", "--quick"), ("gpu", "")])
def test_every_variant_conforms(request, build, depth):
    either = request.getfixturevalue(build)
    variants = re.findall(r"^(\w+) \((\w+)", either("list").stdout, re.MULTILINE)
    assert {("auto", "sort"), ("auto", "merge"), ("auto", "partition")} <= set(variants)

    def verify(variant):
        return either(
            "verify --variant {} --op {} {}".format(*variant, depth), env={"OMP_NUM_THREADS": "1"}
        ).stdout

    with ThreadPoolExecutor(cpu_count() if either.backend == "emu" else 1) as pool:
        for report in pool.map(verify, reversed(variants)):
            verified, failed = re.search(r"(\d+) verified, (\d+) failed", report).groups()
            assert int(verified) >= 30 and failed == "0", report


def test_auto_serves_every_combination(either):
    keys = "i8,u8,i16,u16,i32,u32,i64,u64,i128,f16,bf16,f32,f64"
    values = "none,u32,u64,index,index64,counter,record"
    report = either(f"verify --variant auto --op sort,merge,partition --key {keys} --value {values} --n 9")
    assert f"{3 * 13 * 7} verified, 0 failed, 0 unsupported" in report.stdout


def test_auto_serves_many_long_rows(either):
    report = either(
        "verify --variant auto --key i8,f32,i128 --value index,record --n 4097 --rows 3 --dist extremes"
    )
    assert "6 verified, 0 failed, 0 unsupported" in report.stdout


def test_prefix_sort_survives_keys_that_share_prefixes(either):
    axes = "--key u32,f64,i128 --value index --n 7,100,2049 --rows 3 --dist clustered,normal,and5"
    assert "27 verified, 0 failed" in either(f"verify --variant bitonic_prefix {axes}").stdout


def test_no_kernel_races_on_shared_memory(tmp_path):
    """A few cases of each variant. `make races` runs the whole suite, which takes much longer."""
    checker = Sortlab(BUILD / "races", "emu", tmp_path)
    every_op = "--op sort,merge,partition --value none,index --n 31,9001"
    assert " 0 failed" in checker(f"verify {every_op} --key u16").stdout
    assert (
        " 0 failed"
        in checker("verify --value index --n 100,2049 --dist clustered --variant bitonic_prefix").stdout
    )
    assert " 0 failed" in checker("verify --key u8 --n 100 --rows 5").stdout
    skewed = "--variant byte_radix,counting_sort,merge_sort_multiway,radix_msd,sample_sort --dist and5"
    assert " 0 failed" in checker(f"verify {skewed} --key u8,f32 --n 33001").stdout
