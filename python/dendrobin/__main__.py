"""The `dendrobin` command."""

import signal
import sys

from ._engine import command


def main() -> int:
    # Python's own handler only sets a flag, which the command would never look at.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return command(["dendrobin", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
