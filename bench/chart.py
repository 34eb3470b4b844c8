"""Horizontal bars as an SVG file."""

from collections.abc import Mapping
from html import escape

_LABEL_WIDTH = 290
_BAR_WIDTH_MAX = 380
_LINE = 20


def bars(groups: Mapping[str, Mapping[str, float]], highlighted: str) -> str:
    """Each group has a title, seconds by label, and a scale of its own."""
    parts = []
    y = _LINE
    for title, seconds in groups.items():
        parts.append(f'<text x="10" y="{y}" font-weight="bold">{escape(title)}</text>')
        for label, value in sorted(seconds.items(), key=lambda each: each[1]):
            y += _LINE
            width = _BAR_WIDTH_MAX * value / max(seconds.values())
            colour = "#1f6feb" if label == highlighted else "#afb8c1"
            parts += [
                f'<text x="{_LABEL_WIDTH - 8}" y="{y}" text-anchor="end">{escape(label)}</text>',
                f'<rect x="{_LABEL_WIDTH}" y="{y - 12}" width="{width:.0f}" height="15" '
                f'fill="{colour}"/>',
                f'<text x="{_LABEL_WIDTH + width + 6:.0f}" y="{y}">{value:.2f} s</text>',
            ]
        y += _LINE * 3 // 2
    size = f'width="{_LABEL_WIDTH + _BAR_WIDTH_MAX + 70}" height="{y - _LINE}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" '
            'font-size="13">',
            f'<rect {size} fill="white"/>',
            *parts,
            "</svg>\n",
        ]
    )
