"""PyTorch's top-k as a peer. Its working memory is from PyTorch's allocator, so it shows no scratch."""

import torch

import sortlab


# PyTorch does not say which of the tied keys it takes, or in what order.
@sortlab.peer(
    op="top_k",
    keys=["i32", "i64", "f16", "bf16", "f32", "f64"],
    values=["index64"],
    supports=lambda problem: problem.n < 2**31,
    never_waits=True,
    float_order="nans_unsupported",
    library=f"torch {torch.__version__}",
)
def torch_topk(call: sortlab.Call) -> None:
    """torch.topk, into given outputs"""
    assert call.values_out
    keys, winners, indices = (array.tensor() for array in (call.keys_in, call.keys_out, call.values_out))
    with torch.cuda.stream(torch.cuda.ExternalStream(call.stream)):
        largest, is_sorted = call.problem.descending, not call.problem.unordered
        torch.topk(keys, winners.shape[1], largest=largest, sorted=is_sorted, out=(winners, indices))
