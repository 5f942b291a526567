"""Finding the built libraries, and running a plan on arrays."""

from __future__ import annotations

import importlib.util
import subprocess
import sys
import sysconfig
from functools import cache
from typing import Any, NoReturn

from .places import CHECKOUT, built_file

HOST = -1  # in place of a GPU's number


@cache
def binding() -> Any:
    """The extension module of python/binding/. A checkout builds it for whichever Python imports it."""
    name = "_sortlab" + sysconfig.get_config_var("EXT_SUFFIX")
    if CHECKOUT and not built_file("", name):
        subprocess.run(
            ["make", "-s", "python", f"PYTHON={sys.executable}"], cwd=CHECKOUT, stdout=2, check=True
        )
    spec = importlib.util.spec_from_file_location("_sortlab", built_file(f"lib/sortlab/{name}", name))
    if not spec or not spec.loader:
        raise RuntimeError(
            "sortlab's functions on arrays were not built for this Python; install it with pip"
        )
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@cache
def library_for(device: int) -> Any:
    """That device must be the current one."""
    if device == HOST:
        path = built_file("lib/sortlab/libsortlab_emu.so", "libsortlab_emu.so")
        if not path:
            raise RuntimeError("sortlab's emulator has not been built; run `make`")
        return binding().Library(str(path))
    path = built_file("lib/libsortlab.so.1", "libsortlab.so")
    if not path:
        raise RuntimeError(
            "this sortlab was built without CUDA; with nvcc on the PATH, install it again by "
            "`pip install --force-reinstall --no-cache-dir`"  # or pip takes its cached wheel
        )
    library = binding().Library(str(path))
    library.load_kernels()
    return library


def plan_for(device: int, op: str, variant: str, **problem: int) -> Any:
    return binding().Plan(library_for(device), op, variant, binding().pose(**problem))


def fail_for_input(named: dict[str, Any], name: str, place: int, descending: bool) -> NoReturn:
    bad = named[name]
    if name.endswith("offsets"):
        items = named["keys_in" if name == "offsets" else name.replace("offsets", "data")]
        least, n = int(bad[place - 1]) if place else 0, len(items)
        raise ValueError(f"{name}[{place}] is {int(bad[place])}, but must be from {least} to {n}")
    raise ValueError(
        f"{'left' if name == 'keys_in' else 'right'} must be in {'de' if descending else 'a'}scending order, "
        f"but at position {place}, {bad[place].item()} follows {bad[place - 1].item()}"
    )


def run(arrays: Any, device: int, plan: Any, named: dict[str, Any], descending: bool = False) -> None:
    """Enqueues a plan on contiguous arrays of the current device, which are named as in sortlab_buffers."""
    keys, address = next(iter(named.values())), arrays.address
    # It is dropped on return, and Arrays.in_use sees to it that nothing reuses it too early.
    scratch = arrays.empty(keys, (plan.scratch_bytes,), "uint8") if plan.scratch_bytes else None
    keys_stayed, values_stayed, bad_array, place = plan.run(
        {name: address(x) for name, x in named.items()},
        0 if scratch is None else address(scratch),
        0 if device == HOST else arrays.stream(device),
    )
    if bad_array:
        fail_for_input(named, bad_array, place, descending)
    if keys_stayed:
        named["keys_out"][...] = keys
    if values_stayed:
        named["values_out"][...] = named["values_in"]
