"""Graphs and queries for the classical searches, as NetworkX holds them."""

import networkx as nx
import numpy as np
import pyarrow as pa

from graphpipe.community.classical import METHODS
from graphpipe.community.graph import CommunityGraph
from graphpipe.graphs.pack import pack
from graphpipe.graphs.rules import Rules, Tables


def searcher(method, network, **options):
    """A search in plain lists, on a network with nodes 0 to n - 1 and optional `words`."""
    src, dst = np.array(network.edges, np.int64).reshape(-1, 2).T
    ids = np.array(network.nodes, np.int64)
    words = pa.array(
        [sorted(network.nodes[node].get("words", ())) for node in network], pa.list_(pa.string())
    )
    edges = pa.table({"graph_id": 0 * src, "src": src, "dst": dst})
    nodes = pa.table({"graph_id": 0 * ids, "id": ids, "attributes": words})
    graph = CommunityGraph.from_batch(pack(Tables(edges, nodes), Rules()).batch)
    search = METHODS[method].parse(options).prepare(graph)

    def members(query, attributes=""):
        columns = [i for i, name in enumerate(graph.keyword_names) if name in attributes]
        return search(np.array(query, np.int64), np.array(columns, np.int64)).tolist()

    return members


def clumpy(seed, clumps=5, largest=8):
    """Dense clumps and a few edges across, shuffled: many cuts, levels and components."""
    random = np.random.default_rng(seed)
    sizes = random.integers(1, largest + 1, clumps).tolist()
    inside, across = random.uniform(0.5, 1), random.uniform(0, 0.15)
    return shuffled(nx.random_partition_graph(sizes, inside, across, seed=seed), random)


def shuffled(network, random):
    return nx.relabel_nodes(network, dict(enumerate(random.permutation(len(network)).tolist())))


def with_words(network, seed, words="abcd", share=0.7):
    random = np.random.default_rng(seed)
    for node in network:
        network.nodes[node]["words"] = {word for word in words if random.random() < share}
    return network


def queries(network, seed, count):
    """Of one to three nodes."""
    random = np.random.default_rng(seed)
    return [np.unique(random.integers(len(network), size=1 + i % 3)).tolist() for i in range(count)]
