from itertools import combinations
from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

import bncore
from bncore import Network, Node

SVG = "{http://www.w3.org/2000/svg}"


@given(st.integers(0, 10**9))
def test_nodes_do_not_overlap_and_lie_under_their_parents(random_case, seed):
    net = random_case(seed).net
    picture = ElementTree.fromstring(bncore.to_svg(net, net.marginals()))
    boxes = {}
    for group in picture.findall(f"{SVG}g[@data-name]"):
        x, y = map(float, group.get("transform").removeprefix("translate(")[:-1].split())
        width, height = (float(group.find(f"{SVG}rect").get(side)) for side in ("width", "height"))
        boxes[group.get("data-name")] = x, y, x + width, y + height
    assert list(boxes) == list(net)
    for a, b in combinations(boxes.values(), 2):
        assert a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1]
    assert all(boxes[p][3] < boxes[node.name][1] for node in net.nodes for p in node.parents)


def test_names_stay_text():
    name = '"><script>\\'
    net = Network([Node(name, ["<b>&", "\x00"], [0.25, 0.75])])
    picture = ElementTree.fromstring(bncore.to_svg(net, net.marginals()))
    assert picture.find(f"{SVG}g").get("data-name") == name
    texts = [text.text for text in picture.iter(f"{SVG}text")]
    assert texts == [name, "<b>&", "25.0%", r"\x00", "75.0%"]
    assert r'"\"><script>\\" [' in bncore.to_dot(net)


def test_a_notebook_gets_the_picture():
    net = bncore.examples.alarm()
    assert net._repr_svg_().count('class="arrow"') == 4
    assert '"B" -> "A";' in bncore.to_dot(net)
