"""Prints docs/chart/peers.svg, from the first table of docs/performance.md."""

import math
import re
from dataclasses import dataclass
from itertools import dropwhile, takewhile
from pathlib import Path
from xml.sax.saxutils import escape

WIDTH, LABELS, ROW, TOP = 920, 440, 24, 56
TICKS = (0.01, 0.1, 1, 10, 100)
AHEAD, BEHIND = "#1b6ca8", "#c8553d"
SECONDS = {"s": 1.0, "ms": 1e-3}


@dataclass
class Comparison:
    label: str
    ratio: float


def seconds(cell: str) -> float:
    number, unit = cell.split()
    return float(number) * SECONDS[unit]


def comparisons(page: str) -> list[Comparison]:
    lines = dropwhile(lambda line: not line.startswith("|"), page.splitlines())
    found = []
    for line in list(takewhile(lambda line: line.startswith("|"), lines))[2:]:
        plain = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", line).replace("*", "")
        work, ours, peer, theirs, ratio = (cell.strip() for cell in plain.split("|")[1:6])
        if not math.isclose(float(ratio), seconds(theirs) / seconds(ours), rel_tol=0.05):
            raise SystemExit(f"the ratio for {work} is not that of its times")
        found.append(Comparison(f"{work} — {peer}", float(ratio)))
    return found


def position(ratio: float) -> float:
    share = math.log(ratio / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])
    return round(LABELS + share * (WIDTH - LABELS - 60), 1)


def text(x: float, y: float, anchor: str, words: str) -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{escape(words)}</text>'


def draw(rows: list[Comparison]) -> str:
    height = TOP + ROW * len(rows) + 8
    style = 'font-family="sans-serif" font-size="12"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" {style}>',
        '<rect width="100%" height="100%" fill="white"/>',
        text(position(1) - 8, 20, "end", "← the peer is faster"),
        text(position(1) + 8, 20, "start", "Amalgam is faster →"),
    ]
    for tick in TICKS:
        parts.append(text(position(tick), TOP - 12, "middle", f"{tick:g}\u00d7"))
        parts.append(f'<path d="M{position(tick)} {TOP - 6}V{height}" stroke="#ccc"/>')
    for index, row in enumerate(rows):
        y, end, is_ahead = TOP + ROW * index + ROW // 2, position(row.ratio), row.ratio >= 1
        colour, gap, anchor = (AHEAD, 5, "start") if is_ahead else (BEHIND, -5, "end")
        parts.append(text(LABELS - 10, y + 4, "end", row.label))
        parts.append(f'<path d="M{position(1)} {y}H{end}" stroke="{colour}" stroke-width="14"/>')
        parts.append(text(end + gap, y + 4, anchor, f"{row.ratio:g}"))
    return "\n".join([*parts, "</svg>"])


if __name__ == "__main__":
    page = Path(__file__).parent.parent / "performance.md"
    print(draw(comparisons(page.read_text(encoding="utf-8"))))
