"""GPU sort, top-k, merge and partition for PyTorch, CuPy and other arrays that speak DLPack.

`peer` instead adds a function of yours to the harness, which then verifies and times it.
"""

from .operations import merge, partition, sort, top_k
from .peers import Array, Call, Function, Peer, Problem, check_names, peer, registered
from .structs import FLOAT_ORDERS, KEYS, OPS, VALUES

__all__ = [
    "FLOAT_ORDERS",
    "KEYS",
    "OPS",
    "VALUES",
    "Array",
    "Call",
    "Function",
    "Peer",
    "Problem",
    "check_names",
    "merge",
    "partition",
    "peer",
    "registered",
    "sort",
    "top_k",
]
