#!/usr/bin/env python3
"""Runs random Java programs on HotSpot and on Weft in each mode, after `make all debug`, and names those that differ.

A seed and java.grammar determine a program. Its classes and HotSpot's answer are kept under build/random.
"""

import argparse
import hashlib
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent.parent))

from runner.cases import BUILD, JDK, MODES, USUAL_MODES, Mode  # noqa: E402
from runner.process import execute  # noqa: E402

BATCH = 100
SOURCES = [HERE / f"{name}.java" for name in ("Cell", "Derivation", "Generate", "Grammar", "Program")]
GRAMMAR = HERE / "java.grammar"
FOLDER = BUILD / "random" / hashlib.sha256(b"".join(path.read_bytes() for path in [GRAMMAR, *SOURCES])).hexdigest()[:8]
HOTSPOT: list[str | Path] = [JDK / "bin/java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
SECONDS = 120


def generate(*arguments: object) -> str:
    """See Generate.java."""
    if not (FOLDER / "classes").exists():
        subprocess.run([JDK / "bin/javac", "-Xlint:all", "-Werror", "-d", FOLDER / "classes", *SOURCES], check=True)
    return subprocess.check_output(
        [*HOTSPOT, "-cp", FOLDER / "classes", "Generate", GRAMMAR, *map(str, arguments)], text=True
    )


def reduce(seed: int, mode: Mode) -> None:
    source = FOLDER / str(seed) / f"P{seed}.java"
    source.parent.mkdir(parents=True, exist_ok=True)
    source.write_text(generate(seed))
    arguments = [source, seed, FOLDER / "classes", mode.home / "bin/java", *mode.flags.split()]
    subprocess.run([*HOTSPOT, HERE / "Reduce.java", *map(str, arguments)], check=True)
    print(f"// {source}\n{source.read_text()}")


def invocation(first: int, count: int) -> list[str]:
    """The arguments that run programs of one batch."""
    return ["-cp", f"{FOLDER}/classes:{FOLDER}/{first - first % BATCH}.jar", "Program", str(first), str(count)]


def expected_lines(batch: int) -> list[str]:
    answer = FOLDER / f"{batch}.txt"
    if not answer.exists():
        answer.write_bytes(subprocess.check_output([*HOTSPOT, *invocation(batch, BATCH)], timeout=SECONDS))
    return answer.read_text().splitlines()


def interpreted_line(seed: int) -> str:
    """HotSpot's compilers get a program wrong now and then, so its interpreter has the last word."""
    return subprocess.check_output([*HOTSPOT, "-Xint", *invocation(seed, 1)], text=True, timeout=SECONDS).strip()


def differences(batch: int, mode: Mode) -> Iterator[str]:
    """After a crash, goes on with the next program."""
    expected = expected_lines(batch)
    java = [str(mode.home / "bin/java"), *mode.flags.split()]
    first = batch
    while first < batch + BATCH:
        outcome = execute([*java, *invocation(first, batch + BATCH - first)], SECONDS)
        lines = outcome.output.splitlines()
        ended = next(
            (index for index, line in enumerate(lines) if not line.startswith(f"{first + index} ")), len(lines)
        )
        for seed, line in enumerate(lines[:ended], first):
            if line != expected[seed - batch] and line != interpreted_line(seed):
                yield f"seed {seed} differs: {shlex.join([*java, *invocation(first, seed - first + 1)])}"
        if outcome.status != 0 or first + ended < batch + BATCH:
            command = shlex.join([*java, *invocation(first, ended + 1)])
            yield f"seed {first + ended} ends with status {outcome.status}: {command}\n{outcome.errors[:600]}"
        first += ended + 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--first", type=int, default=0, help=f"seed, rounded down to a multiple of {BATCH}")
    parser.add_argument("--count", type=int, default=BATCH, help="of programs, rounded up likewise")
    parser.add_argument(
        "--modes",
        default=",".join(name for name in USUAL_MODES if MODES[name].is_built()),
        help="out of those that are built, %(default)s; hotspot only runs the oracle",
    )
    parser.add_argument("--flags", default="", help="for Weft, after those of the mode")
    parser.add_argument("--show", type=int, metavar="SEED", help="only print that program")
    parser.add_argument("--reduce", type=int, metavar="SEED", help="print what of it still fails in the first mode")
    options = parser.parse_args()
    named = [MODES[name] for name in options.modes.split(",") if name != "hotspot"]
    modes = [Mode(f"{mode.flags} {options.flags}", mode.target) for mode in named]
    if options.show is not None:
        print(generate(options.show))
        return 0
    if options.reduce is not None:
        reduce(options.reduce, modes[0])
        return 0

    batches = range(options.first - options.first % BATCH, options.first + options.count, BATCH)
    if missing := [batch for batch in batches if not (FOLDER / f"{batch}.jar").exists()]:
        generate(FOLDER, BATCH, *missing)
    failures = 0
    for batch in batches:
        if not (FOLDER / f"{batch}.jar").exists():
            failures += 1
            print(f"javac refuses a program of batch {batch}")
            continue
        expected_lines(batch)
        for mode in modes:
            for complaint in differences(batch, mode):
                failures += 1
                print(complaint, flush=True)
    print(f"{len(batches) * BATCH} programs in {len(modes)} modes: {failures} differences")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
