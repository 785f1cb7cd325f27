"""The `tampr` command."""

import signal
import sys

from tampr._native.command import run


def main() -> int:
    """Runs the command line of this process, and returns its exit status."""
    # Python's own handler would hold Ctrl-C back until the command had finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # With -P, no file in the working directory can stand in for a module.
    options = ["-P"] if sys.version_info >= (3, 11) else []
    return run(["tampr", *sys.argv[1:]], [sys.executable, *options, "-m", "tampr"])


if __name__ == "__main__":
    sys.exit(main())
