"""The `sortlab` command that pip installs."""

import os
import signal
import sys

from .places import built_file


def main() -> None:
    program = built_file("lib/sortlab/sortlab", "sortlab")
    if not program:
        sys.exit("sortlab: the program has not been built; run `make`")
    # This Python then draws the figures and runs Python peers.
    os.environ["PYTHON"] = os.environ.get("PYTHON") or sys.executable
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(program, ["sortlab", *sys.argv[1:]])


if __name__ == "__main__":
    main()
