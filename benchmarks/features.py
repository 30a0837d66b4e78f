"""Node features against igraph and NetworKit: python -m benchmarks.features [COLLECTION ...]

Each peer gets its fastest form: a call for each graph, or one on their disjoint union.
"""

import sys
import warnings
from functools import partial
from pathlib import Path
from typing import NamedTuple

import igraph
import networkit
import numpy as np
from networkit import centrality

import graphpipe
from benchmarks.datasets import graphs_of
from benchmarks.timing import Measured, measure, print_rows, row_of
from tests.oracles import as_igraphs

NAMES = ("NCI1", "PROTEINS", "IMDB-BINARY", "facebook_combined")
FEATURES = (
    "pagerank",
    "eigenvector",
    "triangles",
    "clustering",
    "core",
    "betweenness",
    "closeness",
)
DEFAULT_TARGETS = {"NCI1": 3}
SLOW_SECONDS = 1
GENERALIZED = centrality.ClosenessVariant.GENERALIZED


class Form(NamedTuple):
    """A way to get a feature from a peer."""

    peer: str
    graphs: list
    compute: object

    def __call__(self):
        with warnings.catch_warnings(action="ignore"):  # about disconnected graphs
            return list(map(self.compute, self.graphs))


def as_networkit(graph):
    converted = networkit.Graph(graph.vcount())
    for src, dst in graph.get_edgelist():
        converted.addEdge(src, dst)
    return converted


def scores(algorithm, *arguments, **options):
    return lambda graph: algorithm(graph, *arguments, **options).run().scores()


def igraph_clustering(graph):
    return graph.transitivity_local_undirected(mode="zero")


def forms_of(graphs):
    """By feature. Neither peer counts triangles by node, but both get them from clustering."""
    each = [graph for graph in as_igraphs(graphs) if graph.vcount()]
    union = [igraph.disjoint_union(each)]
    kit_each, kit_union = (list(map(as_networkit, own)) for own in (each, union))
    clustering = [
        Form("igraph", union, igraph_clustering),
        *(
            Form("NetworKit", kit_union, scores(centrality.LocalClusteringCoefficient, turbo))
            for turbo in (False, True)
        ),
    ]
    return {
        "pagerank": [
            *(Form("igraph", own, igraph.Graph.pagerank) for own in (each, union)),
            Form("NetworKit", kit_union, scores(centrality.PageRank, tol=1e-10)),
        ],
        # NetworKit's is power iteration on A, which does not converge on bipartite graphs.
        "eigenvector": [Form("igraph", each, igraph.Graph.eigenvector_centrality)],
        "triangles": clustering,
        "clustering": clustering,
        "core": [
            Form("igraph", union, igraph.Graph.coreness),
            *(
                Form("NetworKit", kit_union, scores(centrality.CoreDecomposition, False, buckets))
                for buckets in (False, True)
            ),
        ],
        "betweenness": [
            Form("igraph", each, igraph.Graph.betweenness),
            Form("NetworKit", kit_each, lambda g: np.divide(scores(centrality.Betweenness)(g), 2)),
        ],
        "closeness": [
            Form("igraph", each, igraph_closeness),
            Form("NetworKit", kit_each, scores(centrality.Closeness, True, GENERALIZED)),
        ],
    }


def igraph_closeness(graph):
    """In the form of Wasserman and Faust."""
    if graph.is_connected():
        return graph.closeness()
    component_of = graph.connected_components().membership
    reached = np.bincount(component_of)[component_of] - 1
    return graph.closeness() * reached / (graph.vcount() - 1)


def assert_agree(feature, table, results, graphs):
    """Bring the peer's values to graphpipe's scale, which is not timed."""
    values, graph_of = np.nan_to_num(np.concatenate(results)), graphs.node_graphs
    compared = np.ones(len(values), bool)
    if feature == "pagerank":
        values /= np.bincount(graph_of, values)[graph_of]
    elif feature == "eigenvector":
        values /= np.sqrt(np.bincount(graph_of, values**2))[graph_of]
        compared = np.array([graph.is_connected() for graph in as_igraphs(graphs)])[graph_of]
    elif feature == "triangles":
        values *= graphs.degrees * (graphs.degrees - 1) / 2
    elif feature == "betweenness":
        values /= np.maximum((graphs.sizes - 1) * (graphs.sizes - 2) / 2, 1)[graph_of]
    ours = table[feature].to_numpy()
    np.testing.assert_allclose(ours[compared], values[compared], atol=1e-8, err_msg=feature)


def against_fastest(ours, forms):
    """The fastest form, and both sides' measurements. A slow peer is timed once."""
    trials = measure(*forms, repeats=1)
    if min(trial.seconds for trial in trials) < SLOW_SECONDS / 10:
        trials = measure(*forms)
    form, theirs = min(zip(forms, trials, strict=True), key=lambda pair: pair[1].seconds)
    if theirs.seconds > SLOW_SECONDS:
        return form, *measure(ours, repeats=1), theirs
    return form, *measure(ours, form, repeats=9)


def compare(name):
    graphs, title = graphs_of(name), Path(name).name.partition(".")[0]
    features = partial(graphpipe.node_features, graphs, n_jobs=1)
    features([*FEATURES, "wl"])
    fastest = {}
    for feature, forms in forms_of(graphs).items():
        form, ours, theirs = against_fastest(partial(features, [feature]), forms)
        assert_agree(feature, ours.result, theirs.result, graphs)
        fastest[feature] = theirs
        target = 10 if feature == "closeness" and len(graphs) == 1 else 2
        yield row_of(f"`{feature}`, {title}", form.peer, ours, theirs, target)

    def total(names):
        """One run of clustering gives the triangles too."""
        parts = [fastest[name] for name in names if name != "triangles"]
        return Measured(sum(p.seconds for p in parts), max(p.megabytes for p in parts), None)

    [ours] = measure(partial(features, FEATURES), repeats=1 if len(graphs) == 1 else 3)
    target = None if len(graphs) == 1 else 4
    yield row_of(f"all of these, {title}", "the faster for each", ours, total(FEATURES), target)
    [ours], theirs = measure(features), total(["pagerank", "eigenvector", "clustering"])
    peer = "the faster for each, without `wl`"
    yield row_of(f"default features, {title}", peer, ours, theirs, DEFAULT_TARGETS.get(name))


def rows(names=()):
    networkit.setNumberOfThreads(1)
    for name in names or NAMES:
        yield from compare(name)


if __name__ == "__main__":
    print_rows(rows(sys.argv[1:]))
