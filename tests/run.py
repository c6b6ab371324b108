#!/usr/bin/env python3
"""Runs Weft's tests, after `make all debug`.

  AREA/Name.java   must give HotSpot's standard output and exit status, in every mode.
                   Name.c beside it becomes the JNI library Name; support/ is on the source path.
  AREA/name.sh     must exit with 0. It starts in an empty folder, given WEFT_HOME, WEFT_FLAGS and JDK.
  models/name.pml  must pass SPIN's exhaustive search.

Comments at the start of a line, in any of them, are directives:

  flags: ...       for both VMs           weft-flags: ...  for Weft alone
  javac: ...       for the compiler       weft-only        no oracle: the test must exit with 0
  hotspot-flags: ...  for the oracle alone
  modes: ...       only these; scripts otherwise run in the default mode alone
  slow             may take ten times as long as others
  unsanitized      not under `make sanitize`: it limits address space, preloads, or has a launcher of its own
  spin: ...        one search with these options, which must find no error; may be repeated
  spin-fails: ...  one search that must find an error, to show that the model can
"""

import argparse
import fnmatch
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from runner.cases import MODES, USUAL_MODES, Case, discover
from runner.checks import Check, plan
from runner.programs import compile_programs


def matches(case: Case, pattern: str) -> bool:
    """A pattern names a test or an area, by its name or its path."""
    pattern = os.path.splitext(pattern.removeprefix("tests/").rstrip("/"))[0]
    return any(fnmatch.fnmatchcase(case.name, shape) for shape in (pattern, f"{pattern}/*", f"*/{pattern}"))


def timed(check: Check) -> tuple[str | None, float]:
    start = time.monotonic()
    return check.run(), time.monotonic() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", default=["*"], help="as heap, heap/Weak* or Strings")
    parser.add_argument(
        "-m", "--modes", default=",".join(USUAL_MODES), help="%(default)s, sanitize, or hotspot for the oracle alone"
    )
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("-t", "--timeout", type=float, default=120, help="seconds for one run (%(default)s)")
    parser.add_argument("-v", "--verbose", action="store_true", help="list what passes too, with its time")
    options = parser.parse_args()

    modes = options.modes.split(",")
    for mode in modes:
        if mode != "hotspot" and mode not in MODES:
            parser.error(f"there is no mode {mode}")
        if mode in MODES and not MODES[mode].is_built():
            parser.error(f"mode {mode} needs `make {MODES[mode].target}` first")
    cases = [case for case in discover() if any(matches(case, pattern) for pattern in options.patterns)]
    if not cases:
        parser.error("no test matches")

    compile_programs(cases)
    checks = plan(cases, modes, options.timeout)
    print(f"running {len(checks)} checks of {len(cases)} tests", file=sys.stderr)
    failed: list[str] = []
    pool = ThreadPoolExecutor(options.jobs)
    try:
        for done, (check, (complaint, seconds)) in enumerate(zip(checks, pool.map(timed, checks), strict=True), 1):
            if complaint:
                failed.append(check.name)
                print(f"FAILED {check.name}: {complaint.rstrip()}\n", flush=True)
            elif options.verbose:
                print(f"{seconds:6.2f} s  {check.name}", flush=True)
            elif done % 100 == 0:
                print(f"{done} of {len(checks)}", file=sys.stderr)
    finally:
        pool.shutdown(cancel_futures=True)
    if failed:
        print("failed:", ", ".join(failed))
    print(f"{len(checks) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
