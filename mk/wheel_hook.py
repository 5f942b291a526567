"""Hatchling's hook for a wheel: `make install` builds a prefix, which goes inside the package."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def show(line: str) -> None:
    """pip hides what a build prints, and with nvcc this one takes minutes, so the terminal gets it too."""
    print(line, end="", flush=True)
    with suppress(OSError), Path("/dev/tty").open("w") as terminal:
        terminal.write(f"\r\033[Ksortlab: {line.strip()[:70]} ")


class MakeHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.prefix = Path(tempfile.mkdtemp())
        peers = os.environ.get("CUB_PEERS", "0")  # the package never calls them
        for goal in ("python", "install"):
            command = [
                "make",
                goal,
                f"PREFIX={self.prefix}",
                "DESTDIR=",
                f"PYTHON={sys.executable}",
                f"CUB_PEERS={peers}",
            ]
            with subprocess.Popen(command, cwd=self.root, stdout=subprocess.PIPE, text=True) as make:
                for line in make.stdout or ():
                    show(line)
            if make.returncode != 0:
                raise subprocess.CalledProcessError(make.returncode, command)
        # A wheel cannot hold links, and C programs use a prefix of their own.
        for folder in ("bin", "lib/pkgconfig", "lib/cmake"):
            shutil.rmtree(self.prefix / folder, ignore_errors=True)
        (self.prefix / "lib/libsortlab.so").unlink(missing_ok=True)
        if version != "editable":  # that uses the checkout's build
            build_data["force_include"][str(self.prefix)] = "sortlab/prefix"
        build_data["pure_python"] = False
        build_data["infer_tag"] = True

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.prefix)
