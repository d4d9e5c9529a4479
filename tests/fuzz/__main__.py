"""Fuzz the compiled modules against plain-Python oracles, under AddressSanitizer and UBSan.

They are built in build/fuzz, so the normal build is untouched. Needs GCC on Linux.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Unaligned loads are meant.
_SANITIZE = "-fsanitize=address,undefined -fno-sanitize=alignment -fno-sanitize-recover=all"


def main():
    parser = argparse.ArgumentParser(prog="scripts/fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", help="those of tests/fuzz/targets.py (default: all)")
    parser.add_argument("--seconds", type=float, default=600, help="of CPU time (default: 600)")
    parser.add_argument("--seed", type=int, default=random.randrange(10**12), help="of the first case")
    parser.add_argument("--portable", action="store_true", help="build the scanner without SIMD")
    arguments = parser.parse_args()
    folder = ROOT / "build" / ("fuzz-portable" if arguments.portable else "fuzz")
    _build(folder, "-DIDOL_PORTABLE" if arguments.portable else "")
    last_case = folder / "last-case"
    last_case.write_text("")
    command = [last_case, arguments.seconds, arguments.seed, *arguments.targets]
    status = subprocess.call(
        [sys.executable, "-m", "tests.fuzz.campaign", *map(str, command)], cwd=folder, env=_sanitized(folder)
    )
    if status and (case := last_case.read_text().strip()):
        portable = " --portable" if arguments.portable else ""
        print(f"To repeat the last case: scripts/fuzz {case} --seconds 0{portable}", file=sys.stderr)
    return int(status != 0)


def _build(folder, flags):
    print(f"Building in {folder}", flush=True)
    # The copies keep their times, so only what has changed is compiled again.
    ignored = shutil.ignore_patterns("*.so", "*.c", "__pycache__")
    for name in ("idol", "tests"):
        shutil.copytree(ROOT / name, folder / name, ignore=ignored, dirs_exist_ok=True)
    shutil.copy2(ROOT / "setup.py", folder)
    subprocess.run(
        [sys.executable, "setup.py", "--quiet", "build_ext", "--inplace"],
        cwd=folder,
        env=os.environ | {"CC": "gcc", "CFLAGS": f"{_SANITIZE} -fno-omit-frame-pointer {flags}"},
        check=True,
    )


def _sanitized(folder):
    # ASan must find the C++ library at start-up, or an exception in any other module aborts.
    libraries = (
        subprocess.check_output(["gcc", f"-print-file-name={name}"], text=True).strip()
        for name in ("libasan.so", "libstdc++.so")
    )
    return os.environ | {
        "LD_PRELOAD": " ".join(libraries),
        # Python frees little at exit; and its own allocator would hide the ends of small objects.
        "ASAN_OPTIONS": "detect_leaks=0:malloc_context_size=0",
        "PYTHONMALLOC": "malloc",
        # py7zr loads it, in a way that ASan refuses.
        "PYCRYPTODOME_DISABLE_DEEPBIND": "1",
        "PYTHONPATH": str(folder),
    }


if __name__ == "__main__":
    sys.exit(main())
