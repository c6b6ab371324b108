"""What there is to test, and the modes to test it in."""

import re
import shlex
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
BUILD = TESTS.parent / "build"
JDK = (BUILD / "jdk").resolve()


@dataclass(frozen=True)
class Mode:
    flags: str
    target: str = "all"  # of make, which builds its home

    @property
    def home(self) -> Path:
        return BUILD / "weft" if self.target == "all" else BUILD / self.target / "weft"

    def is_built(self) -> bool:
        return (self.home / "lib/server/libjvm.so").exists()


EAGER = "-XX:BaselineThreshold=1 -XX:-BackgroundCompilation"
THROUGH_HANDLES = "-XX:-BootstrapShortcuts -XX:-ReflectionShortcuts"
MODES = {
    "default": Mode(""),
    "int": Mode("-Xint"),
    "baseline": Mode(f"-XX:MaxTier=1 -XX:BaselineThreshold=1 -Xshare:off {THROUGH_HANDLES}"),
    "gc": Mode("-XX:CollectALot=2000 -XX:+VerifyHeap", "debug"),
    "compile": Mode(f"{EAGER} -XX:OptimizeThreshold=20", "debug"),
    "deopt": Mode(
        f"{EAGER} -XX:OptimizeThreshold=100 -XX:DeoptimizeALot=20 -XX:+SafepointALot -XX:MaxVectorSize=32", "debug"
    ),
    "sanitize": Mode("", "sanitize"),
}
USUAL_MODES = [name for name in MODES if name != "sanitize"]


@dataclass(frozen=True)
class Case:
    path: Path

    @property
    def name(self) -> str:
        return f"{self.path.parent.name}/{self.path.stem}"

    @cached_property
    def text(self) -> str:
        return self.path.read_text(encoding="utf-8")

    def directives(self, name: str) -> list[list[str]]:
        """The words of each directive with that name."""
        pattern = rf"^(?://|#|/\*) {name}(?::(.*?))?(?:\*/)?\s*?$"
        return [shlex.split(words) for words in re.findall(pattern, self.text, re.MULTILINE)]

    def words(self, name: str) -> list[str]:
        return [word for directive in self.directives(name) for word in directive]


def discover() -> list[Case]:
    return [
        Case(path)
        for path in sorted(TESTS.glob("*/*"))
        if path.suffix in (".java", ".sh", ".pml") and path.parent.name not in ("runner", "support")
    ]
