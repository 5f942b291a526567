"""PyTorch's sort as a peer. Its working memory comes from PyTorch's own allocator, so it shows no scratch."""

import torch

import sortlab


# On CUDA, PyTorch 2.11 sorts floats by radix, which puts negative NaNs first; on the CPU all NaNs go last.
@sortlab.peer(
    keys=["i8", "u8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64"],
    values=["index64"],
    supports=lambda problem: problem.n < 2**31,
    stable=True,
    never_waits=True,
    float_order="nans_by_bits",
    library=f"torch {torch.__version__}",
)
def torch_sort(call: sortlab.Call) -> None:
    """torch.sort, stable, into given outputs"""
    assert call.values_out
    keys, sorted_keys, indices = (array.tensor() for array in (call.keys_in, call.keys_out, call.values_out))
    with torch.cuda.stream(torch.cuda.ExternalStream(call.stream)):
        torch.sort(keys, stable=True, descending=call.problem.descending, out=(sorted_keys, indices))
