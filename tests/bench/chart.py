"""The speed-ups as an SVG bar chart."""

import math
from collections.abc import Mapping
from html import escape

from tests.bench.report import threads_label

COLOURS = ("#1f5fa8", "#8fb8e6", "#5b8c5a", "#b9a44c")  # By thread count.
WIDTH, LEFT, RIGHT, TOP, BAR, GAP = 720, 170, 50, 62, 11, 8


def _text(x: float, y: float, words: str, anchor: str = "start", size: int = 12) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-size="{size}"'
    return f"<text {place}>{escape(words)}</text>"


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def draw(title: str, speedups: Mapping[str, Mapping[int, float | None]]) -> str:
    """A group of bars for each model, one for each thread count."""
    threads = list(next(iter(speedups.values())))
    values = [value for bars in speedups.values() for value in bars.values() if value]
    most = math.ceil(max([*values, 1]) * 2) / 2
    unit, pitch = (WIDTH - LEFT - RIGHT) / most, BAR * len(threads) + GAP
    bottom = TOP + pitch * len(speedups)
    colours = {count: COLOURS[index % len(COLOURS)] for index, count in enumerate(threads)}

    # The white ground keeps the text legible on a dark page.
    parts = [_box(0, 0, WIDTH, bottom + 26, "#fff"), _text(LEFT, 20, title, size=14)]
    for index, (count, colour) in enumerate(colours.items()):
        x = LEFT + 100.0 * index
        parts += [_box(x, 33, BAR, BAR, colour), _text(x + BAR + 5, 43, threads_label(count))]
    step = 0.5 if most <= 5 else math.ceil(most / 10)
    for tick in (index * step for index in range(int(most / step) + 1)):
        x = LEFT + tick * unit
        parts.append(_box(x, TOP - GAP, 1, bottom - TOP + GAP, "#555" if tick == 1 else "#ddd"))
        parts.append(_text(x, bottom + 15, f"{tick:g}", "middle"))
    for row, (model, bars) in enumerate(speedups.items()):
        top, height = TOP + row * pitch, pitch - GAP
        parts.append(_text(LEFT - 8, top + height / 2 + 4, model, "end"))
        for index, (count, value) in enumerate(bars.items()):
            y = top + index * BAR
            parts.append(_box(LEFT, y, (value or 0) * unit, BAR - 1, colours[count]))
            parts.append(_text(WIDTH - 12, y + 9, f"{value:.2f}" if value else "n/a", "end", 10))
    size = f'width="{WIDTH}" height="{bottom + 26}" viewBox="0 0 {WIDTH} {bottom + 26}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" role="img">'
    return "\n".join([opening, f"<title>{escape(title)}</title>", *parts, "</svg>", ""])
