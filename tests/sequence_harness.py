"""Plays random sequences on a real workspace, against a model of the outside world, and counts what they did.

    python tests/sequence_harness.py --sequences 10000 [--seed N] [--postgres]

At the first fault it prints the shortest sequence that it can find for it, and exits with 1.
"""

import argparse
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from machine.rig import Rig
from machine.sequences import play
from support.postgres import PostgresServer, find_binaries

# Hypothesis keeps every sequence of a run in memory, so a long run is made of short ones.
BATCH = 250


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sequences", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--postgres", action="store_true", help="on a throw-away PostgreSQL server, not on SQLite")
    parser.add_argument("--no-shrink", action="store_true", help="print a faulty sequence at once, as it was found")
    options = parser.parse_args()
    if options.postgres and not find_binaries():
        parser.error("PostgreSQL's initdb was not found. Put it on the PATH, or name its folder in POSTGRES_BIN")
    counts, started = Counter(), time.monotonic()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = options.postgres and stack.enter_context(PostgresServer(find_binaries()))
        rig = stack.enter_context(Rig(server.new_database() if server else folder / "data.db", folder / "flows"))
        while (left := options.sequences - counts["sequences"]) > 0:
            batch_seed = f"{options.seed}/{counts['sequences']}"
            play(rig, min(left, BATCH), batch_seed, counts, shrink=not options.no_shrink)
            print(f"{counts['sequences']:,} sequences, {time.monotonic() - started:.0f} s", file=sys.stderr)
    for name, number in sorted(counts.items()):
        print(f"{number:>9,}  {name}")
    print(f"No fault. {time.process_time() / max(counts['sequences'], 1):.3f} s of CPU for each sequence.")


if __name__ == "__main__":
    main()
