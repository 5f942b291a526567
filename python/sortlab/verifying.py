"""`sortlab verify` for a function of the running program."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Callable

from .places import built_file

LOADER = """import pathlib, pickle
{name} = pickle.loads(pathlib.Path(__file__).with_suffix(".pickle").read_bytes())
"""


class Verdict(dict[str, Any]):
    """What `sortlab verify --json` writes. It is true if the function was verified."""

    def __bool__(self) -> bool:
        return bool(self["verdict"] == "verified")

    @property
    def verdict(self) -> str:
        return str(self["verdict"])

    @property
    def failures(self) -> list[dict[str, str]]:
        return [failure for variant in self["variants"] for failure in variant["failures"]]


def as_option(name: str, value: object) -> list[str]:
    option = f"--{name.replace('_', '-')}"
    if isinstance(value, bool):
        return [option] * value
    return [f"{option}={','.join(map(str, value)) if isinstance(value, (list, tuple, range)) else value}"]


def verify(function: Callable[..., Any], like: str | Callable[..., Any], **options: object) -> Verdict:
    """Searches for an input on which `function` differs from the one that it is `like`, such as "torch.sort".

    The options are those of the command, such as `key="f32"`, `rows=[1, 8]` or `effort=0.1`. The function
    runs in another process, so that a crash or a hang is a verdict too.
    """
    import cloudpickle  # which can send a lambda, or a function from a notebook

    if not callable(function):
        raise TypeError(f"function must be callable, not {type(function).__name__}")
    program = built_file("lib/sortlab/sortlab", "sortlab")
    if not program:
        raise RuntimeError("the sortlab program has not been built; run `make`")
    like = f"{like.__module__}.{like.__name__}" if callable(like) else like
    name = getattr(function, "__name__", "")
    name = name if name.isidentifier() and name.isascii() else "function"
    with tempfile.TemporaryDirectory() as folder:
        loader, verdict = Path(folder, "loader.py"), Path(folder, "verdict.json")
        loader.write_text(LOADER.format(name=name), encoding="utf-8")
        loader.with_suffix(".pickle").write_bytes(cloudpickle.dumps(function))
        words = [word for option in options.items() for word in as_option(*option)]
        done = subprocess.run(
            [program, "verify", f"--load={loader}:{name}", f"--like={like}", f"--json={verdict}", *words],
            env={**os.environ, "PYTHON": sys.executable, "PYTHONPATH": os.pathsep.join(sys.path)},
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            check=False,
        )
        if done.returncode not in (0, 1) or not verdict.exists():
            raise ValueError(done.stderr.strip())
        sys.stderr.write(done.stderr)
        return Verdict(json.loads(verdict.read_text(encoding="utf-8")))
