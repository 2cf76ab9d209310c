"""Pictures of a network: SVG, which needs no other program, and DOT for Graphviz."""

from collections.abc import Collection, Hashable, Mapping
from html import escape
from unicodedata import east_asian_width

from bncore.distribution import Distribution
from bncore.layout import lay_out
from bncore.network import Network
from bncore.node import Name, State, printable

NOTEBOOK_LIMIT = 300  # nodes; a larger picture is unreadable at the width of a page
MAX_LABEL = 28  # characters
MAX_STATES = 8  # shown on a node; the least probable are left out

# Lengths, in pixels.
MARGIN, PADDING, TITLE, ROW, BAR, PERCENT, LAYER_GAP, ARROWHEAD = 12, 10, 30, 18, 56, 48, 46, 8
INK, FAINT, LINE = "#1f2937", "#e5e9f0", "#7b8798"
# A node's border, fill and bars.
HIDDEN_COLOURS = "#9aa7b8", "#ffffff", "#3b73d9"
OBSERVED_COLOURS = "#d08a12", "#fff7e3", "#e09b1f"

Posteriors = Mapping[Name, Distribution]
Rows = list[tuple[State, float]]


def to_svg(
    network: Network, posteriors: Posteriors | None = None, observed: Collection[Name] = ()
) -> str:
    """An SVG picture, with bars for any `posteriors` and the `observed` nodes highlighted.

    A node is a group with `data-name`, and each state drawn in it a group with `data-state`.
    """
    rows = {name: _rows(name, posteriors) for name in network}
    widths = {name: _width(name, rows[name]) for name in network}
    heights = {name: TITLE + ROW * len(rows[name]) + 6 * bool(rows[name]) for name in network}
    layers, x, routes = lay_out(network.graph, widths)
    top: dict[Hashable, float] = {}
    floor: dict[Hashable, float] = {}  # the bottom of an item's layer
    y = 0.0
    for layer in layers:
        depth = max(heights.get(item, 0) for item in layer)
        top.update(dict.fromkeys(layer, y))
        floor.update(dict.fromkeys(layer, y + depth))
        y += depth + LAYER_GAP

    arriving: dict[Hashable, list[list[Hashable]]] = {}
    for route in sorted(routes, key=lambda route: x[route[-2]]):
        arriving.setdefault(route[-1], []).append(route)
    parts = []
    for child, incoming in arriving.items():
        for port, (parent, *bends, _) in enumerate(incoming, 1):
            landing = x[child] + widths[child] * (port / (len(incoming) + 1) - 0.5) * 0.8
            passes = [(x[bend], top[bend], floor[bend]) for bend in bends]
            start = (x[parent], top[parent] + heights[parent], floor[parent])
            parts.append(_arrow(start, passes, landing, top[child]))
    for name in network:
        place = f"translate({x[name] - widths[name] / 2:.1f} {top[name]:.0f})"
        kind = "node observed" if name in observed else "node"
        box = _box(name, rows[name], widths[name], heights[name], name in observed)
        parts.append(f'<g class="{kind}" data-name="{_xml(name)}" transform="{place}">{box}</g>')

    width = round(max(x[item] + widths.get(item, 0) / 2 for item in x)) + 2 * MARGIN
    height = round(y) - LAYER_GAP + 2 * MARGIN
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="{-MARGIN} {-MARGIN} {width} {height}" style="max-width:100%;height:auto" '
        f'font-family="Helvetica, Arial, DejaVu Sans, sans-serif" font-size="12" fill="{INK}">'
    )
    return "\n".join([head, *parts, "</svg>\n"])


