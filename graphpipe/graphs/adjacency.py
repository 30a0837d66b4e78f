"""From edge rows to the slots of a simple undirected graph."""

import json
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from graphpipe.arrays import Bools, Ints, offsets_of, run_starts
from graphpipe.graphs.attributes import NUMERIC, Attributes, list_name
from graphpipe.graphs.audit import Audit
from graphpipe.graphs.repeats import Groups
from graphpipe.graphs.rules import ID_COLUMNS, Rules

WEIGHT = "weight"


class Adjacency(NamedTuple):
    slot_offsets: Ints
    neighbors: Ints
    given: Bools
    attributes: Attributes


def build_adjacency(
    edges: pa.Table, src: Ints, dst: Ints, node_count: int, rules: Rules, audit: Audit
) -> Adjacency:
    """Drop loops, collapse repeats, and mirror the edges that were given in one direction."""
    loops = src == dst
    if loops.any():
        edges, src, dst = edges.filter(~loops), src[~loops], dst[~loops]
    arcs = Groups.by(src * node_count + dst)
    audit.counts.update(self_loops=int(loops.sum()), repeated_edges=len(src) - len(arcs.first))

    # The low bit sorts an arc that was given ahead of the mirror image of its reverse.
    tails, heads = src[arcs.first], dst[arcs.first]
    keys = np.concatenate([2 * (tails * node_count + heads), 2 * (heads * node_count + tails) + 1])
    order = np.argsort(keys)
    chosen = order[run_starts(keys[order] >> 1)]
    given = chosen < len(tails)
    slot_rows = arcs.first[np.where(given, chosen, chosen - len(tails))]
    owners, neighbors = np.divmod(keys[chosen] >> 1, max(node_count, 1))

    columns, conflicts = {}, {}
    for name in edges.drop_columns(list(ID_COLUMNS["edges"])).column_names:
        # A weight belongs to the edge, and any other value to one direction of it.
        is_weight = name.lower() == WEIGHT and edges[name].type == NUMERIC
        groups = arcs
        if is_weight:
            groups = Groups.by(np.minimum(src, dst) * node_count + np.maximum(src, dst))
        if rule := rules.merge.get(list_name(name)):
            columns[name] = groups.merge(edges[name], rule).take(groups.of_row[slot_rows])
            continue
        columns[name] = edges[name].take(slot_rows).combine_chunks()
        if len(rows := groups.dissenters(edges[name])):
            conflicts[name] = _conflict(edges, rows[0], name, "has rows that disagree in")
        elif is_weight and len(rows := np.flatnonzero(arcs.surplus())):
            conflicts[name] = _conflict(edges, rows[0], name, "is repeated, each time with a")

    attributes = Attributes("edges", columns, rules.doubts.get("edges", {}), conflicts)
    degrees = np.bincount(owners, minlength=node_count)
    return Adjacency(offsets_of(degrees), neighbors, given, attributes)


def _conflict(edges: pa.Table, row: int, column: str, problem: str) -> str:
    graph, src, dst = (edges[name][row].as_py() for name in ID_COLUMNS["edges"])
    rules = ("sum", "mean, min or max") if edges[column].type == NUMERIC else ("max", "min")
    return (
        f"edges: in graph {graph!r}, the edge from {src!r} to {dst!r} {problem} {column!r}. "
        "Say how to merge such rows:\n\n"
        f'[input.merge]\n{json.dumps(list_name(column))} = "{rules[0]}"  # or {rules[1]}'
    )
