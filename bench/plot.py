#!/usr/bin/env python3
"""Draws docs/performance.svg from the table in docs/performance.md."""

import math
import sys
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
SERIES = {"Polly": "#999999", "Polly with threads": "#e69f00",
          "Weft": "#0072b2"}
TICKS = [0.125, 1, 8, 64, 512]
LEFT, TOP, WIDTH, ROW = 130, 50, 560, 16


def read_table(text: str) -> list[dict[str, str]]:
    """The rows of the first table that has a column for each series."""
    for block in text.split("\n\n"):
        head, *rows = ([cell.strip(" *") for cell in line.strip("|").split("|")]
                       for line in block.strip().splitlines() or [""])
        if set(SERIES) <= set(head):
            return [dict(zip(head, row)) for row in rows[1:]]
    sys.exit(f"plot.py: error: no table has the columns {', '.join(SERIES)}")


def place(speedup: float) -> int:
    share = math.log(speedup / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])
    return round(LEFT + WIDTH * share)


def label(x: int, y: int, text: str, anchor: str) -> str:
    return (f'<text x="{x}" y="{y + 4}" text-anchor="{anchor}">'
            f"{escape(text)}</text>")


def dot(x: int, y: int, colour: str) -> str:
    return f'<circle cx="{x}" cy="{y}" r="4" fill="{colour}"/>'


def draw(rows: list[dict[str, str]]) -> str:
    bottom = TOP + ROW * len(rows)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" '
             f'width="{LEFT + WIDTH + 50}" height="{bottom + 40}" '
             'font-family="sans-serif" font-size="12">',
             '<rect width="100%" height="100%" fill="white"/>',
             label(LEFT + WIDTH // 2, bottom + 26,
                   "speed-up over plain clang", "middle")]
    for number, (name, colour) in enumerate(SERIES.items()):
        x = LEFT + 170 * number
        parts += [dot(x, 20, colour), label(x + 10, 20, name, "start")]
    for tick in TICKS:
        parts += [f'<path d="M{place(tick)} {TOP - 10}V{bottom}" '
                  f'stroke="{"black" if tick == 1 else "#dddddd"}"/>',
                  label(place(tick), bottom + 8, str(tick), "middle")]
    for number, row in enumerate(rows):
        y = TOP + ROW * number
        parts += [f'<path d="M{LEFT} {y}h{WIDTH}" stroke="#f0f0f0"/>',
                  label(LEFT - 20, y, row["Kernel"], "end")]
        parts += [dot(place(float(row[name])), y, colour)
                  for name, colour in SERIES.items()]
    return "\n".join([*parts, "</svg>", ""])


if __name__ == "__main__":
    (DOCS / "performance.svg").write_text(
        draw(read_table((DOCS / "performance.md").read_text())))
