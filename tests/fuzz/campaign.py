"""The sanitized process: one case after another, until the time is spent or one fails."""

import random
import sys
import time
from collections import Counter
from pathlib import Path

from tests.fuzz.targets import SHARES


def main(last_case, seconds, seed, *names):
    targets = {target.__name__: target for target in SHARES}
    if unknown := set(names) - targets.keys():
        sys.exit(f"no such target: {', '.join(sorted(unknown))}; there are {', '.join(targets)}")
    spent, cases = dict.fromkeys(names or targets, 0.0), Counter()
    print(f"Fuzzing from seed {seed}", flush=True)
    with Path(last_case).open("wb", buffering=0) as note:
        while not cases or sum(spent.values()) < float(seconds):
            name = min(spent, key=lambda name: spent[name] / SHARES[targets[name]])
            case = int(seed) + cases.total()
            # A sanitizer ends the process on the spot, so the case is noted first.
            note.seek(0)
            note.write(f"{name} --seed {case}".ljust(80).encode())
            start = time.process_time()
            targets[name](random.Random(case))
            spent[name] += time.process_time() - start
            cases[name] += 1
    for name, count in cases.items():
        print(f"{name:<12} {count:>9,} cases in {spent[name]:4.0f} s")
    print("No crash, and no disagreement with an oracle.")


if __name__ == "__main__":
    main(*sys.argv[1:])
