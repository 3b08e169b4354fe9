"""The `lozenge` program."""

import signal
import sys

from . import _native


def main() -> int:
    """Runs the program on this process's arguments, and gives its exit status."""
    # Python's handler would wait until the program has ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return 0 if _native.run_program(["lozenge", *sys.argv[1:]]) else 1


if __name__ == "__main__":
    sys.exit(main())
