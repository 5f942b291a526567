"""host.py LIBRARY ARGUMENT...: runs a sortlab command inside Python, so that it can call Python peers.

The harness forks its worker before it asks for any peer, so by then no library has touched CUDA or started
a thread.
"""

from __future__ import annotations

import os
import signal
import sys
import traceback
from ctypes import CDLL, CFUNCTYPE, POINTER, byref, c_bool, c_char_p, c_void_p
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

import sortlab
from adapter import Adapter, ScriptedVariant, lasting_string

Add = CFUNCTYPE(None, POINTER(ScriptedVariant))
Loader = CFUNCTYPE(c_void_p, c_char_p, c_char_p, c_char_p, c_bool, Add)

variants: list[ScriptedVariant] = []  # the harness keeps pointers into these


def import_file(path: Path) -> ModuleType:
    """Under a name of its own, since a user's file may be called sort.py, or torch.py."""
    sys.path.append(str(path.parent))
    spec = spec_from_file_location(f"sortlab_loaded_{len(variants)}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def load(path: bytes, function: bytes | None, like: bytes, on_gpu: bool, add: Any) -> int | None:
    sortlab.registered.clear()
    if not on_gpu:
        os.environ.setdefault("TRITON_INTERPRET", "1")
    try:
        module = import_file(Path(os.fsdecode(path)))
        adapters = [Adapter(peer, on_gpu) for peer in sortlab.registered]
        if function is not None:
            from functions import LIKES  # it needs NumPy, which peers can do without

            name = os.fsdecode(function)
            if not callable(getattr(module, name, None)):
                return lasting_string(f"it has no function '{name}'")
            adapters = [LIKES[like.decode()](getattr(module, name), name, on_gpu)]
    except BaseException as error:
        if not isinstance(error, ImportError):
            traceback.print_exc()
        return lasting_string(f"{type(error).__name__}: {error}")
    for adapter in adapters:
        variants.append(adapter.as_variant())
        add(byref(variants[-1]))
    return None


def main(library: str, *arguments: str) -> None:
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    words = [b"sortlab", *map(os.fsencode, arguments)]
    os._exit(CDLL(library).sortlab_main(len(words), (c_char_p * (len(words) + 1))(*words), Loader(load)))


if __name__ == "__main__":
    main(*sys.argv[1:])
