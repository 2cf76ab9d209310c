"""Small networks from the textbooks, for learning and for tests."""

from bncore.network import Network
from bncore.node import Node

FT = ("F", "T")
NO_YES = ("no", "yes")


def alarm() -> Network:
    """Pearl's alarm: a Burglary or an Earthquake sets off the Alarm, and John and Mary may call."""
    return Network(
        [
            Node("B", FT, [0.999, 0.001]),
            Node("E", FT, [0.998, 0.002]),
            Node(
                "A", FT, [[[0.999, 0.001], [0.71, 0.29]], [[0.06, 0.94], [0.05, 0.95]]], ["B", "E"]
            ),
            Node("J", FT, [[0.95, 0.05], [0.1, 0.9]], ["A"]),
            Node("M", FT, [[0.99, 0.01], [0.3, 0.7]], ["A"]),
        ]
    )


def asia() -> Network:
    """Lauritzen and Spiegelhalter's chest clinic, in which `either` is a logical OR."""
    tuberculosis = Node("tuberculosis", NO_YES, [[0.99, 0.01], [0.95, 0.05]], ["asia"])
    cancer = Node("lung_cancer", NO_YES, [[0.99, 0.01], [0.9, 0.1]], ["smoking"])
    breathless = [[[0.9, 0.1], [0.2, 0.8]], [[0.3, 0.7], [0.1, 0.9]]]
    return Network(
        [
            Node("asia", NO_YES, [0.99, 0.01]),
            Node("smoking", NO_YES, [0.5, 0.5]),
            tuberculosis,
            cancer,
            Node("bronchitis", NO_YES, [[0.7, 0.3], [0.4, 0.6]], ["smoking"]),
            Node.deterministic(
                "either",
                NO_YES,
                lambda *ills: "yes" if "yes" in ills else "no",
                [tuberculosis, cancer],
            ),
            Node("xray", NO_YES, [[0.95, 0.05], [0.02, 0.98]], ["either"]),
            Node("dyspnoea", NO_YES, breathless, ["either", "bronchitis"]),
        ]
    )


def sprinkler() -> Network:
    """A Cloudy sky makes the Sprinkler less likely and Rain more so; both make the grass Wet."""
    cloudy = Node("C", FT, [0.5, 0.5])
    sprinkling = Node.from_flat("S", FT, [0.5, 0.9, 0.5, 0.1], [cloudy])
    rain = Node.from_flat("R", FT, [0.8, 0.2, 0.2, 0.8], [cloudy])
    wet = Node.from_flat("W", FT, [1, 0.1, 0.1, 0.01, 0, 0.9, 0.9, 0.99], [sprinkling, rain])
    return Network([cloudy, sprinkling, rain, wet])


def student() -> Network:
    """Koller and Friedman's student, whose Intelligence shows in a Grade and an SAT score."""
    return Network(
        [
            Node("I", ["low", "high"], [0.7, 0.3]),
            Node("G", ["a", "b", "c"], [[0.2, 0.34, 0.46], [0.74, 0.17, 0.09]], ["I"]),
            Node("S", ["low", "high"], [[0.95, 0.05], [0.2, 0.8]], ["I"]),
        ]
    )


def two_coins() -> Network:
    """Two fair coins, and whether they match: independent, until that is known."""
    coins = [Node(name, ["H", "T"], [0.5, 0.5]) for name in ("X1", "X2")]
    same = Node.deterministic("X3", NO_YES, lambda a, b: "yes" if a == b else "no", coins)
    return Network([*coins, same])


def accident_proneness() -> Network:
    """A driver's Type, and an Accident in each of two years: dependent, until the type is known."""
    years = [Node(name, FT, [[0.99, 0.01], [0.9, 0.1]], ["Type"]) for name in ("A1", "A2")]
    return Network([Node("Type", ["normal", "prone"], [5 / 6, 1 / 6]), *years])


def d_separation_exercise() -> Network:
    """Six nodes with a chain, a fork and a collider among them. The numbers are arbitrary."""
    collider = [
        [[[0.95, 0.05], [0.7, 0.3]], [[0.6, 0.4], [0.45, 0.55]]],
        [[[0.5, 0.5], [0.1, 0.9]], [[0.3, 0.7], [0.01, 0.99]]],
    ]
    return Network(
        [
            Node("A", FT, [0.7, 0.3]),
            Node("B", FT, [[0.8, 0.2], [0.1, 0.9]], ["A"]),
            Node("C", FT, [[0.9, 0.1], [0.3, 0.7]], ["B"]),
            Node("D", FT, [[0.4, 0.6], [0.75, 0.25]], ["A"]),
            Node("F", FT, [0.6, 0.4]),
            Node("E", FT, collider, ["B", "D", "F"]),
        ]
    )


def naive_bayes_missing() -> Network:
    """A star: the Class of a message, and four words in it. The numbers are arbitrary."""
    present = {"F1": (0.05, 0.6), "F2": (0.3, 0.02), "F3": (0.1, 0.4), "F4": (0.5, 0.7)}
    words = [Node(name, FT, [[1 - p, p] for p in ps], ["Class"]) for name, ps in present.items()]
    return Network([Node("Class", ["ham", "spam"], [0.6, 0.4]), *words])


ALL = {
    example.__name__: example
    for example in (
        alarm,
        asia,
        sprinkler,
        student,
        two_coins,
        accident_proneness,
        d_separation_exercise,
        naive_bayes_missing,
    )
}
