"""The conformance suite, given no hints, finds each narrow fault of tests/subtle/."""

import re

import pytest

from conftest import BUILD, ROOT, Sortlab

pytestmark = pytest.mark.slow
SOURCES = "".join(path.read_text() for path in sorted((ROOT / "tests/subtle").glob("*.cu")))
OPERATIONS = {name: op for op, name in re.findall(r"^SORTLAB_VARIANT\(\s*(\w+),\s*(\w+)\)", SOURCES, re.M)}
BASELINES = [
    f"right_{kind}"
    for kind in "sort merge partition segments top_k order_by if_unordered if_unstable".split()
]
FAULTS = [name for name in OPERATIONS if name not in BASELINES]
# These ask for a launch that CUDA refuses, so they have no output to be wrong.
CRASHING = ["block_outgrows_1024_threads", "shared_memory_omits_positions"]


@pytest.fixture
def verify(tmp_path):
    sortlab = Sortlab(BUILD / "subtle", "emu", tmp_path)
    return lambda name, status: sortlab(
        f"verify --variant {name} --op {OPERATIONS[name]} --effort 0 --fail-fast", status=status
    )


@pytest.mark.parametrize("name", BASELINES)
def test_the_code_that_the_faults_share_is_right(verify, name):
    assert re.search(r"^[1-9]\d* verified, 0 failed, 0 unsupported$", verify(name, status=0).stdout, re.M)


@pytest.mark.parametrize("name", FAULTS)
def test_the_suite_finds_the_fault(verify, name):
    verdict = "crashed" if name in CRASHING else "wrong"
    assert f"{name}: {verdict}: " in verify(name, status=1).stderr


def test_the_report_does_not_depend_on_the_name(verify):
    def report(name):
        done = verify(name, status=1)
        return (done.stdout + done.stderr).replace(name, "NAME").split()  # columns are as wide as the name

    assert report("stops_at_fifth_long_row") == report("stops_at_fifth_long_row_again")
