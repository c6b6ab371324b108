"""Compiling the Java tests, and asking HotSpot what they print.

Each test has a folder under build/tests, with a fingerprint of all that went into it; both its classes and
HotSpot's answer are kept until that changes.
"""

import dataclasses
import hashlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from runner.cases import BUILD, JDK, TESTS, Case
from runner.process import ENVIRONMENT, Outcome, execute

SUPPORT = TESTS / "support"


def folder_of(case: Case) -> Path:
    return BUILD / "tests" / case.name


def fingerprint(case: Case) -> str:
    """Covers the JDK, the test and whichever support files it mentions, directly or not."""
    texts = [(BUILD / "jdk.id").read_text(), case.text]
    if case.path.with_suffix(".c").exists():
        texts.append(case.path.with_suffix(".c").read_text())
    unused = sorted(path for path in SUPPORT.rglob("*") if path.is_file())
    while used := [path for path in unused if any(path.stem in text for text in texts)]:
        texts += [path.read_text(encoding="utf-8") for path in used]
        unused = [path for path in unused if path not in used]
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()


def is_compiled(case: Case) -> bool:
    stamp = folder_of(case) / "fingerprint"
    return stamp.exists() and stamp.read_text() == fingerprint(case)


def compile_library(case: Case) -> None:
    includes = [f"-I{folder}" for folder in (JDK / "include", JDK / "include/linux", SUPPORT)]
    flags = ["-shared", "-fPIC", "-pthread", "-O1", "-g", "-Wall", "-Werror", *includes]
    library = folder_of(case) / f"lib{case.path.stem}.so"
    outcome = execute([os.environ.get("CC", "cc"), *flags, "-o", library, case.path.with_suffix(".c")], 300)
    if outcome.status != 0:
        (folder_of(case) / "errors").write_text(outcome.errors)


def compile_programs(cases: Sequence[Case]) -> None:
    """Afterwards compile_errors says which have failed."""
    stale = [case for case in cases if case.path.suffix == ".java" and not is_compiled(case)]
    if not stale:
        return
    print(f"compiling {len(stale)} tests", file=sys.stderr)
    jobs = ""
    for case in stale:
        shutil.rmtree(folder_of(case), ignore_errors=True)
        folder_of(case).mkdir(parents=True)
        flags = ["-g", "-Xlint:all", "-Werror", "-proc:none", "-encoding", "UTF-8", "-sourcepath", str(SUPPORT)]
        jobs += "\t".join([str(folder_of(case)), *flags, *case.words("javac"), str(case.path)]) + "\n"
    subprocess.run(
        [JDK / "bin/java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", TESTS / "runner/CompileEach.java"],
        input=jobs.encode(),
        env={**ENVIRONMENT, "LC_ALL": "C.UTF-8"},
        check=True,
    )
    for case in stale:
        if case.path.with_suffix(".c").exists():
            compile_library(case)
        if not compile_errors(case):
            (folder_of(case) / "fingerprint").write_text(fingerprint(case))


def compile_errors(case: Case) -> str | None:
    errors = folder_of(case) / "errors"
    return errors.read_text(encoding="utf-8") if errors.exists() else None


def run_program(case: Case, home: Path, flags: Sequence[str], seconds: float) -> Outcome:
    folder = folder_of(case)
    library_path = [f"-Djava.library.path={folder}"] if case.path.with_suffix(".c").exists() else []
    return execute([home / "bin/java", *library_path, *flags, "-cp", folder, case.path.stem], seconds)


def ask_hotspot(case: Case, seconds: float) -> Outcome:
    cache = folder_of(case) / "hotspot.json"
    if cache.exists():
        return Outcome(**json.loads(cache.read_text()))
    outcome = run_program(case, JDK, case.words("flags") + case.words("hotspot-flags"), seconds)
    if outcome.status is not None and outcome.status >= 0:
        cache.write_text(json.dumps(dataclasses.asdict(outcome)))
    return outcome
