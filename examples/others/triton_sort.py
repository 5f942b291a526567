"""Triton's own `tl.sort`, as an entry to a sorting contest would call it for one short array.

sortlab verify --load triton_sort.py:triton_sort --like custom_kernel --n 1..16,100,1024
"""

import torch
import triton
import triton.language as tl


@triton.jit
def sort_block(keys, output, n, BLOCK: tl.constexpr):
    places = tl.arange(0, BLOCK)
    block = tl.load(keys + places, mask=places < n, other=float("inf"))
    tl.store(output + places, tl.sort(block), mask=places < n)


def triton_sort(data: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
    keys, output = data
    sort_block[(1,)](keys, output, len(keys), BLOCK=max(2, triton.next_power_of_2(len(keys))))
    return output
