"""The classical searches against NetworkX: python -m benchmarks.classical [NETWORK ...]"""

import sys

import networkx as nx
import numpy as np

from benchmarks.community_data import labelled
from benchmarks.timing import Row, median_seconds, print_rows, seconds
from graphpipe.community.classical import METHODS
from graphpipe.community.classical.cliques import maximal_cliques
from graphpipe.community.classical.method import WorkLimitError
from graphpipe.community.classical.subgraph import Subgraph
from graphpipe.community.splits import commonest_keywords
from tests.community.classical.peers import LOWEST_K, networkx_search

NETWORKS = ("ego348", "cora")
TARGET = 10
K = 4
MOST_CLIQUES = 1000
QUERIES = 100


def draw_queries(graph):
    """A node and up to two of its neighbours, with their commonest keywords."""
    random = np.random.default_rng(0)
    queries = []
    for index, node in enumerate(random.integers(graph.node_count, size=QUERIES)):
        around = graph.neighbors[graph.slot_offsets[node] : graph.slot_offsets[node + 1]]
        nodes = np.union1d([node], random.permutation(around)[: index % 3])
        queries.append((nodes, commonest_keywords(graph, nodes)))
    return queries


def answers(method, graph, queries, k=None):
    search = METHODS[method](k=k).prepare(graph)
    return [search(*query) for query in queries]


def compare(method, graph, queries, k, name):
    network = nx.from_scipy_sparse_array(graph.adjacency, edge_attribute=None)
    lists = [nodes.tolist() for nodes, _ in queries]
    results = {}

    def ours():
        results["ours"] = answers(method, graph, queries, k)

    def theirs():
        results["theirs"] = list(map(networkx_search(method, network, k), lists))

    ours()
    once = seconds(theirs)
    assert [members.tolist() for members in results["ours"]] == results["theirs"]
    # A slow peer is timed once.
    times = median_seconds(ours, theirs, repeats=7) if once < 1 else [*median_seconds(ours), once]
    work = f"`{method}`, {name}, {f'k = {k}' if k else 'largest k'}"
    return Row(work, "NetworkX", *times, TARGET if name in NETWORKS else None)


def networks(names):
    for name in names or NETWORKS:
        graph, _ = labelled(name)
        yield name, graph, draw_queries(graph)


def levels_for(method, graph):
    """Those that NetworkX finishes in seconds. It compares all pairs of overlapping cliques."""
    if method != "k_clique":
        return (K,) if method == "k_ecc" else (K, None)
    cliques, _ = maximal_cliques(Subgraph.whole(graph), K, METHODS[method]().work_limit)
    sizes = np.sort(np.diff(cliques.offsets))
    return (K if len(sizes) <= MOST_CLIQUES else int(sizes[-MOST_CLIQUES - 1]) + 1,)


def rows(names=()):
    for name, graph, queries in networks(names):
        for method in LOWEST_K:
            for k in levels_for(method, graph):
                try:
                    yield compare(method, graph, queries, k, name)
                except WorkLimitError as error:
                    print(f"{name}: {error}", file=sys.stderr)


def print_default_times(names):
    """Every method with its defaults, preparation and all queries."""
    print("| network | " + " | ".join(METHODS) + " |\n" + "|---" * (len(METHODS) + 1) + "|")
    for name, graph, queries in networks(names):
        print(f"| {name} | " + " | ".join(default_time(m, graph, queries) for m in METHODS) + " |")


def default_time(method, graph, queries):
    try:
        return f"{median_seconds(lambda: answers(method, graph, queries))[0] * 1000:,.0f} ms"
    except WorkLimitError:
        return "work limit"


if __name__ == "__main__":
    _, first, some = next(networks(sys.argv[1:]))
    warming = sum(seconds(lambda m=m: default_time(m, first, some[:3])) for m in METHODS)
    print(f"First calls, which compile or load the machine code: {warming:.1f} s\n")
    print_rows(rows(sys.argv[1:]))
    print_default_times(sys.argv[1:])
