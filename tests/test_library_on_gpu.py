"""`auto` at hundreds of rising sizes, from several host threads, and on part of a GPU."""

import pytest

from conftest import BUILD, shell


@pytest.mark.parametrize(("part", "fewest"), [("sizes", 300), ("threads", 8), ("green", 40)])
def test_every_call_gives_the_right_answer(gpu, part, fewest):
    assert int(shell(BUILD / "library-calls", part, cwd=gpu.folder).split()[0]) >= fewest
