"""Keeping arrays alive until the GPU has finished with them.

An allocator reuses the memory of a dropped array in the order of its own stream, which need not be the one
that sortlab runs on. A captured graph uses its memory again at every replay.
"""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from ctypes import CDLL, byref, c_char_p, c_int, c_void_p
from functools import cache
from threading import Lock
from typing import Any

# From cuda.h.
CAPTURE_ACTIVE, CAPTURE_MODE_RELAXED, NO_DESTRUCTOR_SYNC, MOVE_TO_GRAPH, SLEEPING_UNTIMED_EVENT = (
    1,
    2,
    1,
    1,
    3,
)
SEMAPHORE_BYTES = 32
LIBC = CDLL(None)
LIBC.malloc.restype = c_void_p

graphs_lock = Lock()
held_for_graphs: list[
    tuple[c_void_p, object]
] = []  # each with a semaphore that is posted when its graph is gone


@cache
def driver() -> CDLL:
    return CDLL("libcuda.so.1")


def call(function: str, *arguments: Any) -> None:
    if status := getattr(driver(), function)(*arguments):
        reason = c_char_p(b"unknown error")
        driver().cuGetErrorString(status, byref(reason))
        raise RuntimeError(f"sortlab's call of {function} failed: {(reason.value or b'').decode()}")


@cache
def waiter() -> ThreadPoolExecutor:
    """In CUDA's usual mode, its waits would spoil a capture that another thread has begun."""
    return ThreadPoolExecutor(
        1, "sortlab", call, ("cuThreadExchangeStreamCaptureMode", byref(c_int(CAPTURE_MODE_RELAXED)))
    )


def wait_for(event: c_void_p, held: object) -> None:
    driver().cuEventSynchronize(event)
    driver().cuEventDestroy_v2(event)
    del held


def hold_for_graph(graph: c_void_p, held: object) -> None:
    """CUDA calls the destructor on a thread of its own, perhaps while Python exits, so it must be plain C."""
    is_gone, token = c_void_p(LIBC.malloc(SEMAPHORE_BYTES)), c_void_p()
    LIBC.sem_init(is_gone, 0, 0)
    call("cuUserObjectCreate", byref(token), is_gone, LIBC.sem_post, 1, NO_DESTRUCTOR_SYNC)
    call("cuGraphRetainUserObject", graph, token, 1, MOVE_TO_GRAPH)
    with graphs_lock:
        held_for_graphs.append((is_gone, held))


def release_for_dead_graphs() -> None:
    with graphs_lock:
        for i in reversed(range(len(held_for_graphs))):
            if LIBC.sem_trywait(held_for_graphs[i][0]) == 0:
                LIBC.free(held_for_graphs.pop(i)[0])


def hold(stream: int, inputs: object, allocated: object) -> None:
    """Keeps `inputs` until the stream's present work is done.

    `allocated` was allocated in this stream's order, so only a graph has to keep it.
    """
    status, graph, event = c_int(), c_void_p(), c_void_p()
    call("cuStreamGetCaptureInfo_v2", c_void_p(stream), byref(status), None, byref(graph), None, None)
    if status.value == CAPTURE_ACTIVE:
        hold_for_graph(graph, (inputs, allocated))
        return
    release_for_dead_graphs()
    call("cuEventCreate", byref(event), SLEEPING_UNTIMED_EVENT)
    call("cuEventRecord", event, c_void_p(stream))
    try:
        waiter().submit(wait_for, event, inputs)
    except RuntimeError:  # Python is exiting, and takes no more work for threads
        wait_for(event, inputs)
