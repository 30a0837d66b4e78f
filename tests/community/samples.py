"""Small graphs, queries and models for the tests of community search."""

import numpy as np
import pyarrow as pa

from graphpipe.community.graph import CommunityGraph
from graphpipe.community.planted import planted_tables
from graphpipe.community.queries import Query
from graphpipe.graphs.pack import pack
from graphpipe.graphs.rules import Rules, Tables

SMALL = {"nodes": 120, "community_size": 20, "degree": 8, "keywords": 30, "noise": 0.2}
QUICK = {
    "model": {"width": 16},
    "training": {"epochs": 3},
    "queries": {"train": 24, "validation": 8, "test": 8},
    "unseen_splits": 1,
    "device": "cpu",
}


def graph_of(edges, nodes=None):
    def with_graph_id(columns):
        table = pa.table(columns)
        return table.append_column("graph_id", pa.repeat(0, len(table)))

    tables = Tables(with_graph_id(edges), None if nodes is None else with_graph_id(nodes))
    return CommunityGraph.from_batch(pack(tables, Rules()).batch)


def planted(**options):
    """A graph and its communities."""
    options = SMALL | options
    tables = planted_tables(**options)
    graph = graph_of(tables["edges"], tables["nodes"])
    return graph, np.split(
        np.arange(graph.node_count), options["nodes"] // options["community_size"]
    )


def awkward(seed=0, nodes=24):
    """Several components, isolated nodes, nodes without keywords, and a missing number."""
    random = np.random.default_rng(seed)
    src, dst = random.integers(nodes - 2, size=(2, nodes))
    keywords = [random.choice(list("abcdefg"), random.integers(4)).tolist() for _ in range(nodes)]
    ages = [None, *random.normal(40, 10, nodes - 1)]
    return graph_of(
        {"src": src, "dst": dst}, {"id": range(nodes), "attributes": keywords, "age": ages}
    )


def random_queries(graph, count, seed=0):
    random = np.random.default_rng(seed)

    def some(choices, least):
        size = min(random.integers(least, 4), choices)
        return np.sort(random.permutation(choices)[:size])

    return [
        Query(some(graph.node_count, 1), some(len(graph.keyword_names), 0)) for _ in range(count)
    ]


def query(*nodes):
    return Query(np.array(nodes), np.array([], dtype=np.int64))
