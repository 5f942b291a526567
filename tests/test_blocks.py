"""The library of blocks: its layers, its direct tests, and the manual's example."""

import re
import shutil

import pytest

from conftest import BUILD, ROOT, outside, shell

ALGOS = ROOT / "algos"
LAYERS = ["core", "primitives", "block", "device"]
HEADERS = sorted(str(path.relative_to(ALGOS)) for path in ALGOS.rglob("*.cuh") if "peers" not in path.parts)
COMPILER = ["g++", "-std=c++17", "-Ialgos", "-Iharness/backends/emu", "-x", "c++"]


def test_includes_run_downward_and_never_between_families():
    for path in ALGOS.rglob("*.cu*"):
        folder = path.parent.relative_to(ALGOS)
        below = LAYERS[: LAYERS.index(folder.parts[0]) + 1] if folder.parts[0] in LAYERS else LAYERS
        own = {"peers": "peers/", "sortlab": ("sortlab/", "sort/", "merge/choices.inc")}.get(
            folder.parts[0], f"{folder}/"
        )
        for name in re.findall(r'^#include "(\w+/.+)"', path.read_text(), re.M):
            assert name.split("/")[0] in below or name.startswith(own), f"{path} includes {name}"


@pytest.mark.parametrize("step", [1, -1])
def test_all_headers_compile_together(tmp_path, step):
    only_for_nvcc = ("core/launch.cuh", "core/wrap.cuh", "sortlab/")
    headers = [name for name in HEADERS if not name.startswith(only_for_nvcc)]
    (tmp_path / "all.cu").write_text("".join(f'#include "{name}"\n' for name in headers[::step]))
    shell(*COMPILER, "-fsyntax-only", tmp_path / "all.cu", cwd=ROOT)


@pytest.mark.slow
def test_each_header_of_the_library_compiles_alone():
    shell(
        *COMPILER,
        "-fsyntax-only",
        "-w",
        *(ALGOS / h for h in HEADERS if h.startswith(("block", "device"))),
        cwd=ROOT,
    )


@pytest.mark.parametrize("layer", ["block", "device", "header"])
def test_each_piece_passes_its_direct_test(either, layer):
    program = either.program.parent / f"pieces-{either.backend}" / layer
    assert shell(program, cwd=ROOT, ASAN_OPTIONS="detect_leaks=0:detect_stack_use_after_return=0").endswith(
        "all passed\n"
    )
    tested = shell(*COMPILER, "-MM", f"tests/pieces/{layer}.cu", *ALGOS.glob("device/*/*.cu"), cwd=ROOT)
    assert [name for name in HEADERS if name.startswith(layer) and name not in tested] == []


@pytest.mark.slow
def test_the_example_builds_a_sample_sort_outside_the_checkout(prefix, tmp_path):
    example = shutil.copy(prefix / "share/sortlab/examples/sample_sort.cu", tmp_path)
    assert len((tmp_path / "sample_sort.cu").read_text().splitlines()) < 80, example
    outside(prefix, tmp_path, "sample_sort.emu.so")
    verify = "verify --backend emu --load sample_sort.emu.so --variant regular_samples"
    for axes in ("--quick", "--n 2^17,70001 --key f32 --value index --dist uniform,few_unique"):
        assert " 0 failed" in shell(prefix / "bin/sortlab", *f"{verify} {axes}".split(), cwd=tmp_path)


def needed_files(requests):
    files = [str(path.relative_to(ROOT)) for path in ALGOS.rglob("*.cu")]
    wanted = shell("sh", "-c", f'echo "$0" | mk/variant-files.sh {" ".join(files)}', requests, cwd=ROOT)
    needed = shell("mk/needed-files.sh", " ".join(files), *wanted.split(), cwd=ROOT)
    return {name.removeprefix("algos/").removesuffix(".cu").split("/")[-1] for name in needed.split()}


@pytest.mark.slow
def test_only_the_named_variants_and_their_delegates_are_needed():
    assert needed_files("any Size_Dispatch@stable") == {
        "size_dispatch",
        "bitonic",
        "warp_merge",
        "block_radix",
    }
    assert needed_files("- auto,merge_path") >= {"merge_kernels", "merge_path_fused"}
    assert needed_files("merge auto") == {"auto", "merge_kernels", "merge_path", "merge_path_fused"}
    assert needed_files("sort by_sample,cub_radix_loop") == {
        "by_sample",
        "radix_msd",
        "cub_radix_loop",
        "cub_radix",
    }
    sweeps = shell(BUILD / "sortlab", "list", "--experiment", "experiments/small_sizes.ini", cwd=ROOT)
    for_experiment = needed_files(sweeps)
    assert {"cub_rows", "radix_msd"} <= for_experiment
    assert not {"cub_radix", "radix_double_buffer", "partition_dual", "warp_select"} & for_experiment
