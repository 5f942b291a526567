"""Importing this registers the operators torch.ops.sortlab.*, with their shapes, derivatives and batching.

Every operator only moves keys. So when a derivative may be wanted, it moves them again with PyTorch's own
indexing, which gives reverse mode, forward mode, higher orders and torch.func alike.
"""

from __future__ import annotations

from typing import Any, Callable

import torch

from . import calls
from .arrays import arrays_named
from .calls import How

Pair = tuple[Any, Any]
ARRAYS = arrays_named("torch")
LIBRARY = torch.library.Library("sortlab", "DEF")


def keys_and_indices(x: Any, shape: tuple[Any, ...]) -> Pair:
    calls.key_of(ARRAYS, x.dtype)
    return x.new_empty(shape), x.new_empty(shape, dtype=torch.int64)


def top_k_shapes(x: Any, k: Any, _: bool, offsets: Any, *options: Any) -> Pair:
    calls.check_rows(x.shape)
    if offsets is not None:
        calls.check_offsets(ARRAYS, x, offsets)
    if k is None:
        return keys_and_indices(x, x.shape)
    torch._check_value(k >= 0, lambda: f"k must be from 0 to 2^63 - 1, but is {k}")
    rows = (*x.shape[:-1], torch.sym_min(k, x.shape[-1]))
    return keys_and_indices(x, rows if offsets is None else (offsets.shape[0] - 1, k))


def pairs_shapes(keys: Any, values: Any, descending: bool, offsets: Any, *options: Any) -> Pair:
    calls.check_values(ARRAYS, keys, values)
    calls.bit_range(ARRAYS, keys.dtype, *options[:2])
    return top_k_shapes(keys, None, descending, offsets)[0], values.new_empty(values.shape)


def merge_shapes(left: Any, right: Any, _: bool) -> Pair:
    calls.check_sides(ARRAYS, left, right)
    return keys_and_indices(left, (left.shape[0] + right.shape[0],))


def partition_shapes(x: Any, mask: Any) -> Pair:
    calls.check_mask(ARRAYS, x, mask)
    calls.key_of(ARRAYS, x.dtype)
    new_size = torch.library.get_ctx().new_dynamic_size
    return x.new_empty(new_size()), x.new_empty(new_size())


def sort_again(results: Pair, x: Any, _: bool, offsets: Any, *options: Any) -> Pair:
    sources = indices = results[1]
    if offsets is not None:
        places = torch.arange(x.shape[0], device=x.device)
        segments = torch.searchsorted(offsets.long().contiguous(), places, right=True) - 1
        sources = torch.where(indices < 0, places, indices + offsets[segments.clamp(min=0)])
    return x.gather(-1, sources), indices


def pairs_again(_: Pair, keys: Any, values: Any, *options: Any) -> Pair:
    places = torch.arange(keys.shape[-1], device=keys.device).expand(keys.shape)
    sources = torch.ops.sortlab.sort_pairs(keys.detach(), places, *options)[1]
    return keys.gather(-1, sources), values.gather(-1, sources)


def top_k_again(results: Pair, x: Any, k: Any, _: bool, offsets: Any, *options: Any) -> Pair:
    indices = results[1]
    if offsets is None:
        return x.gather(-1, indices), indices
    with_filler = torch.cat([x, x.new_zeros(1)])
    return with_filler[torch.where(indices < 0, x.shape[0], indices + offsets[:-1, None])], indices


def partition_again(results: Pair, x: Any, mask: Any) -> Pair:
    moved = x[(~mask).to(torch.uint8).argsort(stable=True)]
    selected, rejected = (torch.arange(side.shape[0], device=x.device) for side in results)
    return moved[selected], moved[selected.shape[0] + rejected]


def may_be_differentiated(x: Any) -> bool:
    if not isinstance(x, torch.Tensor) or not x.is_floating_point():
        return False
    return bool(
        (x.requires_grad and torch.is_grad_enabled()) or torch.autograd.forward_ad._current_level >= 0
    )


