"""Four results of one collection, and their check against the plain full matrices."""

import pyarrow as pa
import pyarrow.parquet as pq
from numpy.testing import assert_array_equal

import graphpipe
from graphpipe.storage.manifest import Manifest
from tests.builders import (
    random_graphs,
    relabelled,
    tables_of,
    write_input,
)
from tests.oracles import plain_neighbors

CUT = {"partitions": 3, "tile_size": 4}
BY_RANK = [("graph_id", "ascending"), ("rank", "ascending")]


def save(folder, graphs):
    """Graphs by their string ids, as an input and as read back."""
    tables = tables_of(*graphs.values())
    ids = pa.array(list(graphs))
    named = {n: t.set_column(0, "graph_id", ids.take(t["graph_id"])) for n, t in tables.items()}
    return write_input(folder, **named), graphpipe.read_graphs(folder)


def collection(seed, count=20):
    graphs = random_graphs(seed, count)
    graphs += [relabelled(graphs[5], copy) for copy in range(5)] + graphs[:2]
    return {f"g{number}": graph for number, graph in enumerate(graphs)}


def neighbors_in(folder):
    return pq.read_table(folder / "neighbors").sort_by(BY_RANK).to_pylist()


def assert_matches(out, graphs, reference=None):
    """The results of `sections`, by the in-process matrices."""
    other, is_square = reference or graphs, reference is None
    distances = graphpipe.pairwise_distances(graphs, reference)
    kernel = graphpipe.pairwise_kernels(graphs, reference, iterations=1)
    cosines = graphpipe.pairwise_kernels(graphs, reference, iterations=1, normalize=True)
    for name, values in {"distances/heom": distances, "kernels/wl": kernel}.items():
        stored = graphpipe.read_matrix(out / name)
        assert_array_equal(stored.values, values)
        assert (stored.rows.tolist(), stored.columns.tolist()) == (
            list(graphs.ids),
            list(other.ids),
        )
        assert Manifest.read(out / name).rows_of("pairs") == values.size
    for name, values, remoteness in [
        ("distances/near", distances, distances),
        ("kernels/alike", kernel, -cosines),
    ]:
        expected = plain_neighbors(values, remoteness, graphs.ids, other.ids, 3, is_square)
        assert neighbors_in(out / name) == expected


SECTIONS = {
    "distances": {"heom": {}, "near": {"method": "heom", "top_k": 3}},
    "kernels": {"wl": {"iterations": 1}, "alike": {"method": "wl", "iterations": 1, "top_k": 3}},
}
NAMES = [f"{stage}/{name}" for stage, sections in SECTIONS.items() for name in sections]
