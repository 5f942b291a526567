"""GPU sort, top-k, merge, partition and order-by for PyTorch, CuPy and other arrays that speak DLPack.

`verify` instead checks a function of yours, and `peer` adds one to the harness, which also times it.
"""

from .names import FLOAT_ORDERS, KEYS, OPS, VALUES
from .operations import Ordered, Pairs, argsort, merge, partition, sort, sort_keys, sort_pairs, top_k
from .peers import Array, Call, Function, Peer, Problem, check_names, peer, registered
from .tables import Column, order_by
from .verifying import Verdict, verify

__all__ = [
    "FLOAT_ORDERS",
    "KEYS",
    "OPS",
    "VALUES",
    "Array",
    "Call",
    "Column",
    "Function",
    "Ordered",
    "Pairs",
    "Peer",
    "Problem",
    "Verdict",
    "argsort",
    "check_names",
    "merge",
    "order_by",
    "partition",
    "peer",
    "registered",
    "sort",
    "sort_keys",
    "sort_pairs",
    "top_k",
    "verify",
]
