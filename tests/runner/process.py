"""Running one command, so that nothing of it is left afterwards."""

import contextlib
import os
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

AMBIENT_OPTIONS = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "CLASSPATH")
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in AMBIENT_OPTIONS}


@dataclass(frozen=True)
class Outcome:
    command: str
    status: int | None  # None if it ran out of time
    output: str
    errors: str

    @property
    def ending(self) -> str:
        if self.status is None:
            return "timed out"
        return f"killed by signal {-self.status}" if self.status < 0 else f"exit status {self.status}"


def execute(command: Sequence[str | Path], seconds: float, variables: Mapping[str, str] | None = None) -> Outcome:
    """Runs a command in an empty folder, then kills whatever it has started."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        child = subprocess.Popen(
            command,
            cwd=folder,
            env={**ENVIRONMENT, "LC_ALL": "C.UTF-8", **(variables or {})},
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            start_new_session=True,
        )
        status = None
        with contextlib.suppress(subprocess.TimeoutExpired):
            status = child.wait(seconds)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()
        out.seek(0)
        err.seek(0)
        output, errors = (file.read().decode(errors="backslashreplace") for file in (out, err))
        return Outcome(shlex.join(map(str, command)), status, output, errors)
