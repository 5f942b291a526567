"""The conformance suite of every variant. A new variant joins it by existing."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from conftest import BUILD, ROOT, Sortlab, shell

SOURCES = "".join(
    path.read_text() for path in sorted(ROOT.glob("algos/**/*.cu")) if "peers" not in path.parts
)
VARIANT = r"^SORTLAB_VARIANT\(\s*(\w+),\s*(\w+)\)"
OURS = re.findall(VARIANT, SOURCES, re.M)


def assert_conforms(report, fewest=30):
    verified, failed = re.search(r"(\d+) verified, (\d+) failed", report).groups()
    assert int(verified) >= fewest and failed == "0", report


def words_of(variable):
    return shell("make", "--eval", f"words: ; @echo $({variable})", "words", cwd=ROOT).split()


ONE_CORE = {"OMP_NUM_THREADS": "1"}
SAMPLE = {"auto", *words_of("MUTATED")}  # one variant of each family


@pytest.mark.slow
@pytest.mark.parametrize(("op", "name"), OURS)
def test_every_variant_conforms(sortlab, op, name):
    assert_conforms(sortlab(f"verify --variant {name} --op {op} --quick", env=ONE_CORE).stdout)


@pytest.mark.slow
@pytest.mark.parametrize(("op", "name"), [(op, name) for op, name in OURS if name in SAMPLE])
def test_a_sample_of_variants_passes_the_search(fast, op, name):
    """A small part of the usual effort. `make verify` spends the rest."""
    assert_conforms(fast(f"verify --variant {name} --op {op} --effort 0.03", env=ONE_CORE).stdout)


def test_each_variant_that_compares_gets_a_counting_build(fast):
    files = words_of("COMPARING")
    built = re.findall(VARIANT, "".join((ROOT / file).read_text() for file in files), re.M)
    promised = re.findall(r"^(\w+) \((\w+).*\n.*\n.*compares keys", fast("list").stdout, re.M)
    assert len(promised) > 15 and {(op, name) for name, op in promised} <= set(built)


def test_the_build_finds_every_variant(fast):
    listed = re.findall(r"^(\w+) \((\w+)", fast("list").stdout, re.M)
    assert sorted(listed) == sorted((name, op) for op, name in OURS) and len(OURS) > 20


def test_every_variant_and_peer_conforms_on_a_gpu(gpu):
    """`make verify` runs the whole suite of the others too, which takes minutes."""

    def verify(variant):
        name, op = variant
        depth = "--effort 0" if name == "auto" else "--quick"
        return gpu(f"verify --variant {name} --op {op} {depth}", env={"OMP_NUM_THREADS": "2"}).stdout

    with ThreadPoolExecutor(4) as pool:  # most of the time goes to the reference, on the CPU
        for report in pool.map(verify, re.findall(r"^(\w+) \((\w+)", gpu("list").stdout, re.M)):
            assert_conforms(report, fewest=10)  # some peers serve few kinds of case


def test_auto_serves_every_combination(either):
    keys = "i8,u8,i16,u16,i32,u32,i64,u64,i128,f16,bf16,f32,f64"
    values = "none,u32,u64,index,index64,counter,record"
    report = either(
        f"verify --variant auto --op sort,merge,partition,top_k --key {keys} --value {values} --n 9"
    )
    assert f"{4 * 13 * 7} verified, 0 failed, 0 unsupported" in report.stdout


def test_auto_serves_many_long_rows(either):
    report = either(
        "verify --variant auto --key i8,f32,i128 --value index,record --n 4097 --rows 3 --dist extremes"
    )
    assert "6 verified, 0 failed, 0 unsupported" in report.stdout


def test_prefix_sort_survives_keys_that_share_prefixes(either):
    axes = "--key u32,f64,i128 --value index --n 7,100,2049 --rows 3 --dist clustered,normal,and5"
    assert "27 verified, 0 failed" in either(f"verify --variant bitonic_prefix {axes}").stdout


RACED = [
    "--op sort,merge,partition --key u16 --value none,index --n 31,9001",
    "--variant bitonic_prefix --value index --n 100,2049 --dist clustered",
    "--key u8 --n 100 --rows 5",
    "--op sort,top_k --value u32 --segments mixed,one_long --total 20001",
    "--op order_by --n 4501 --strings none,last --ties 50",
    "--variant radix_msd@wide --key u32 --value index --n 5001 --dist reversed_ties",
    "--op top_k --n 20001 --k 8,600 --dist uniform,constant",
    "--variant byte_radix,counting_sort,merge_sort_multiway,radix_msd,sample_sort --key u8,f32 --n 33001"
    " --dist and5",
    "--variant splitter_sort,splitter_merge,radix_msd_stable --value none,u32 --n 33001",
    "--variant by_sample --key u64 --value none,index --n 33001",
    "--variant segmented_classes@overflow --key u32 --value index --segments one_long --total 40001",
    # The block sort gives up its repair, and goes straight on to its sample sort.
    "--variant splitter_sort --key u64 --n 4097 --bits 0:26"
    " --dist recipe+scales:2+span:0:1@every:512:168:0+sort:54+reverse:0",
]


@pytest.mark.slow
def test_no_kernel_races_on_shared_memory(tmp_path):
    """A few cases of each variant. `make races` runs the whole suite, which takes much longer."""
    checker = Sortlab(BUILD / "races", "emu", tmp_path)
    reports = "".join(checker(f"verify {axes}").stdout for axes in RACED)
    assert "races on global memory" in checker("verify --variant rank_sort --quick").stdout
    assert not set(OURS) - set(re.findall(r"^(\w+) +(\w+) +[1-9]\d* +0\b", reports, re.M))
