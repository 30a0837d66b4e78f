"""Small inputs for tests."""

import networkx as nx
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from graphpipe.graphs.attributes import NUMERIC, SYMBOLIC
from graphpipe.graphs.pack import pack
from graphpipe.graphs.rules import Rules, Tables

K, P, C = nx.complete_graph, nx.path_graph, nx.cycle_graph


def union(*graphs):
    return nx.disjoint_union_all(graphs)


def labelled(graph, nodes=None, edges=None):
    graph = graph.copy()
    nx.set_node_attributes(graph, dict(zip(graph, nodes or (), strict=False)), "label")
    nx.set_edge_attributes(graph, dict(zip(graph.edges, edges or (), strict=False)), "label")
    return graph


def tables_of(*graphs):
    """NetworkX graphs with integer nodes as input tables, numbered from 0."""
    nodes = [
        {"graph_id": g, "id": node, **values}
        for g, graph in enumerate(graphs)
        for node, values in graph.nodes(data=True)
    ]
    edges = [
        {"graph_id": g, "src": src, "dst": dst, **values}
        for g, graph in enumerate(graphs)
        for src, dst, values in graph.edges(data=True)
    ]
    return {
        "edges": _table(edges, "graph_id", "src", "dst"),
        "nodes": _table(nodes, "graph_id", "id"),
        "graphs": pa.table({"graph_id": np.arange(len(graphs))}),
    }


def _table(rows, *ids):
    columns = {name: pa.array([row[name] for row in rows], pa.int64()) for name in ids}
    for name in sorted({name for row in rows for name in row} - set(ids)):
        values = pa.array([row.get(name) for row in rows])
        columns[name] = values.cast(NUMERIC if pa.types.is_floating(values.type) else SYMBOLIC)
    return pa.table(columns)


def batch_of(*graphs):
    return pack(Tables(**tables_of(*graphs)), Rules()).batch


def random_graphs(seed, count=12, largest=10):
    """Graphs from empty up, with symbolic, numeric and missing values on nodes and edges."""
    random = np.random.default_rng(seed)

    def values():
        drawn = {
            "color": str(random.choice(["red", "green", "blü"])),
            "level": float(random.integers(3)),
            "mass": float(random.normal()) if seed % 2 else 1.5,
        }
        return {name: value for name, value in drawn.items() if random.random() < 0.85}

    graphs = []
    for size in [0, 1, *random.integers(2, largest + 1, count - 2)]:
        graph = nx.gnp_random_graph(size, random.random() * 0.6, seed=int(random.integers(2**31)))
        nx.set_node_attributes(graph, {node: values() for node in graph})
        nx.set_edge_attributes(graph, {edge: values() for edge in graph.edges})
        graphs.append(graph)
    return graphs


def relabelled(graph, seed):
    names = np.random.default_rng(seed).permutation(len(graph)).tolist()
    return nx.relabel_nodes(graph, dict(zip(graph, names, strict=True)))


def shuffled(tables, seed):
    random = np.random.default_rng(seed)
    return {name: table.take(random.permutation(len(table))) for name, table in tables.items()}


def write_input(folder, row_group_size=None, **tables):
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        pq.write_table(pa.table(table), folder / f"{name}.parquet", row_group_size=row_group_size)
    return folder


def snapshot(folder):
    """Every file under the folder, with its bytes."""
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


TU_SETS = [
    "MUTAG",
    "NCI1",
    "PROTEINS",
    "ENZYMES",
    "IMDB-BINARY",
    "AIDS",
    "Letter-high",
    "Fingerprint",
    "Cuneiform",
]
