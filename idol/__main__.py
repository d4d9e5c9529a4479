"""`python -m idol` is the `idol` command."""

import sys

from idol.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
