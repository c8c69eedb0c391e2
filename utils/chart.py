"""Draws the README's chart from the tables in docs/benchmarks.md.

python -m utils.chart > docs/speedups.svg
"""

import math
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

PAGE = Path(__file__).resolve().parents[1] / "docs" / "benchmarks.md"
ROWS_PER_PANEL = 13
PANEL_WIDTH, LABEL_WIDTH, ROW_HEIGHT, TOP = 330, 190, 17, 46
PIXELS_PER_DECADE = 44
STYLE = """
text { font: 11px system-ui, sans-serif; fill: #1f2328 }
.title { font-size: 13px; font-weight: 600 }
.name { text-anchor: end }
.ground { fill: #fff } .faster { fill: #0969da } .slower { fill: #cf222e }
line { stroke: #818b98 }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } .ground { fill: #0d1117 } .faster { fill: #4493f8 }
}
"""

Speedups = list[tuple[str, float]]


def read_table(page: str, header: str) -> Iterator[tuple[str, list[str]]]:
    """The name and the other cells of each row of the table with that header."""
    table = page[page.index(header) :].split("\n\n")[0]
    for line in table.splitlines()[2:]:
        name, *cells = line.strip("|").split("|")
        yield name.split("`")[1], cells


def read_speedups(page: str) -> dict[str, Speedups]:
    gpu = [
        (name, min(float(cells[3]), float(cells[4])) / float(cells[0]))
        for name, cells in read_table(page, "| row | superopt | tuned |")
    ]
    cpu = [
        (name, float(cells[2].split()[-1]) / float(cells[0]))
        for name, cells in read_table(page, "| row | untuned | tuned |")
    ]
    return {
        "H200, over the faster of PyTorch and XLA": gpu,
        "Two Zen 5 cores, over NumPy and XLA": cpu,
    }


def draw_panel(left: int, rows: Speedups) -> Iterator[str]:
    axis = left + LABEL_WIDTH
    for index, (name, speedup) in enumerate(rows):
        y = TOP + index * ROW_HEIGHT
        end = axis + PIXELS_PER_DECADE * math.log10(speedup)
        kind = "faster" if speedup >= 1 else "slower"
        label = f"{speedup:.{0 if speedup >= 10 else 1}f}x"
        yield f'<text class="name" x="{axis - 7}" y="{y}">{escape(name)}</text>'
        yield (
            f'<rect class="{kind}" x="{min(axis, end):.1f}" y="{y - 10}" '
            f'width="{abs(end - axis):.1f}" height="12"/>'
        )
        yield f'<text x="{max(axis, end) + 4:.1f}" y="{y}">{label}</text>'
    bottom = TOP + len(rows) * ROW_HEIGHT - 12
    yield f'<line x1="{axis}" y1="{TOP - 13}" x2="{axis}" y2="{bottom}"/>'


def draw(machines: dict[str, Speedups]) -> str:
    shapes, left = [], 10
    for title, rows in machines.items():
        shapes.append(f'<text class="title" x="{left}" y="20">{escape(title)}</text>')
        rows = sorted(rows, key=lambda row: -row[1])
        for start in range(0, len(rows), ROWS_PER_PANEL):
            shapes += draw_panel(left, rows[start : start + ROWS_PER_PANEL])
            left += PANEL_WIDTH
    width, height = left + 50, TOP + ROWS_PER_PANEL * ROW_HEIGHT
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">',
            "<title>Speed-up over the fastest peer, on a logarithmic scale</title>",
            f"<style>{STYLE}</style>",
            f'<rect class="ground" width="{width}" height="{height}"/>',
            *shapes,
            "</svg>\n",
        ]
    )


if __name__ == "__main__":
    print(draw(read_speedups(PAGE.read_text())), end="")
