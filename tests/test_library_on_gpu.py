"""`auto` at hundreds of rising sizes and at the largest, from several host threads, and on part of a GPU."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from conftest import BUILD, shell


@pytest.mark.alone_on_gpu
@pytest.mark.parametrize(("part", "fewest"), [("sizes", 300), ("largest", 5), ("threads", 10), ("green", 40)])
def test_every_call_gives_the_right_answer(gpu, part, fewest):
    assert int(shell(BUILD / "library-calls", part, cwd=gpu.folder).split()[0]) >= fewest


@pytest.mark.alone_on_gpu
def test_threads_finish_while_other_processes_use_the_gpu(gpu):
    with ThreadPoolExecutor() as pool:
        others = [pool.submit(gpu, "verify --op sort --variant auto --effort 0") for _ in range(3)]
        assert shell(BUILD / "library-calls", "threads", cwd=gpu.folder).startswith("10 sizes verified")
    assert all(" 0 failed" in other.result().stdout for other in others)


@pytest.mark.parametrize(
    ("variant", "paths"),
    [
        ("auto", "partition_resident partition_dual"),
        ("partition_resident", "grid_barrier partition_two_pass"),
    ],
)
def test_no_graph_holds_a_grid_barrier(gpu, variant, paths):
    rows = gpu.rows(f"--op partition --variant {variant} --n 70000 --mode cold,graph")
    assert [row["path"] for row in rows] == paths.split()
