"""A Python function, unedited, against the library function that it replaces."""

import importlib.util
import json
import re
import shlex

import pytest

from conftest import ROOT, read_rows, shell

NUMPY = """
import numpy as np

def right(a, axis=-1):
    # With AVX-512, the default sort of NumPy 2.4 is wrong on float16.
    return np.sort(a, axis=axis, kind="stable" if a.dtype == "f2" else None)

def exact_only_when_small(a):
    return np.sort(a) if a.size < 100_000 else np.take_along_axis(a, np.argsort(a.astype("f2")), -1)

def nearly_sorted(a):
    return np.take_along_axis(a, np.argsort(a.astype("f4"), kind="stable"), -1)

def changes_its_input(a):
    a.sort()
    return a

def loses_nans(a):
    return np.sort(np.where(a != a, np.inf, a).astype(a.dtype))

def changes_the_type(a):
    return np.sort(a).astype("f8")

def only_one_row(a):
    if a.ndim > 1:
        raise IndexError("no rows")
    return np.sort(a)
"""

TORCH = """
import torch

sort, argsort, topk = torch.sort, torch.argsort, torch.topk

def ascending_only(x):
    return torch.sort(x)

def never_stable(x, dim=-1, descending=False, stable=False):
    values, indices = torch.sort(x.flip(-1), descending=descending, stable=True)
    return values, x.shape[-1] - 1 - indices

def repeats_an_index(x, k):
    values = torch.topk(x, k).values
    return values, (x[..., None, :] == values[..., None]).int().argmax(-1)

def wrong_argsort(x):
    return torch.argsort(x.abs())

def custom_kernel(data):
    keys, output = data
    output[...] = torch.sort(keys)[0]
    return output

def skips_the_first(data):
    keys, output = data
    output[1:] = torch.sort(keys)[0][1:]
    return output

def on_a_side_stream(data):
    keys, output = data
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        output[...] = torch.sort(keys)[0]
    return output


def on_an_early_stream(data):
    keys, output = data
    side = torch.cuda.Stream()
    with torch.cuda.stream(side):
        output[...] = torch.sort(keys)[0]
    torch.cuda.current_stream().wait_stream(side)
    return output


def on_a_joined_stream(data):
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        data[1][...] = torch.sort(data[0])[0]
    torch.cuda.current_stream().wait_stream(side)
"""


@pytest.fixture
def numpy_file(fast):
    (fast.folder / "mine.py").write_text(NUMPY)
    return fast


@pytest.fixture(params=["fast", "gpu"])
def torch_file(request):
    if not importlib.util.find_spec("torch"):
        pytest.skip("needs PyTorch")
    program = request.getfixturevalue(request.param)
    (program.folder / "mine.py").write_text(TORCH)
    return program


def verify(program, function, like, more, status):
    return program(f"verify --load mine.py:{function} --like {like} {more}", status=status)


def test_numpys_own_sort_passes_with_every_type(numpy_file):
    verify(numpy_file, "right", "numpy.sort", "--effort 0.05 --json v.json", 0)
    (variant,) = json.loads((numpy_file.folder / "v.json").read_text())["variants"]
    assert variant["name"] == "right" and variant["cases"] > 100


@pytest.mark.parametrize(
    ("function", "more", "words"),
    [
        ("exact_only_when_small", "--key f32", "first differ"),
        ("nearly_sorted", "--key i32", "first differ"),
        ("changes_its_input", "", "it changed the input keys"),
        ("loses_nans", "--key f32", "expected -?nan"),
        ("changes_the_type", "--key i32", "returned keys with the dtype float64, not u?int32"),
        ("only_one_row", "", r"(?s)IndexError: no rows\nTraceback.*mine.py\", line \d+, in only_one_row"),
    ],
)
@pytest.mark.slow
def test_a_wrong_function_fails_with_a_command_that_replays_it(numpy_file, function, more, words):
    report = verify(numpy_file, function, "numpy.sort", more, 1).stderr
    assert re.search(words, report)
    replay = shlex.split(re.findall(r"replay: (.*)", report)[-1])
    assert re.search(words, shell(*replay, cwd=numpy_file.folder, status=1, SORTLAB_HOME=str(ROOT)))


