"""Fixtures that drive the built programs. `make test` builds them first."""

import csv
import fcntl
import importlib
import itertools
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("BUILD", "build")


def read_rows(folder):
    with (Path(folder) / "results.csv").open(newline="") as file:
        return list(csv.DictReader(file))


class Sortlab:
    """One build on one backend. Arguments are a string to split on spaces, then any to pass whole."""

    numbers = itertools.count()  # shared, since two builds may write to one folder

    def __init__(self, build, backend, folder):
        self.program, self.backend, self.folder = build / "sortlab", backend, folder

    def __call__(self, words, *more, status=0, env=None):
        arguments = [*words.split(), *map(str, more)]
        if arguments and arguments[0] in ("list", "verify", "hunt", "run", "profile", "experiment", "apply"):
            arguments[1:1] = ["--backend", self.backend]
        # An error ends the program on the spot, without freeing anything.
        leaks = f"detect_leaks={int(status == 0)}:detect_stack_use_after_return=0"
        environment = {
            **os.environ,
            "ASAN_OPTIONS": leaks,
            "SORTLAB_HOME": str(ROOT),
            "PYTHON": sys.executable,
            **(env or {}),
        }
        done = subprocess.run(
            [self.program, *arguments],
            cwd=self.folder,
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def fresh_folder(self):
        return self.folder / f"out{next(self.numbers)}"

    def rows(self, axes, status=0):
        out = self.fresh_folder()
        self(f"run {axes} --out", out, status=status)
        return read_rows(out)


@pytest.fixture
def sortlab(tmp_path):
    """The emulator under ASan and UBSan."""
    return Sortlab(BUILD / "sanitized", "emu", tmp_path)


@pytest.fixture
def fast(tmp_path):
    """The emulator as users build it."""
    return Sortlab(BUILD, "emu", tmp_path)


@pytest.fixture
def gpu(request, tmp_path):
    """Tests share the GPU, but for those that time it or fill its memory."""
    if os.environ.get("BACKEND") != "cuda":
        pytest.skip("needs a GPU")
    alone = request.node.get_closest_marker("alone_on_gpu")
    with (BUILD / "gpu.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
        yield Sortlab(BUILD, "cuda", tmp_path)


@pytest.fixture(params=["sortlab", "gpu"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def package():
    """The checkout's package, on the libraries of the build under test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "python")
        patch.setattr("sortlab.library.built_file", lambda _, name: BUILD / name)
        yield importlib.import_module("sortlab")


def shell(*command, cwd, status=0, **environment):
    environment = {**os.environ, "MAKEFLAGS": "", "MAKELEVEL": "0", "PYTHON": sys.executable, **environment}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """The emulator's side of what is built already, installed and then moved."""
    folder = tmp_path_factory.mktemp("installed")
    shell("mk/install.sh", BUILD, "1.0", "sm_90", "", cwd=ROOT, PREFIX=str(folder / "first"))
    return (folder / "first").rename(folder / "moved")


def outside(prefix, folder, *words, status=0):
    return shell(
        "make",
        "-f",
        prefix / "share/sortlab/mk/variant.mk",
        "CXXFLAGS=-Wall -Werror -Wno-unknown-pragmas",
        *words,
        cwd=folder,
        status=status,
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """`-m gpu` picks the tests that need one. Those that wait to be alone on it hold up only one worker."""
    for item in items:
        parameters = getattr(getattr(item, "callspec", None), "params", {}).values()
        if "gpu" in item.fixturenames or any(
            isinstance(p, str) and re.fullmatch(r"(\w+-)?gpu|cuda", p) for p in parameters
        ):
            item.add_marker(pytest.mark.gpu)
        if item.get_closest_marker("alone_on_gpu") and not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group("alone_on_gpu"))
