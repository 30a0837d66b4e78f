"""Check tables and pack them into a GraphBatch."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphpipe.arrays import Bools, Ints, offsets_of
from graphpipe.graphs.adjacency import build_adjacency
from graphpipe.graphs.attributes import NUMERIC, Attributes
from graphpipe.graphs.audit import Audit, Fault
from graphpipe.graphs.batch import GraphBatch
from graphpipe.graphs.repeats import Groups
from graphpipe.graphs.rules import EXTRA_COLUMNS, ID_COLUMNS, Rules, Tables

UNKNOWN_GRAPH = Fault("the graph is not in the graphs table", "Add it there")
UNKNOWN_NODE = Fault("an end of the edge is not in the nodes table", "Add the node there")


class Packed(NamedTuple):
    batch: GraphBatch
    audit: Audit


def pack(tables: Tables, rules: Rules) -> Packed:
    """Build the batch of the valid rows, in id order, with an audit of the rest.

    The tables may be one bucket of an input, so the caller sums the audits and enforces them.
    """
    audit = Audit()
    graphs = None
    if tables.graphs is not None:
        graphs = valid_rows("graphs", tables.graphs, audit)
        graphs = _one_row_each("graphs", graphs, _ranks(graphs["graph_id"]), audit)

    def usable(table: str, rows: pa.Table) -> pa.Table:
        rows = valid_rows(table, rows, audit)
        if graphs is None:
            return rows
        unlisted = positions(rows["graph_id"], graphs["graph_id"]) < 0
        if ("graphs", table) in rules.narrowed:
            return audit.deselect(rows, unlisted)
        return audit.reject(table, rows, unlisted, UNKNOWN_GRAPH)

    nodes = None if tables.nodes is None else usable("nodes", tables.nodes)
    edges = usable("edges", tables.edges)
    if nodes is None:
        nodes = endpoints(edges)
    if graphs is None:
        graphs = pa.table({"graph_id": pc.unique(nodes["graph_id"]).sort()})
    elif ("edges" if tables.nodes is None else "nodes", "graphs") in rules.narrowed:
        graphs = graphs.filter(pc.is_in(graphs["graph_id"], nodes["graph_id"]))
    graph_ids = graphs["graph_id"].combine_chunks()
    node_ids = pc.unique(nodes["id"]).sort()

    def node_keys(rows: pa.Table, column: str) -> Ints:
        graph, node = positions(rows["graph_id"], graph_ids), positions(rows[column], node_ids)
        return np.where((graph < 0) | (node < 0), -1, graph * len(node_ids) + node)

    nodes = _one_row_each("nodes", nodes, node_keys(nodes, "id"), audit)
    keys = node_keys(nodes, "id")
    src, dst = (positions(pa.array(node_keys(edges, e)), pa.array(keys)) for e in ("src", "dst"))
    dangling = (src < 0) | (dst < 0)
    if ("nodes", "edges") in rules.narrowed:
        edges = audit.deselect(edges, dangling)
    else:
        edges = audit.reject("edges", edges, dangling, UNKNOWN_NODE)
    adjacency = build_adjacency(edges, src[~dangling], dst[~dangling], len(nodes), rules, audit)

    sizes = np.bincount(keys // max(len(node_ids), 1), minlength=len(graph_ids))
    node_columns = _columns(nodes, "nodes")
    node_extras = {n: node_columns.pop(n) for n in EXTRA_COLUMNS["nodes"] if n in node_columns}
    batch = GraphBatch(
        graph_ids=graph_ids,
        node_ids=nodes["id"].combine_chunks(),
        node_offsets=offsets_of(sizes),
        slot_offsets=adjacency.slot_offsets,
        neighbors=adjacency.neighbors,
        given=adjacency.given,
        repeated=adjacency.repeated,
        merged=adjacency.merged,
        node_attributes=Attributes("nodes", node_columns, rules.doubts.get("nodes", {})),
        edge_attributes=adjacency.attributes,
        graph_extras=_columns(graphs, "graphs"),
        node_extras=node_extras,
        unnamed=rules.unnamed,
    )
    if rules.on_invalid == "drop_graphs" and audit.rejected:
        spoiled = audit.spoiled_graphs()
        batch = batch[positions(graph_ids.cast(pa.string()), spoiled) < 0]
        audit.counts["rejected_graphs"] = len(spoiled)
    audit.counts["graphs"] = len(batch) + audit.counts["rejected_graphs"]
    return Packed(batch, audit)


def positions(values: pa.Array, among: pa.Array) -> Ints:
    """Where each value stands in `among`, or -1."""
    return np.asarray(pc.index_in(values, value_set=among).fill_null(-1), dtype=np.int64)


def are_among(values: pa.Array, among: pa.Array) -> Bools:
    return positions(values, among) >= 0


def distinct_rows(rows: pa.Table) -> pa.Table:
    return rows.group_by(rows.column_names, use_threads=False).aggregate([])


def endpoints(edges: pa.Table) -> pa.Table:
    """The nodes table that the edges imply."""
    ends = [pa.table({"graph_id": edges["graph_id"], "id": edges[end]}) for end in ("src", "dst")]
    return distinct_rows(pa.concat_tables(ends))


def valid_rows(table: str, rows: pa.Table, audit: Audit) -> pa.Table:
    """The rows that have their ids and no infinite attribute."""
    audit.counts["rows"] += len(rows)
    for name in ID_COLUMNS[table]:
        if rows[name].null_count:
            fault = Fault(f"{name} is null", "Fill it in")
            rows = audit.reject(table, rows, np.asarray(rows[name].is_null()), fault)
    for name in rows.column_names:
        if rows[name].type == NUMERIC and name not in EXTRA_COLUMNS[table]:
            infinite = np.asarray(pc.is_inf(rows[name]).fill_null(False), dtype=np.bool_)
            fault = Fault(f"{name} is infinite", "Make it finite, or null for missing")
            rows = audit.reject(table, rows, infinite, fault)
    return rows


def _one_row_each(table: str, rows: pa.Table, keys: Ints, audit: Audit) -> pa.Table:
    """Sort by key. Of rows that share one, keep a single copy if they agree, and else none."""
    groups = Groups.by(keys)
    if len(groups.first) == len(rows):
        return rows.take(groups.first)
    disputed = np.zeros(len(groups.first), dtype=np.bool_)
    for column in rows.columns:
        disputed[groups.of_row[groups.dissenters(column)]] = True
    fault = Fault(f"the {table.removesuffix('s')} is repeated", "Keep one row for it")
    audit.reject(table, rows, groups.surplus() | disputed[groups.of_row], fault)
    return rows.take(groups.first[~disputed])


def _ranks(ids: pa.ChunkedArray) -> Ints:
    return positions(ids, pc.unique(ids).sort())


def _columns(rows: pa.Table, table: str) -> dict[str, pa.Array]:
    names = [name for name in rows.column_names if name not in ID_COLUMNS[table]]
    return {name: rows[name].combine_chunks() for name in names}
