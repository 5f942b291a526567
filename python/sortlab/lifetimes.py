"""Keeping arrays alive until the GPU has finished with them.

An allocator reuses the memory of a dropped array in the order of its own stream, which need not be the one
that sortlab runs on. A captured graph uses its memory again at every replay.
"""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import Any

from .library import binding

waiter = ThreadPoolExecutor(1, "sortlab")  # its thread starts on first use
graphs_lock = Lock()
held_for_graphs: list[tuple[Any, object]] = []  # each with a watch on its graph


def wait_for(event: int, held: object) -> None:
    binding().await_and_destroy(event)
    del held


def hold(stream: int, inputs: object, allocated: object) -> None:
    """Keeps `inputs` until the stream's present work is done.

    `allocated` was allocated in this stream's order, so only a graph has to keep it.
    """
    graph = binding().graph_being_captured(stream)
    with graphs_lock:
        if graph:
            held_for_graphs.append((binding().GraphWatch(graph), (inputs, allocated)))
            return
        held_for_graphs[:] = [entry for entry in held_for_graphs if not entry[0].is_gone()]
    event = binding().record_event(stream)
    try:
        waiter.submit(wait_for, event, inputs)
    except RuntimeError:  # Python is exiting, and takes no more work for threads
        wait_for(event, inputs)
