"""What was written for release 1 still works, as source and already built. released/ holds its files."""

import re
import shutil

import pytest

from conftest import BUILD, ROOT, Sortlab, outside, shell

RELEASED = ROOT / "tests/released"


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    shell("tar", "xzf", RELEASED / "headers_1.tar.gz", cwd=folder)
    shell("tar", "xzf", RELEASED / "variants_1.tar.gz", cwd=folder)
    return folder


def conforms(folder, name):
    report = Sortlab(BUILD, "emu", folder)(f"verify --quick --load {name}.emu.so --variant {name}").stdout
    return re.search(r"\b[1-9]\d+ verified, 0 failed", report)


@pytest.mark.parametrize("headers", ["first", "today"])
@pytest.mark.parametrize("op", ["sort", "merge", "partition"])
def test_the_templates_conform_whichever_headers_built_them(first, prefix, tmp_path, op, headers):
    template = (first / f"share/sortlab/templates/{op}.cu").read_text()
    (tmp_path / "mine.cu").write_text(template.replace("new_variant", "mine"))
    includes = [f"SORTLAB_INCLUDES=-I{first}/include -I{first}/include/sortlab"] if headers == "first" else []
    outside(prefix, tmp_path, "mine.emu.so", *includes)
    assert conforms(tmp_path, "mine")


def test_a_variant_that_counts_keeps_its_counts(prefix, tmp_path):
    shutil.copy(RELEASED / "insertion.cu", tmp_path)
    outside(prefix, tmp_path, "insertion.emu.so")
    assert conforms(tmp_path, "insertion")
    rows = Sortlab(BUILD, "emu", tmp_path).rows(
        "--load insertion.emu.so --variant insertion --n 8 --dist sorted,reversed"
    )
    assert [row["comparisons"] for row in rows] == ["7", "28"]


def test_each_of_its_variants_compiles_against_todays_headers(first, prefix):
    sources = sorted(first.glob("*/*.cu"))
    assert len(sources) == 29
    includes = [f"-I{prefix}/include", f"-I{prefix}/include/sortlab"]
    shell("c++", "-std=c++17", "-fsyntax-only", *includes, "-x", "c++", *sources, cwd=first)


@pytest.mark.parametrize("name", ["radix_msd", "sample_sort"])
def test_a_copy_of_one_of_its_sorts_conforms(first, prefix, tmp_path, name):
    (tmp_path / "mine.cu").write_text((first / f"sort/{name}.cu").read_text().replace(name, "mine"))
    outside(prefix, tmp_path, "mine.emu.so")
    assert conforms(tmp_path, "mine")


def test_each_header_compiles_alone_under_its_old_name(first, prefix):
    headers = sorted(path.name for path in first.glob("include/sortlab/common/*.cuh"))
    assert len(headers) == 43
    for header in headers:
        includes = [f"-I{prefix}/include", f"-I{prefix}/include/sortlab", "-include", f"common/{header}"]
        shell("c++", "-std=c++17", "-fsyntax-only", *includes, "-x", "c++", "/dev/null", cwd=first)


def test_a_c_caller_is_read_only_as_far_as_its_structs_go(first):
    library = [f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lsortlab_emu"]
    shell("cc", "-Iinclude", RELEASED / "caller.c", *library, "-o", "caller", cwd=first)
    assert shell("./caller", cwd=first).splitlines() == [
        "whole: supported 1, status 0, 9 5 2 -1",
        "as a merge: supported 0, status 1, 0 0 0 0",
        "as a partition: supported 0, status 1, 0 0 0 0",
        "cut short: supported 1, status 0, -1 2 5 9",
    ]
