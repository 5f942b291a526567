"""Exposing a PyTorch function's work on other streams, where it is not ordered with the current one."""

from __future__ import annotations

import importlib
from typing import Any, Callable

HELD_CYCLES = 4_000_000  # about 2 ms, which is longer than most functions take to enqueue their work


def call_on_held_stream(invoke: Callable[[], tuple[Any, ...]], keys: Any) -> tuple[Any, ...]:
    """The keys arrive only when the stream is released, and the results are copied as its next step.

    So work that does not wait for the stream sorts zeros, and work that the stream does not wait for changes
    the results after they were copied.
    """
    torch = importlib.import_module("torch")
    late_keys = keys.clone()
    keys.zero_()
    torch.cuda.synchronize()
    torch.cuda._sleep(HELD_CYCLES)
    keys.copy_(late_keys)
    results = invoke()
    copies = [(result, result.clone()) for result in results if isinstance(result, torch.Tensor)]
    torch.cuda.synchronize()
    if not all(torch.allclose(*pair, rtol=0, atol=0, equal_nan=True) for pair in copies):
        raise RuntimeError("the function returned before its work on another stream had finished")
    return results
