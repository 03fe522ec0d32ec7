"""Draws the measurements as SVG pictures: the ratios to the peers with the growth of each shape of scene, and the flight."""
import math
from html import escape

import report

WIDTH, LABELS, RIGHT, ROW = 860, 270, 150, 24
BAR, INK, FAINT = "#2f7fb8", "#222", "#ddd"


class Panel:
    """Horizontal bars on a logarithmic scale, each starting at 1×."""

    def __init__(self, top: int, title: str, ticks: tuple[float, ...]) -> None:
        self.ticks = ticks
        self.top = top + 34
        self.bottom = self.top
        self.shapes = [text(16, top + 16, title, 'font-size="15" font-weight="bold"')]

    def x(self, ratio: float) -> float:
        least, most = self.ticks[0], self.ticks[-1]
        share = math.log(min(max(ratio, least), most) / least) / math.log(most / least)
        return LABELS + share * (WIDTH - LABELS - RIGHT)

    def bar(self, label: str, ratio: float, note: str) -> None:
        y = self.bottom
        left, right = sorted((self.x(1), self.x(ratio)))
        self.shapes += [
            text(LABELS - 10, y + 16, label, 'text-anchor="end"'),
            f'<rect x="{left:.1f}" y="{y + 5}" width="{max(right - left, 1):.1f}" height="14" fill="{BAR}"/>',
            text(WIDTH - RIGHT + 12, y + 16, f"{report.number(ratio)}× {note}")]
        self.bottom += ROW

    def drawn(self) -> list[str]:
        grid = [line(self.x(tick), self.top, self.bottom, FAINT, 1) for tick in self.ticks]
        labels = [text(self.x(tick), self.bottom + 16, f"{tick:,}×", 'text-anchor="middle"') for tick in self.ticks]
        return grid + labels + self.shapes


def text(x: float, y: int, words: str, more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}" {more}>{escape(words)}</text>'


def line(x: float, top: int, bottom: int, colour: str, width: int) -> str:
    return f'<path d="M{x:.1f} {top}V{bottom}" stroke="{colour}" stroke-width="{width}"/>'


def peer_panel(rows: report.Rows, top: int) -> Panel:
    panel = Panel(top, "The peer ÷ Diorama: longer is better", (0.1, 1, 10, 100, 1000))
    for title, workload, measure, peer, peer_measure in report.AGAINST_PEERS:
        ours, theirs = rows.get(("diorama", workload, measure)), rows.get((peer, workload, peer_measure))
        if ours and theirs:
            panel.bar(title, report.quotient(theirs, ours), report.PEER_NAMES[peer])
    return panel


def growth_panel(rows: report.Rows, top: int) -> Panel:
    panel = Panel(top, "The time for ten times the nodes: shorter is better", (1, 2, 5, 10, 20))
    for measure in ("load", "frame", "edit"):
        for (_, workload, name), row in rows.items():
            if row.get("group") == "shapes" and name == f"{measure}_growth":
                shape = workload.rstrip("0123456789").replace("_", " ")
                panel.bar(f"{shape}: {measure}", row["value"], "")
    return panel


def svg(rows: report.Rows) -> str:
    shapes, top = [], 10
    for make in (peer_panel, growth_panel):
        panel = make(rows, top)
        if panel.bottom > panel.top:
            shapes += panel.drawn()
            top = panel.bottom + 36
    return picture(shapes, top)


def curves(rows: report.Rows, top: int, title: str, series: dict[str, tuple[str, str]]) -> list[str]:
    """Lines over the flight on a scale from 0. `series` has the label and the colour for each prefix of measures."""
    left, right, height = 60, WIDTH - 190, 130
    values = {prefix: [row["value"] for (_, workload, measure), row in rows.items()
                       if workload == "flight" and measure.startswith(prefix)] for prefix in series}
    largest = max(max(each) for each in values.values())
    step = 10 ** math.floor(math.log10(largest / 2))
    step *= next(factor for factor in (1, 2, 5, 10) if largest / (step * factor) <= 5)
    ticks = [step * index for index in range(math.ceil(largest / step) + 1)]

    def y(value: float) -> int:
        return top + 32 + round(height * (1 - value / float(ticks[-1])))

    shapes = [text(16, top + 16, title, 'font-size="15" font-weight="bold"')]
    for tick in ticks:
        shapes += [f'<path d="M{left} {y(tick)}H{right}" stroke="{FAINT}"/>', text(left - 8, y(tick) + 4, f"{tick:g}", 'text-anchor="end"')]
    for place, (prefix, (label, colour)) in enumerate(series.items()):
        points = " ".join(f"{left + (right - left) * index / (len(values[prefix]) - 1):.1f},{y(value)}"
                          for index, value in enumerate(values[prefix]))
        shapes += [f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>',
                   text(right + 12, top + 46 + 20 * place, label, f'fill="{colour}"')]
    return shapes


def flight_svg(rows: report.Rows) -> str:
    return picture(curves(rows, 10, "Memory over a flight of 18 km, in MB", {"memory_": ("resident", BAR)}) +
                   curves(rows, 200, "The worst of each 30 frames, in ms",
                          {"draw_": ("culling and submitting", "#c2571a"), "step_": ("the game's step", BAR)}), 385)


def picture(shapes: list[str], height: int) -> str:
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" '
        f'font-size="13" fill="{INK}">', '<rect width="100%" height="100%" fill="#fff"/>', *shapes, "</svg>\n"])