def test_the_axes_restrict_what_is_tried(numpy_file):
    assert " 0 failed" in verify(numpy_file, "only_one_row", "numpy.sort", "--rows 1 --effort 0.02", 0).stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--load mine.py:right", "needs --like"),
        ("--load mine.py --like numpy.sort", "--like needs --load FILE.py:FUNCTION"),
        ("--load mine.py:right --like numpy.srot", "numpy.sort"),
        ("--load mine.py:absent --like numpy.sort", "it has no function 'absent'"),
        ("--load absent.py:right --like numpy.sort", "absent.py"),
    ],
)
def test_a_bad_request_names_its_cause(numpy_file, words, message):
    assert message in numpy_file(f"verify {words}", status=2).stderr


@pytest.mark.parametrize(
    ("function", "like"),
    [
        ("sort", "torch.sort"),
        ("ascending_only", "torch.sort"),
        ("argsort", "torch.argsort"),
        ("topk", "torch.topk"),
        ("custom_kernel", "custom_kernel"),
    ],
)
def test_pytorchs_own_functions_pass(torch_file, function, like):
    assert re.search(r"\d\d verified, 0 failed", verify(torch_file, function, like, "--quick", 0).stdout)


@pytest.mark.parametrize(
    ("function", "like", "words"),
    [
        ("never_stable", "torch.sort", "never_stable@stable: wrong"),
        ("repeats_an_index", "torch.topk", "wrong"),
        ("wrong_argsort", "torch.argsort", "wrong"),
        ("skips_the_first", "custom_kernel", "perhaps it was never written"),
    ],
)
def test_wrong_pytorch_functions_fail(torch_file, function, like, words):
    assert words in verify(torch_file, function, like, "--key f32 --quick --fail-fast", 1).stderr


def test_a_function_is_run_with_the_types_that_it_takes(torch_file):
    torch_file("run --load mine.py:topk --like torch.topk --n 1000 --out out")
    (row,) = read_rows(torch_file.folder / "out")
    assert (row["key"], row["value"], row["order"], row["status"]) == ("f32", "index64", "desc", "ok")
    assert bool(row["time_us"]) == (torch_file.backend == "cuda")


@pytest.mark.parametrize(
    ("function", "status", "words"),
    [
        ("on_a_side_stream", 1, "another stream"),
        ("on_an_early_stream", 1, "wrong"),
        ("on_a_joined_stream", 0, "backend"),
    ],
)
def test_work_on_a_side_stream_must_be_ordered_with_the_current_one(gpu, function, status, words):
    (gpu.folder / "mine.py").write_text(TORCH)
    assert words in verify(gpu, function, "custom_kernel", "--quick --fail-fast", status).stderr


def test_a_triton_kernel_is_verified(torch_file):
    if not importlib.util.find_spec("triton"):
        pytest.skip("needs Triton")
    example = ROOT / "examples/others/triton_sort.py"
    done = torch_file(f"verify --load {example}:triton_sort --like custom_kernel --n 1,5,16")
    assert "3 verified, 0 failed" in done.stdout


def test_a_closure_is_verified_from_python(package, fast, monkeypatch):
    numpy = pytest.importorskip("numpy")
    monkeypatch.setattr("sortlab.verifying.built_file", lambda *_: fast.program)
    monkeypatch.setenv("SORTLAB_HOME", str(ROOT))
    assert package.verify(lambda a: numpy.sort(a), like="numpy.sort", key=["i8", "f32"], quick=True)
    verdict = package.verify(lambda a: numpy.sort(a)[..., ::-1], like=numpy.sort, key="i8")
    assert not verdict and verdict.failures[0]["status"] == "wrong"
    with pytest.raises(ValueError, match="unknown option"):
        package.verify(numpy.sort, like="numpy.sort", keys="i8")
