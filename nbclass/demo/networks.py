"""Two textbook networks of yes-or-no variables: where to draw them, and every marginal."""

from typing import Any

from bncore import Network, examples
from bncore.layout import lay_out

NETWORKS = {"alarm": examples.alarm(), "asia": examples.asia()}
NODE_WIDTH = 240  # in the units of `layout.GAP`; the page scales the whole to fit


def answer(network: Network, evidence: dict[str, str | None]) -> dict[str, Any]:
    """Places are (a share of the drawing's width, a layer). Chances are of the second state."""
    layers, x, routes = lay_out(network.graph, dict.fromkeys(network, NODE_WIDTH))
    width = max(x[name] for name in network) + NODE_WIDTH / 2
    places = {item: (x[item] / width, i) for i, layer in enumerate(layers) for item in layer}
    marginals = network.marginals(evidence)
    return {
        "nodeWidth": NODE_WIDTH / width,
        "layers": len(layers),
        "arrows": [[places[item] for item in route] for route in routes],
        "nodes": [
            {
                "name": node.name,
                "states": node.states,
                "place": places[node.name],
                "chance": marginals[node.name][node.states[1]],
            }
            for node in sorted(network.nodes, key=lambda node: places[node.name][::-1])
        ],
    }
