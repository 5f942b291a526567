"""The usual call: a sort or top-k of the rows of a contiguous tensor on the current GPU.

Its kernels may take only microseconds. So all that follows from the type and shape is remembered, and
whatever can wait until after the launch does.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any, Callable, Optional

from .arrays import arrays_named
from .calls import REMEMBERED_PLANS, How, plan_ordering

Call = Optional[Callable[[Any], tuple[Any, Any]]]


@lru_cache(maxsize=REMEMBERED_PLANS)
def prepared(device: int, dtype: Any, shape: tuple[int, ...], how: How) -> Call:
    """None for a variant that needs copies of its input or output."""
    arrays = arrays_named("torch")
    torch, value = arrays.module, "index64" if how.makes_indices else "none"
    plan, results = plan_ordering(arrays, device, dtype, shape, how, value, None)
    if plan.overwrites_input:
        return None
    launch, scratch_bytes, makes_indices = plan.launch, plan.scratch_bytes, how.makes_indices
    empty_like, current_stream = torch.empty_like, torch._C._cuda_getCurrentRawStream
    keeps_shape = results == shape

    def call(x: Any) -> tuple[Any, Any]:
        keys = empty_like(x) if keeps_shape else x.new_empty(*results)
        indices = empty_like(keys, dtype=torch.int64) if makes_indices else None
        scratch = x.new_empty(scratch_bytes, dtype=torch.uint8) if scratch_bytes else None
        launch(
            x.data_ptr(),
            keys.data_ptr(),
            0 if indices is None else indices.data_ptr(),
            0 if scratch is None else scratch.data_ptr(),
            current_stream(device),
        )
        arrays.readable(x, device)
        return keys, indices

    return call
