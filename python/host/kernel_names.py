"""Which kernels a function launches. They are read from a captured graph, since a profiler would slow every
later launch of the process."""

from __future__ import annotations

import contextlib
from ctypes import CDLL, byref, c_char_p, c_int, c_size_t, c_void_p
from typing import Callable

RELAXED_CAPTURE, KERNEL_NODE = 2, 0
FUNCTION_WORD, KERNEL_WORD = 0, 7  # in CUDA_KERNEL_NODE_PARAMS_v2


def plain_name(symbol: bytes) -> str:
    """By the demangler of the cuda backend, which the harness has loaded."""
    readable_name = CDLL(None).readable_name
    readable_name.restype = c_char_p
    return str(readable_name(symbol, len(symbol), False).decode())


def name_of_node(driver: CDLL, node: c_void_p) -> str | None:
    kind, parameters, name = c_int(-1), (c_void_p * 16)(), c_char_p()
    driver.cuGraphNodeGetType(node, byref(kind))
    if kind.value != KERNEL_NODE or driver.cuGraphKernelNodeGetParams_v2(node, parameters) != 0:
        return None
    if parameters[FUNCTION_WORD]:
        driver.cuFuncGetName(byref(name), c_void_p(parameters[FUNCTION_WORD]))
    if not name.value and parameters[KERNEL_WORD]:
        driver.cuKernelGetName(byref(name), c_void_p(parameters[KERNEL_WORD]))
    return plain_name(name.value) if name.value else None


def kernels_of(enqueue: Callable[[], None], stream: int) -> list[str]:
    """Each name once, in order; none if the work cannot be captured. Nothing runs on the GPU."""
    driver, graph, count = CDLL("libcuda.so.1"), c_void_p(), c_size_t()
    if driver.cuStreamBeginCapture_v2(c_void_p(stream), RELAXED_CAPTURE) != 0:
        return []
    with contextlib.suppress(Exception):
        enqueue()
    if driver.cuStreamEndCapture(c_void_p(stream), byref(graph)) != 0:
        return []
    driver.cuGraphGetNodes(graph, None, byref(count))
    nodes = (c_void_p * count.value)()
    driver.cuGraphGetNodes(graph, nodes, byref(count))
    names = [name_of_node(driver, c_void_p(node)) for node in nodes]
    driver.cuGraphDestroy(graph)
    return [name for name in dict.fromkeys(names) if name]
