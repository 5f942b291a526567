"""Hatchling's hook for a wheel: `make install` builds a prefix, which goes inside the package."""

from __future__ import annotations

import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class MakeHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.prefix = Path(tempfile.mkdtemp())
        subprocess.run(["make", "install", f"PREFIX={self.prefix}", "DESTDIR="], cwd=self.root, check=True)
        # A wheel cannot hold links, and C programs use a prefix of their own.
        for folder in ("bin", "lib/pkgconfig", "lib/cmake"):
            shutil.rmtree(self.prefix / folder, ignore_errors=True)
        (self.prefix / "lib/libsortlab.so").unlink(missing_ok=True)
        if version != "editable":  # that uses the checkout's build
            build_data["force_include"][str(self.prefix)] = "sortlab/prefix"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.prefix)
