#!/usr/bin/env python3
"""Rewrites the figures of docs/performance.md, and its chart, from what compare.py printed. Other rows stay."""

import argparse
import math
import re
import statistics
from dataclasses import dataclass
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
ROW = re.compile(r"(\S+/\S+) +([\d,.]+) +([\d,.]+) (\S+) +(\S+) +([\d.]+)x")
TABLE_ROW = re.compile(r"\| `(\S+)` \| ([\d,.]+) \| ([\d,.]+) \| (\S+) \| (\S+) \| ([\d.]+) \|")
FIGURES = re.compile(r"(<!-- figures -->\n).*(<!-- end of figures -->)", re.DOTALL)

# The chart, in pixels. Its scale is logarithmic, and bars start at parity.
LABEL_WIDTH, PER_DOUBLING, LINE_HEIGHT, MARGIN = 190, 52, 15, 24
LEAST, MOST = -2, 8


@dataclass(frozen=True)
class Figure:
    row: str
    weft: str
    hotspot: str
    unit: str
    setup: str
    advantage: float

    @property
    def is_memory(self) -> bool:
        return self.unit in ("MB", "bytes")

    @property
    def group(self) -> str:
        return f"`{self.row.split('/')[0]}/*` {'memory' if self.is_memory else 'time'}"


def read_figures(text: str, pattern: re.Pattern[str]) -> list[Figure]:
    rows = (match.groups() for line in text.splitlines() if (match := pattern.fullmatch(line.strip())))
    return [Figure(row, weft, hotspot, unit, setup, float(by)) for row, weft, hotspot, unit, setup, by in rows]


def tables(figures: list[Figure]) -> str:
    lines = ["| Rows | Geometric mean | Worst row |", "|---|--:|---|"]
    for group in dict.fromkeys(figure.group for figure in figures):
        members = [figure for figure in figures if figure.group == group]
        mean = statistics.geometric_mean(figure.advantage for figure in members)
        worst = min(members, key=lambda figure: figure.advantage)
        lines.append(f"| {group} | {mean:.2f} | {worst.advantage:.2f}, `{worst.row}` |")
    lines += ["", "![Each row's advantage in time](performance.svg)", ""]
    lines += ["| Row | Weft | HotSpot | Unit | HotSpot's set-up | Advantage |", "|---|--:|--:|---|---|--:|"]
    lines += [f"| `{f.row}` | {f.weft} | {f.hotspot} | {f.unit} | {f.setup} | {f.advantage:.2f} |" for f in figures]
    return "\n".join(lines) + "\n"


def position(advantage: float) -> float:
    return LABEL_WIDTH + PER_DOUBLING * (min(max(math.log2(advantage), LEAST), MOST) - LEAST)


def chart(figures: list[Figure]) -> str:
    width, height = round(position(2**MOST)) + 2 * MARGIN, len(figures) * LINE_HEIGHT + 2 * MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" '
        'font-size="11"><rect width="100%" height="100%" fill="white"/>'
    ]
    for power in range(LEAST, MOST + 1):
        x, stroke = position(2**power), "#ddd" if power else "#333"
        parts.append(f'<path d="M{x} {MARGIN}V{height - MARGIN}" stroke="{stroke}"/>')
        parts.append(f'<text x="{x}" y="{MARGIN - 6}" text-anchor="middle">{2**power:g}&#215;</text>')
    for index, figure in enumerate(figures):
        y = MARGIN + index * LINE_HEIGHT
        left, right = sorted((position(1), position(figure.advantage)))
        fill = "#2a7ab0" if figure.advantage >= 1 else "#c8502d"
        parts.append(f'<text x="{LABEL_WIDTH - 8}" y="{y + 11}" text-anchor="end">{escape(figure.row)}</text>')
        parts.append(f'<rect x="{left:.1f}" y="{y + 2}" width="{right - left:.1f}" height="11" fill="{fill}"/>')
        parts.append(f'<text x="{right + 4:.1f}" y="{y + 11}">{figure.advantage:.2f}</text>')
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the output of compare.py")
    measured = read_figures(parser.parse_args().results.read_text(encoding="utf-8"), ROW)
    if not measured:
        parser.error("no figures in that file")
    page = DOCS / "performance.md"
    text = page.read_text(encoding="utf-8")
    figures = list({(f.row, f.is_memory): f for f in read_figures(text, TABLE_ROW) + measured}.values())
    page.write_text(FIGURES.sub(lambda old: old[1] + tables(figures) + old[2], text), encoding="utf-8")
    times = [figure for figure in figures if not figure.is_memory]
    (DOCS / "performance.svg").write_text(chart(times), encoding="utf-8")


if __name__ == "__main__":
    main()
