"""Where the built parts of sortlab are."""

from __future__ import annotations

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
CHECKOUT = PACKAGE.parents[1] if (PACKAGE.parent / "binding" / "calls.cpp").exists() else None


def built_file(installed: str, in_checkout: str) -> Path | None:
    """A file of the prefix that a wheel holds, or that `make install` wrote; or of a checkout's build."""
    if (PACKAGE / "prefix").exists():
        path = PACKAGE / "prefix" / installed
    elif PACKAGE.match("share/sortlab/python/sortlab"):
        path = PACKAGE.parents[3] / installed
    else:
        path = PACKAGE.parents[1] / "build" / in_checkout
    return path if path.exists() else None