def to_dot(
    network: Network, posteriors: Posteriors | None = None, observed: Collection[Name] = ()
) -> str:
    """The same picture in Graphviz's language."""
    lines = ["digraph {", '  node [shape=box, style="rounded,filled", fontname=Helvetica];']
    for name in network:
        rows = [f"{_dot(state)}: {_percent(p)}" for state, p in _rows(name, posteriors)]
        label = r"\n".join([_dot(name), *rows])
        border, fill, _ = OBSERVED_COLOURS if name in observed else HIDDEN_COLOURS
        lines.append(f'  "{_dot(name)}" [label="{label}", color="{border}", fillcolor="{fill}"];')
    for node in network.nodes:
        lines += [f'  "{_dot(parent)}" -> "{_dot(node.name)}";' for parent in node.parents]
    return "\n".join([*lines, "}\n"])


def _rows(name: Name, posteriors: Posteriors | None) -> Rows:
    rows = posteriors[name].items() if posteriors and name in posteriors else []
    likeliest = sorted(range(len(rows)), key=lambda i: -rows[i][1])[:MAX_STATES]
    return [rows[i] for i in sorted(likeliest)]


def _width(name: Name, rows: Rows) -> float:
    states = [_length(state, 7.2) + 8 + BAR + PERCENT for state, _ in rows]
    return round(max(36, _length(name, 9), *states)) + 2 * PADDING


def _length(name: object, per_letter: float) -> float:
    """A generous guess at a label's width, since the viewer picks the font."""
    return per_letter * sum(
        1.8 if east_asian_width(c) in "WF" else 1.25 if c.isupper() else 1 for c in _label(name)
    )


def _box(name: Name, rows: Rows, width: float, height: float, observed: bool) -> str:
    border, fill, colour = OBSERVED_COLOURS if observed else HIDDEN_COLOURS
    parts = [
        f"<title>{_xml(name)}</title>",
        f'<rect width="{width}" height="{height}" rx="8" fill="{fill}" stroke="{border}"/>',
        f'<text x="{width / 2}" y="20" text-anchor="middle" font-size="13" font-weight="bold">'
        f"{escape(_label(name))}</text>",
    ]
    bar = f'x="{width - PADDING - PERCENT - BAR}" y="4" height="9" rx="2"'
    for i, (state, probability) in enumerate(rows):
        parts.append(
            f'<g data-state="{_xml(state)}" transform="translate(0 {TITLE + ROW * i})">'
            f'<text x="{PADDING}" y="13">{escape(_label(state))}</text>'
            f'<rect {bar} width="{BAR}" fill="{FAINT}"/>'
            f'<rect {bar} width="{BAR * probability:.1f}" fill="{colour}"/>'
            f'<text x="{width - PADDING}" y="13" text-anchor="end">{escape(_percent(probability))}'
            "</text></g>"
        )
    return "".join(parts)


def _arrow(
    start: tuple[float, float, float], passes: list[tuple[float, float, float]], x: float, y: float
) -> str:
    """Straight down through each layer, given as (x, top, bottom), and curved between layers."""
    last_x, top, last_y = start
    path = f"M{last_x:.1f} {top:.0f}V{last_y:.0f}"
    for next_x, top, bottom in [*passes, (x, y - ARROWHEAD, y - ARROWHEAD)]:
        middle = (last_y + top) / 2
        path += f"C{last_x:.1f} {middle} {next_x:.1f} {middle} {next_x:.1f} {top}V{bottom}"
        last_x, last_y = next_x, bottom
    return (
        f'<g class="arrow"><path d="{path}" fill="none" stroke="{LINE}" stroke-width="1.3"/>'
        f'<path d="M{x:.1f} {y}l-4 -{ARROWHEAD}h8z" fill="{LINE}"/></g>'
    )


def _percent(probability: float) -> str:
    """Only what is certain reads as 0% or 100%."""
    if probability in (0, 1):
        return f"{probability:.0%}"
    return (
        "<0.1%"
        if probability < 0.001
        else ">99.9%"
        if probability > 0.999
        else f"{probability:.1%}"
    )


def _label(name: object) -> str:
    text = printable(name)
    return text if len(text) <= MAX_LABEL else text[: MAX_LABEL - 1] + "…"


def _xml(name: object) -> str:
    return escape(printable(name))


def _dot(name: object) -> str:
    return printable(name).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