def register(name: str, parameters: str, *, run: Any, shapes: Any, again: Callable[..., Pair]) -> None:
    LIBRARY.define(f"{name}({parameters}) -> (Tensor, Tensor)", tags=[torch.Tag.pt2_compliant_tag])
    operator = getattr(torch.ops.sortlab, name).default

    def differentiable(keys: Any, *arguments: Any) -> Any:
        with torch._C._AutoDispatchBelowAutograd():
            results = operator.redispatch(keys & torch._C._after_autograd_keyset, *arguments)
        return again(results, *arguments) if any(map(may_be_differentiated, arguments)) else results

    def batched(info: Any, dims: Any, *arguments: Any) -> Any:
        """A batch of rows is more rows. Anything else takes a call for each entry of the batch."""
        if name in ("sort", "top_k") and not any(isinstance(x, torch.Tensor) for x in arguments[1:]):
            calls.check_rows(arguments[0].shape[1:])
            return operator(arguments[0].movedim(dims[0], 0), *arguments[1:]), (0, 0)
        if name == "partition" and dims[1] is not None:
            raise ValueError(
                "vmap cannot map over the mask of a partition, since the results' lengths depend on it"
            )
        each = [
            operator(*(x if dim is None else x.select(dim, i) for x, dim in zip(arguments, dims)))
            for i in range(info.batch_size)
        ]
        return tuple(map(torch.stack, zip(*each))), (0, 0)

    for device in ("CPU", "CUDA"):
        LIBRARY.impl(name, run, device)
    LIBRARY.impl(name, differentiable, "Autograd", with_keyset=True)
    torch.library.register_fake(operator, shapes, lib=LIBRARY)
    torch.library.register_vmap(operator, batched, lib=LIBRARY)


register(
    "sort",
    'Tensor x, bool descending, Tensor? offsets, bool stable=False, str variant="auto"',
    run=lambda x, descending, offsets, *options: calls.order(
        ARRAYS, x, None, offsets, How(descending, *options)
    ),
    shapes=lambda x, descending, offsets, *options: top_k_shapes(x, None, descending, offsets),
    again=sort_again,
)
register(
    "sort_pairs",
    "Tensor keys, Tensor values, bool descending, Tensor? offsets, int begin_bit, int? end_bit, "
    "bool stable, str variant",
    run=lambda keys, values, descending, offsets, begin, end, stable, variant: calls.order(
        ARRAYS, keys, values, offsets, How(descending, stable, variant, None, begin, end)
    ),
    shapes=pairs_shapes,
    again=pairs_again,
)
register(
    "top_k",
    'Tensor x, SymInt k, bool descending, Tensor? offsets, str variant="auto", bool unordered=False',
    run=lambda x, k, descending, offsets, variant="auto", unordered=False: calls.order(
        ARRAYS, x, None, offsets, How(descending, False, variant, k, unordered=unordered)
    ),
    shapes=top_k_shapes,
    again=top_k_again,
)
register(
    "merge",
    "Tensor left, Tensor right, bool descending",
    run=lambda left, right, descending: calls.merge(ARRAYS, left, right, descending),
    shapes=merge_shapes,
    again=lambda results, left, right, _: (torch.cat([left, right]).gather(0, results[1]), results[1]),
)
register(
    "partition",
    "Tensor x, Tensor mask",
    run=lambda x, mask: calls.partition(ARRAYS, x, mask),
    shapes=partition_shapes,
    again=partition_again,
)


# These three stand in for the functions of `calls`.
def order(_: object, x: Any, values: Any, offsets: Any, how: How) -> Any:
    if how.k is not None:
        return torch.ops.sortlab.top_k(x, how.k, how.descending, offsets, how.variant, how.unordered)
    if values is None and how.begin_bit == 0 and how.end_bit is None:
        return torch.ops.sortlab.sort(x, how.descending, offsets, how.stable, how.variant)
    options = how.descending, offsets, how.begin_bit, how.end_bit, how.stable, how.variant
    return torch.ops.sortlab.sort_pairs(x, x if values is None else values, *options)


def merge(_: object, left: Any, right: Any, descending: bool) -> Any:
    return torch.ops.sortlab.merge(left, right, descending)


def partition(_: object, x: Any, mask: Any) -> Any:
    return torch.ops.sortlab.partition(x, mask)
