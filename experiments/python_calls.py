"""python_calls.py OUT.csv: the wall time of sortlab's Python functions beside PyTorch's, as a user meets it.

A sample is one call and the wait for its result. The two sides take turns on two inputs, and every result of
ours is compared with that of a stable sort.
"""

from __future__ import annotations

import csv
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, Callable

import torch

import sortlab

WARM_UPS, SAMPLES = 5, 101


@dataclass(frozen=True)
class Case:
    name: str
    make: Callable[[], Any]
    k: int | None = None  # None for an ascending sort
    keys_only: bool = False

    def ours(self, x: Any) -> Any:
        if self.keys_only:
            return (sortlab.sort_keys(x),)
        return sortlab.sort(x) if self.k is None else sortlab.top_k(x, self.k)

    def theirs(self, x: Any) -> Any:
        """With PyTorch's defaults, which do not ask for a stable order."""
        return torch.sort(x) if self.k is None else torch.topk(x, self.k)

    def answer(self, x: Any) -> list[Any]:
        return [part[..., : self.k] for part in torch.sort(x, stable=True, descending=self.k is not None)]


CASES = [
    Case("sort 40 i64", lambda: torch.randint(-(2**62), 2**62, (40,), device="cuda")),
    Case("sort 2^24 f32", lambda: torch.randn(2**24, device="cuda")),
    Case("sort_keys 2^24 f32", lambda: torch.randn(2**24, device="cuda"), keys_only=True),
    Case("top 50 of 64 × 128,256 f32", lambda: torch.randn(64, 128_256, device="cuda"), 50),
]


def timed(call: Callable[[Any], Any], x: Any) -> tuple[float, Any]:
    torch.cuda.synchronize()
    start = time.perf_counter()
    result = call(x)
    torch.cuda.synchronize()
    return 1e6 * (time.perf_counter() - start), result


def measure(case: Case) -> dict[str, str]:
    inputs = [case.make(), case.make()]
    answers = [case.answer(x) for x in inputs]
    ours: list[float] = []
    theirs: list[float] = []
    for sample in range(WARM_UPS + SAMPLES):
        x, answer = inputs[sample % 2], answers[sample % 2]
        for call in (case.ours, case.theirs):
            microseconds, result = timed(call, x)
            is_ours = call == case.ours
            if not all(map(torch.equal, result if is_ours else result[:1], answer)):
                raise SystemExit(f"sortlab: wrong result for '{case.name}'")
            (ours if is_ours else theirs).append(microseconds)
    ours_us, torch_us = median(ours[WARM_UPS:]), median(theirs[WARM_UPS:])
    return {
        "case": case.name,
        "sortlab_us": f"{ours_us:.1f}",
        "torch_us": f"{torch_us:.1f}",
        "speedup": f"{torch_us / ours_us:.2f}",
        "gpu": torch.cuda.get_device_name(),
        "torch": torch.__version__,
    }


def main(out: str) -> None:
    torch.manual_seed(1)
    rows = [measure(case) for case in CASES]
    with Path(out).open("w", newline="", encoding="utf-8") as file:
        for stream in (file, sys.stdout):
            writer = csv.DictWriter(stream, list(rows[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    main(sys.argv[1])
