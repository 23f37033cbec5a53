"""Draws the main cases of a benchmark run as an SVG: python3 chart.py results.json > chart.svg"""

import json
import math
import sys
from pathlib import Path

CASES = {
    "bcfcm/icbm": "Tissue classes",
    "grow/head256": "Growing",
    "watershed/head256": "Watershed",
    "multires/2400": "Multiresolution",
    "register/t1-t2": "Registration",
    "soundspeed/3-waves": "Speed of sound",
}
LEFT, DECADE, ROW = 130, 110, 30
COLOURS = {"GPU with transfers": "#1a9850", "all threads": "#3b78e7", "one thread": "#888888"}


def across(milliseconds: float) -> float:
    return round(LEFT + DECADE * (math.log10(milliseconds) + 1), 1)


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>'


def dot(x: float, y: float, place: str) -> str:
    return f'<circle cx="{x}" cy="{y}" r="6" fill="{COLOURS[place]}"/>'


def main() -> None:
    bottom = 35 + ROW * len(CASES)
    parts = ['<rect width="100%" height="100%" fill="white"/>']
    for number, place in enumerate(COLOURS):
        parts += [dot(LEFT + 170 * number, 16, place), text(LEFT + 12 + 170 * number, 20, place)]
    for power, label in enumerate(["0.1 ms", "1 ms", "10 ms", "0.1 s", "1 s", "10 s"]):
        x = LEFT + DECADE * power
        parts += [f'<path d="M{x} 35V{bottom}" stroke="#dddddd"/>', text(x, bottom + 18, label, "middle")]
    rows = json.loads(Path(sys.argv[1]).read_text())["cases"]
    for number, (name, title) in enumerate(CASES.items()):
        y = 50 + ROW * number
        parts.append(text(LEFT - 12, y + 4, title, "end"))
        for row in (row for row in rows if row["name"] == name):
            on_cpu = "one thread" if row["threads"] == 1 else "all threads"
            parts.append(dot(across(row["total_ms"]), y, "GPU with transfers" if row["device"] == "gpu" else on_cpu))
    style = 'font-family="sans-serif" font-size="13"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="710" height="{bottom + 28}" {style}>')
    print(*parts, "</svg>", sep="\n")


if __name__ == "__main__":
    main()
