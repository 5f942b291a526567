"""How long memory lives, and what waits, when the package runs on a GPU behind other work."""

import gc
import os
import sys
import time
import weakref

import numpy as np
import pytest

from conftest import BUILD, ROOT, shell

N = 1 << 20
KEYS = np.random.default_rng(1).random(N, "float32")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@pytest.fixture
def cupy(gpu):
    return pytest.importorskip("cupy")


@pytest.fixture
def torch(gpu):
    return pytest.importorskip("torch")


def hold_back(cupy):
    """Keeps CuPy's current stream busy for a third of a second."""
    code = 'extern "C" __global__ void hold() { for (long long t = clock64(); clock64() - t < 600000000;); }'
    cupy.RawKernel(code, "hold")((1,), (1,), ())


class Foreign:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.mark.parametrize("kind", ["torch", "foreign", "cupy", "jax"])
def test_a_temporary_lives_until_it_has_been_read(package, cupy, torch, kind):
    """The input belongs to one stream, and the sort runs on another that is held back."""
    if kind == "jax":
        x = pytest.importorskip("jax.numpy").asarray(KEYS)
    else:
        x = cupy.asarray(KEYS) if kind == "cupy" else torch.as_tensor(KEYS, device="cuda")
    side = torch.cuda.Stream()
    for is_held_back in (False, True):  # the first round fills the pools, since an allocation may wait
        temporary = x * 2
        torch.cuda.synchronize()
        with torch.cuda.stream(side), cupy.cuda.ExternalStream(side.cuda_stream):
            if is_held_back:
                hold_back(cupy)
            with torch.cuda.stream(torch.cuda.default_stream() if kind == "foreign" else side):
                keys, _ = package.sort(Foreign(temporary) if kind == "foreign" else temporary)
        del temporary
        later = [x * 0 for _ in range(8)]
        assert not is_held_back or not side.query()
        torch.cuda.synchronize()
        assert np.array_equal(cupy.from_dlpack(keys).get(), np.sort(KEYS * 2))
        del later, keys


def is_released(reference, attempt):
    for _ in range(100):
        if reference() is None:
            return True
        time.sleep(0.02)
        gc.collect()
        attempt()
    return False


def test_an_input_is_released_once_it_has_been_read(package, cupy):
    x = Foreign(cupy.asarray(KEYS))
    package.sort(x)
    x = weakref.ref(x)
    assert is_released(x, lambda: None)


def test_a_cupy_graph_keeps_all_of_its_memory_until_it_is_destroyed(package, cupy):
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x = Foreign(cupy.asarray(KEYS)[::2])
        package.sort(x)
        stream.synchronize()
        stream.begin_capture()
        keys = package.sort(x)[0]
        graph, x = stream.end_capture(), weakref.ref(x)
        later = [cupy.full(N // 8, 7, "int32") for _ in range(128)]
        package.sort(later[0])
        graph.launch(stream)
        assert all((array == 7).all() for array in later) and np.array_equal(keys.get(), np.sort(KEYS[::2]))
        del graph
        assert is_released(x, lambda: package.sort(keys))


def test_a_torch_graph_replays_on_new_keys(package, torch):
    x, graph = torch.randn(4, 50_000, device="cuda"), torch.cuda.CUDAGraph()
    package.sort(x)
    with torch.cuda.graph(graph):
        results = package.sort(x)
    x.normal_()
    graph.replay()
    assert all(map(torch.equal, results, x.sort(stable=True)))


def in_new_process(code, folder, status=0):
    start = f"import torch, sortlab; sortlab.library.built_file = lambda _, name: '{BUILD}/' + name"
    return shell(
        sys.executable, "-Bc", f"{start}\n{code}", cwd=folder, status=status, PYTHONPATH=str(ROOT / "python")
    )


def test_only_the_first_call_waits(torch, tmp_path):
    code = """
sortlab.sort(torch.randn(40, device="cuda"))
x = torch.randn(1 << 20, device="cuda", dtype=torch.float64)
torch.empty(1 << 28, dtype=torch.uint8, device="cuda")
torch.cuda._sleep(2_000_000_000)
sortlab.sort(x), sortlab.top_k(x, 9)
print("finished:", torch.cuda.current_stream().query())
"""
    assert "finished: False" in in_new_process(code, tmp_path)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("sort(x, offsets=torch.tensor([0, 500, 1001], device='cuda'))", "offsets must lie from 0 to n"),
        ("top_k(x, 3, offsets=torch.tensor([-5, 1000], device='cuda'))", "offsets must lie from 0 to n"),
        ("merge(x, x)", "the inputs of a merge must be sorted"),
    ],
)
def test_bad_input_fails_an_assertion(torch, tmp_path, call, words):
    code = f"x = torch.randn(1000, device='cuda'); sortlab.{call}; torch.cuda.synchronize()"
    output = in_new_process(code, tmp_path, status=1)
    assert words in output and "device-side assert" in output
