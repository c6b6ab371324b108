#!/usr/bin/env python3
"""Checks that the includes between the folders of src/ point one way: down the table in docs/architecture.md."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ROOT / "src"
LAYERS = re.findall(r"^\| `([a-z]+)` \|", (ROOT / "docs/architecture.md").read_text(encoding="utf-8"), re.MULTILINE)


def violations() -> Iterator[str]:
    for path in sorted(SOURCE.rglob("*")):
        if path.suffix not in (".c", ".h", ".def", ".S"):
            continue
        name = path.relative_to(SOURCE)
        if name.parts[0] not in LAYERS:
            yield f"src/{name}: its folder is not a layer"
            continue
        below = LAYERS[LAYERS.index(name.parts[0]) :]
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if (include := re.match(r'#\s*include "(.*)"', line)) and include[1].split("/")[0] not in below:
                yield f"src/{name}:{number}: {include[1]} is in none of {', '.join(below)}"


if __name__ == "__main__":
    sys.exit("\n".join(violations()) or 0)
