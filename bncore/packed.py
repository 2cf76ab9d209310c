"""A network as flat arrays, with variables and states numbered: the form that kernels read."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bncore.jit import inline
from bncore.tables import Flags, Floats, Ints


class Packed(NamedTuple):
    """Node v's family is its parents and then itself. Its table has those axes, in C order."""

    sizes: Ints  # (n,) the number of states
    order: Ints  # (n,) parents before children
    families: Ints
    family_starts: Ints  # (n + 1,)
    tables: Floats
    table_starts: Ints  # (n + 1,)
    has_zero: Flags  # (n,) whether the table rules anything out


@inline
def family(net: Packed, node: int) -> Ints:
    """A node's parents, then the node."""
    return net.families[net.family_starts[node] : net.family_starts[node + 1]]


def pack(tables: Sequence[Floats], parents: Sequence[Sequence[int]], order: list[int]) -> Packed:
    """Lay the nodes' tables end to end."""
    flat = np.concatenate([table.ravel() for table in tables])
    table_starts = np.cumsum([0, *(table.size for table in tables)])
    return Packed(
        sizes=np.array([table.shape[-1] for table in tables]),
        order=np.array(order),
        families=np.array([v for node, above in enumerate(parents) for v in (*above, node)]),
        family_starts=np.cumsum([0, *(len(above) + 1 for above in parents)]),
        tables=flat,
        table_starts=table_starts,
        has_zero=np.minimum.reduceat(flat, table_starts[:-1]) == 0,
    )


def with_sensors(net: Packed, likelihoods: Mapping[int, Floats]) -> Packed:
    """Add, under each of some variables, a one-state child whose table is a likelihood up to 1.

    Observing that child is soft evidence (Pearl's virtual evidence), so every method of inference
    needs to know hard evidence only.
    """
    sensors = len(net.sizes) + np.arange(len(likelihoods))
    watched = np.array(list(likelihoods))
    return Packed(
        sizes=np.append(net.sizes, np.ones_like(sensors)),
        order=np.append(net.order, sensors),
        families=np.append(net.families, np.column_stack([watched, sensors])),
        family_starts=np.append(
            net.family_starts, len(net.families) + 2 * (sensors - sensors[0] + 1)
        ),
        tables=np.concatenate([net.tables, *likelihoods.values()]),
        table_starts=np.append(net.table_starts, len(net.tables) + net.sizes[watched].cumsum()),
        has_zero=np.append(net.has_zero, [not weights.all() for weights in likelihoods.values()]),
    )
