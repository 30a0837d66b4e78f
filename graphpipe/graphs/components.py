"""One graph as a collection of its connected components, each named by its least node id."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphpipe.graphs.pack import pack
from graphpipe.graphs.pieces import components
from graphpipe.graphs.rules import ID_COLUMNS, Rules, Tables


def split_components(tables: Tables) -> Tables:
    """The tables of one graph, with each row's component as its `graph_id`."""
    members = find_members(tables)
    edges = assign(assign(standing_alone("edges", tables.edges), "dst", members), "src", members)
    if tables.nodes is None:
        return Tables(edges)
    return Tables(edges, assign(standing_alone("nodes", tables.nodes), "id", members))


def find_members(tables: Tables) -> pa.Table:
    """The `graph_id` of each valid node's `id`. Invalid rows join nothing."""
    whole = pack(tables, Rules()).batch
    pieces, _ = components(whole.topology)
    least = np.arange(len(whole.node_ids))
    least[pieces.nodes] = np.repeat(pieces.nodes[pieces.offsets[:-1]], pieces.sizes)
    return pa.table({"graph_id": whole.node_ids.take(least), "id": whole.node_ids})


def standing_alone(table: str, rows: pa.Table) -> pa.Table:
    """Each row in a graph named after a node of its own, where one of no component stays."""
    return _in_graphs(rows, pc.coalesce(*(rows[name] for name in ID_COLUMNS[table][1:])))


def assign(rows: pa.Table, column: str, members: pa.Table) -> pa.Table:
    """Move each row to the component of the node in `column`, if that is among the members."""
    found = members["graph_id"].take(pc.index_in(rows[column], value_set=members["id"]))
    return _in_graphs(rows, pc.coalesce(found, rows["graph_id"]))


def _in_graphs(rows: pa.Table, graph_ids: pa.ChunkedArray) -> pa.Table:
    return rows.set_column(rows.column_names.index("graph_id"), "graph_id", graph_ids)
