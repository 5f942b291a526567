"""Other people's CUDA, unedited: what a wrapper can declare, and how it is built."""

import json
import re

import pytest

from conftest import BUILD, Sortlab, outside, read_rows

SAMPLE = BUILD / "sample"


@pytest.fixture
def ptx(tmp_path):
    if not (SAMPLE / "faults.so").exists():
        pytest.skip("needs nvcc")
    return Sortlab(SAMPLE, "ptx", tmp_path)


@pytest.fixture(params=["ptx", "gpu"])
def wrapped(request):
    program = request.getfixturevalue(request.param)
    plugin = SAMPLE / "wrapped.so" if request.param == "ptx" else BUILD / "wrapped.cuda.so"
    return lambda words, **more: program(words, "--load", plugin, **more)


@pytest.mark.parametrize("name", ["of_any_shape", "of_indices", "on_default_stream", "in_place"])
def test_a_wrapper_gets_only_what_it_declares(wrapped, name):
    done = wrapped(f"verify --variant {name} --quick --misalign 0")
    assert re.search(r"\d+ verified, 0 failed, 0 unsupported", done.stdout)


def test_shifted_buffers_are_not_offered_to_code_that_needs_alignment(wrapped):
    axes = "--variant of_indices --key f32 --value index --order desc --n 64"
    assert "1 verified, 0 failed, 1 unsupported" in wrapped(f"verify {axes} --misalign 0,1").stdout
    assert "aligned to 16 bytes" in wrapped("verify --variant of_indices --quick").stdout


@pytest.mark.parametrize(
    ("name", "axes", "words"),
    [
        ("wrong_indices", "--key i32 --value index --order desc", "first differ at position"),
        ("wrong_throws", "", "no room for"),
    ],
)
def test_a_wrong_wrapper_fails(wrapped, name, axes, words):
    assert words in wrapped(f"verify --variant {name} --n 40 {axes}", status=1).stderr


@pytest.mark.parametrize(("name", "promise"), [("stream", "DEFAULT_STREAM"), ("wait", "WAITS")])
def test_an_undeclared_habit_is_named(ptx, name, promise):
    done = ptx(f"verify --variant wrong_undeclared_{name} --n 40 --load", SAMPLE / "wrapped.so", status=1)
    assert f"a wrapper declares SORTLAB_{promise}" in done.stderr


def test_results_say_what_the_code_does(wrapped, tmp_path):
    wrapped("run --variant on_default_stream,in_place --n 64 --out out")
    rows = read_rows(tmp_path / "out")
    assert [row["habits"] for row in rows] == ["default_stream", "default_stream+allocates+waits"]
    assert all(bool(row["time_us"]) == (row["backend"] == "cuda") for row in rows)


def test_ptx_sees_the_habits_of_code_that_declares_none(ptx):
    ptx("verify --variant default_stream_between_waits --n 8 --json v.json --load", SAMPLE / "hopper.so")
    assert json.loads((ptx.folder / "v.json").read_text())["variants"][0]["habits"] == "default_stream+waits"


@pytest.mark.slow
@pytest.mark.parametrize("op", ["sort", "top_k"])
def test_the_template_of_a_wrapper_is_right(ptx, prefix, op):
    outside(prefix, ptx.folder, "new-variant", "NAME=theirs", f"OP={op}", "WRAP=1")
    outside(prefix, ptx.folder, "theirs.ptx.so")
    assert " 0 failed" in ptx("verify --variant theirs --quick --load theirs.ptx.so").stdout


THEIR_FILES = {
    "their/include/theirs.h": "void sort_one(const unsigned *in, unsigned *out, cudaStream_t stream);\n",
    "their/one.cu": """#include "theirs.h"
__global__ void copy(const unsigned *in, unsigned *out) { *out = *in + ERROR; }
void sort_one(const unsigned *in, unsigned *out, cudaStream_t stream) { copy<<<1, 1, 0, stream>>>(in, out); }
""",
    # The comment asks for a second, counting build, whose names must not clash with those of the first.
    "mine.cu": """#include "core/wrap.cuh" // SORTLAB_COMPARES
#include "theirs.h"
SORTLAB_FLAGS("-DERROR=0 -w")
SORTLAB_INCLUDE("their/include")
SORTLAB_SOURCES(
    "their/one.cu")
SORTLAB_WRAP(sort, mine, .keys = "u32", .most_n = 1) { sort_one(call.keys_in, call.keys_out, call.stream); }
""",
}


@pytest.mark.slow
def test_a_wrapper_brings_its_flags_and_sources_and_a_missing_one_is_named(ptx, prefix):
    for name, text in THEIR_FILES.items():
        (ptx.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (ptx.folder / name).write_text(text)
    outside(prefix, ptx.folder, "mine.ptx.so")
    assert "1 verified" in ptx("verify --variant mine --n 1 --load mine.ptx.so").stdout
    (ptx.folder / "lacking.cu").write_text(THEIR_FILES["mine.cu"].replace('"their/one.cu"', ""))
    assert "lacking.cu: undefined reference to `sort_one" in outside(
        prefix, ptx.folder, "lacking.ptx.so", status=2
    )
