from hashlib import blake2b

import networkx as nx
import pyarrow as pa
import pytest

import graphpipe
from tests.builders import C, K, P, batch_of, labelled, random_graphs, union, write_input


def labels(batch, **options):
    return graphpipe.node_features(batch, ["wl"], **options).drop_columns(["graph_id", "id"])


def mix(x):
    x = (x + 0x9E3779B97F4A7C15) % 2**64
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
    return x ^ x >> 31


def documented_scheme(graph, rounds):
    """docs/features.md, transcribed, with `color` on the nodes and the edges."""

    def chain(a, b):
        return mix(mix(a) + b)

    def initial(values):
        text = values.get("color")
        digest = b"" if text is None else blake2b(text.encode(), digest_size=8).digest()
        return chain(0, int.from_bytes(digest, "little"))

    now = {node: initial(values) for node, values in graph.nodes(data=True)}
    for _ in range(rounds):
        seen = {v: sum(chain(now[u], initial(e)) for u, e in graph[v].items()) for v in graph}
        now = {node: chain(now[node], seen[node]) for node in graph}
    return [label - 2**64 * (label >= 2**63) for label in now.values()]


def test_labels_follow_the_documented_scheme():
    graphs = random_graphs(0)
    table = labels(batch_of(*graphs), iterations=2, edge_labels=True)
    assert table["wl_2"].to_pylist() == [x for graph in graphs for x in documented_scheme(graph, 2)]


def test_stored_labels_never_change():
    carbon = labels(batch_of(labelled(K(2), "CO")), iterations=1).to_pylist()[0]
    assert carbon == {"wl_0": -3629793641135192275, "wl_1": 8437188402350535579}
    assert labels(batch_of(P(3)), iterations=1).to_pylist()[1] == {
        "wl_0": -6731215819860993964,
        "wl_1": 6871983827076341150,
    }
    assert labels(batch_of(K(1)), iterations=1, labels="none").to_pylist()[0] == {
        "wl_0": 0,
        "wl_1": -6411193824288604561,
    }


def test_a_hexagon_and_two_triangles_look_alike():
    assert labels(batch_of(C(6))).equals(labels(batch_of(union(K(3), K(3)))))


def test_labels_are_not_concatenated():
    table = labels(batch_of(labelled(K(2), [1, 111]), labelled(K(2), [11, 11])))
    first, second, third, fourth = table["wl_1"].to_pylist()
    assert third == fourth
    assert len({first, second, third}) == 3


@pytest.mark.parametrize(
    "column",
    [
        pa.array([7, 12], pa.int8()),
        pa.array([7, 12], pa.uint64()),
        pa.array([7.0, 12.0]),
        pa.array(["7", "12"], pa.large_string()),
        pa.array(["7", "12"]).dictionary_encode(),
    ],
)
def test_width_and_encoding_do_not_matter(tmp_path, column):
    write_input(tmp_path, edges={"src": [0], "dst": [1]}, nodes={"id": [0, 1], "label": column})
    assert labels(graphpipe.read_graphs(tmp_path)).equals(labels(batch_of(labelled(K(2), [7, 12]))))


def test_the_degree_stands_in_for_missing_symbols():
    plain, marked = nx.star_graph(3), labelled(nx.star_graph(3), "abcd")
    assert labels(batch_of(plain)).equals(labels(batch_of(marked), labels="degree"))
    assert labels(batch_of(plain)).equals(labels(batch_of(labelled(plain, [3, 1, 1, 1]))))
