"""The checks that each kind of test stands for. One returns a complaint, or None if it passes."""

import difflib
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from runner.cases import JDK, MODES, Case, Mode
from runner.process import Outcome, execute
from runner.programs import ask_hotspot, compile_errors, run_program

SHOWN_LINES = 30


@dataclass(frozen=True)
class Check:
    name: str
    run: Callable[[], str | None]


def excerpt(lines: Sequence[str]) -> list[str]:
    if len(lines) > SHOWN_LINES:
        lines = [*lines[: SHOWN_LINES - 5], f"... {len(lines) - SHOWN_LINES} more lines ...", *lines[-5:]]
    return [f"    {line[:300]}" for line in lines]


def complaint(reason: str, outcome: Outcome, details: Sequence[str] | None = None) -> str:
    shown = outcome.output.splitlines() if details is None else details
    return "\n".join([reason, f"  {outcome.command}", *excerpt(shown), *excerpt(outcome.errors.splitlines())])


def expect_success(outcome: Outcome) -> str | None:
    return None if outcome.status == 0 else complaint(outcome.ending, outcome)


def check_oracle(expected: Outcome) -> str | None:
    """A test that dies on HotSpot tests less than it seems to, unless it has printed all that it meant to."""
    if expected.status is None or expected.status < 0 or (expected.status != 0 and not expected.output):
        return complaint(f"on HotSpot: {expected.ending}", expected)
    return None


def check_program(case: Case, mode: Mode | None, oracle_lock: threading.Lock, seconds: float) -> str | None:
    """With no mode, only HotSpot runs."""
    expected = None
    if not case.directives("weft-only"):
        with oracle_lock:
            expected = ask_hotspot(case, seconds)
        if trouble := check_oracle(expected):
            return trouble
    if mode is None:
        return None
    actual = run_program(
        case, mode.home, [*mode.flags.split(), *case.words("flags"), *case.words("weft-flags")], seconds
    )
    if expected is None:
        return expect_success(actual)
    if (actual.status, actual.output) == (expected.status, expected.output):
        return None
    reason = "output differs" if actual.status == expected.status else f"{actual.ending}, HotSpot {expected.ending}"
    theirs, ours = expected.output.split("\n"), actual.output.split("\n")
    return complaint(reason, actual, list(difflib.unified_diff(theirs, ours, "HotSpot", "Weft", n=1, lineterm="")))


# The status of a script that lacks something which it needs, and has said what.
SKIPPED = 77


def check_script(case: Case, mode: Mode, seconds: float) -> str | None:
    interpreter = case.text.partition("\n")[0].removeprefix("#!").split() if case.text.startswith("#!") else ["sh"]
    variables = {"WEFT_HOME": str(mode.home), "WEFT_FLAGS": mode.flags, "JDK": str(JDK)}
    outcome = execute([*interpreter, case.path], seconds, variables)
    if outcome.status == SKIPPED:
        print(f"{case.name}: {outcome.output.strip()}", flush=True)
        return None
    return expect_success(outcome)


def check_model(case: Case, options: Sequence[str], should_fail: bool, seconds: float) -> str | None:
    macros = [option for option in options if option.startswith("-D")]
    rest = [option for option in options if option not in macros]
    # SPIN hands the model's name to a shell and writes beside it, so it gets a copy.
    script = 'cp "$0" model.pml && exec spin "$@" model.pml'
    outcome = execute(["sh", "-c", script, case.path, *macros, "-search", "-m1000000", *rest], seconds)
    verdict = re.search(r"errors: (\d+)", outcome.output)
    if not verdict:
        return complaint(f"no verdict, {outcome.ending}", outcome)
    if should_fail:
        return None if int(verdict[1]) else complaint("the search missed the planted error", outcome)
    if int(verdict[1]):
        return complaint("the search found an error", outcome)
    if re.search("depth too small|Search not completed", outcome.output):
        return complaint("the search was cut short", outcome)
    return None


def checks_of(case: Case, modes: Sequence[str], seconds: float) -> Iterator[Check]:
    allowed = case.words("modes") or (list(MODES) if case.path.suffix == ".java" else ["default"])
    if "default" in allowed and not case.directives("unsanitized"):
        allowed.append("sanitize")
    if unknown := set(allowed) - set(MODES):
        yield Check(case.name, lambda: f"unknown modes {sorted(unknown)}")
    elif case.path.suffix == ".pml":
        searches = [(options, False) for options in case.directives("spin") or [[]]]
        searches += [(options, True) for options in case.directives("spin-fails")]
        for options, should_fail in searches if "default" in modes else []:
            yield Check(" ".join([case.name, *options]), partial(check_model, case, options, should_fail, seconds))
    elif case.path.suffix == ".sh":
        for name in modes:
            if name in allowed:
                yield Check(f"{case.name} [{name}]", partial(check_script, case, MODES[name], seconds))
    elif errors := compile_errors(case):
        report = "\n".join(["does not compile", *excerpt(errors.splitlines())])
        yield Check(case.name, lambda: report)
    else:
        lock = threading.Lock()
        for name in modes:
            if name in allowed or name == "hotspot":
                yield Check(f"{case.name} [{name}]", partial(check_program, case, MODES.get(name), lock, seconds))


def patience(case: Case) -> int:
    return 10 if case.directives("slow") else 1


def plan(cases: Sequence[Case], modes: Sequence[str], seconds: float) -> list[Check]:
    return [check for case in cases for check in checks_of(case, modes, seconds * patience(case))]
