"""Importing this registers the operators torch.ops.sortlab.*, with their shapes and gradients."""

from __future__ import annotations

from typing import Any

import torch

from . import calls
from .arrays import arrays_named

Pair = tuple[Any, Any]
ARRAYS = arrays_named("torch")


def outputs_like(x: Any, shape: tuple[int, ...]) -> Pair:
    return x.new_empty(shape), x.new_empty(shape, dtype=torch.int64)


def ordering_gradient(context: Any, gradient: Any, _: Any) -> tuple[Any, ...]:
    """Each key's gradient goes back to where the key came from."""
    indices, offsets = context.saved_tensors
    if offsets is not None and context.is_sort:
        places = torch.arange(indices.shape[0], device=indices.device)
        starts = offsets[
            (torch.searchsorted(offsets.long().contiguous(), places, right=True) - 1).clamp(min=0)
        ]
        indices = torch.where(indices < 0, places, indices + starts)
    elif offsets is not None:  # fillers go to a spare place at the end
        indices = torch.where(indices < 0, context.shape[0], indices + offsets[:-1, None]).flatten()
        gradient = gradient.flatten()
    padded = gradient.new_zeros((*context.shape[:-1], context.shape[-1] + 1))
    return padded.scatter(-1, indices, gradient)[..., :-1], *[None] * (2 if context.is_sort else 3)


def keep_for_ordering(ctx: Any, inputs: tuple[Any, ...], output: Pair) -> None:
    ctx.shape, ctx.is_sort = inputs[0].shape, len(inputs) == 3
    ctx.save_for_backward(output[1], inputs[-1])


def merge_gradient(context: Any, gradient: Any, _: Any) -> tuple[Any, ...]:
    both = torch.zeros_like(gradient).scatter(0, context.saved_tensors[0], gradient)
    return both[: context.left_n], both[context.left_n :], None


def keep_for_merge(ctx: Any, inputs: tuple[Any, ...], output: Pair) -> None:
    ctx.left_n = inputs[0].shape[0]
    ctx.save_for_backward(output[1])


def partition_gradient(context: Any, selected: Any, rejected: Any, _: Any) -> Pair:
    (mask,) = context.saved_tensors
    return torch.where(mask, selected[mask.cumsum(0) - 1], rejected[(~mask).cumsum(0) - 1]), None


def keep_for_partition(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
    ctx.save_for_backward(inputs[1])


def register(name: str, schema: str, *, run: Any, shapes: Any, keep: Any, gradient: Any) -> None:
    operator = torch.library.custom_op(f"sortlab::{name}", run, mutates_args=(), schema=schema)
    operator.register_fake(shapes)
    operator.register_autograd(gradient, setup_context=keep)


register(
    "sort",
    "(Tensor x, bool descending, Tensor? offsets) -> (Tensor, Tensor)",
    run=lambda x, descending, offsets: calls.sort_or_top_k(ARRAYS, x, None, descending, offsets),
    shapes=lambda x, descending, offsets: outputs_like(x, x.shape),
    keep=keep_for_ordering,
    gradient=ordering_gradient,
)
register(
    "top_k",
    "(Tensor x, SymInt k, bool descending, Tensor? offsets) -> (Tensor, Tensor)",
    run=lambda x, k, descending, offsets: calls.sort_or_top_k(ARRAYS, x, k, descending, offsets),
    shapes=lambda x, k, descending, offsets: outputs_like(
        x, calls.output_shape(x.shape, k, None if offsets is None else offsets.shape[0] - 1)
    ),
    keep=keep_for_ordering,
    gradient=ordering_gradient,
)
register(
    "merge",
    "(Tensor left, Tensor right, bool descending) -> (Tensor, Tensor)",
    run=lambda left, right, descending: calls.merge(ARRAYS, left, right, descending),
    shapes=lambda left, right, descending: outputs_like(left, (left.shape[0] + right.shape[0],)),
    keep=keep_for_merge,
    gradient=merge_gradient,
)
register(
    "partition",
    "(Tensor x, Tensor mask) -> (Tensor, Tensor, Tensor)",
    run=lambda x, mask: calls.partition(ARRAYS, x, mask),
    shapes=lambda x, mask: (x.new_empty(x.shape), x.new_empty(x.shape), x.new_empty(1, dtype=torch.int64)),
    keep=keep_for_partition,
    gradient=partition_gradient,
)


# These three stand in for the functions of `calls`.
def sort_or_top_k(_: None, x: Any, k: int | None, descending: bool, offsets: Any) -> Any:
    if k is None:
        return torch.ops.sortlab.sort(x, descending, offsets)
    return torch.ops.sortlab.top_k(x, k, descending, offsets)


def merge(_: None, left: Any, right: Any, descending: bool) -> Any:
    return torch.ops.sortlab.merge(left, right, descending)


def partition(_: None, x: Any, mask: Any) -> Any:
    return torch.ops.sortlab.partition(x, mask)
