import tomllib

import numpy as np
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import graphpipe
from graphpipe.storage.input_config import InputConfig
from graphpipe.storage.source import Source
from tests.builders import batch_of, random_graphs, shuffled, tables_of, write_input


@pytest.fixture
def load(tmp_path):
    def load(edges, nodes=None, graphs=None, **options):
        tables = {"edges": edges, "nodes": nodes, "graphs": graphs}
        write_input(tmp_path, **{name: t for name, t in tables.items() if t is not None})
        return Source.open(InputConfig.parse({"path": tmp_path, **options})).load()

    return load


def slots(batch, column):
    ids = np.asarray(batch.node_ids)
    ends = zip(ids.repeat(batch.degrees).tolist(), ids[batch.neighbors].tolist(), strict=True)
    return dict(zip(ends, batch.edge_attributes.select()[column].to_pylist(), strict=True))


def test_each_end_sees_its_own_values_or_else_the_mirrored_ones(load):
    batch, _ = load({"src": [1, 2, 3], "dst": [2, 1, 2], "kind": ["up", "down", "only"]})
    assert slots(batch, "kind") == {(1, 2): "up", (2, 1): "down", (2, 3): "only", (3, 2): "only"}
    assert batch.given.tolist() == [True, True, False, True]


def test_loops_and_agreeing_repeats_are_counted(load):
    batch, audit = load({"src": [1, 1, 1, 3], "dst": [2, 2, 1, 3], "x": [np.nan, None, 1, 2]})
    assert batch.degrees.tolist() == [1, 1, 0]
    assert (audit.counts["self_loops"], audit.counts["repeated_edges"]) == (2, 1)
    assert slots(batch, "x") == {(1, 2): None, (2, 1): None}


def test_repeats_that_disagree_stop_only_what_uses_the_column(load):
    batch, _ = load({"graph_id": [7, 7], "src": [1, 1], "dst": [2, 2], "amount": [1.0, None]})
    assert graphpipe.pairwise_kernels(batch, iterations=0, edge_labels=True) == 4
    with pytest.raises(graphpipe.GraphpipeError, match=r'(?s)graph 7.*1 to 2.*"amount" = "sum"'):
        graphpipe.pairwise_distances(batch)


@pytest.mark.parametrize(("rule", "merged"), [("sum", 5), ("mean", 2.5), ("min", 1), ("max", 4)])
def test_merge_rules_work_within_a_direction(load, rule, merged):
    edges = {"src": [1, 1, 1, 2], "dst": [2, 2, 2, 1], "amount": [4.0, None, 1.0, 9.0]}
    assert slots(load(edges, merge={"amount": rule}).batch, "amount") == {(1, 2): merged, (2, 1): 9}


@pytest.mark.parametrize(
    ("src", "dst", "weights"), [([1, 1], [2, 2], [100, 100]), ([1, 2], [2, 1], [150, 50])]
)
def test_a_weight_needs_a_rule_for_any_repeat_or_disagreement(load, src, dst, weights):
    edges = {"src": src, "dst": dst, "weight": weights}
    with pytest.raises(graphpipe.GraphpipeError, match=r"input\.merge"):
        slots(load(edges).batch, "weight")
    assert slots(load(edges, merge={"weight": "sum"}).batch, "weight") == {(1, 2): 200, (2, 1): 200}


def test_a_weight_given_alike_in_both_directions_is_one_weight(load):
    batch, _ = load({"src": [1, 2], "dst": [2, 1], "weight": [5, 5]})
    assert slots(batch, "weight") == {(1, 2): 5, (2, 1): 5}


EDGES = {"graph_id": ["a", "b", "b"], "src": [1, 1, 2], "dst": [2, 2, 3], "x": [0.0, 0.0, 0.0]}
NODES = {"graph_id": ["a", "a", "b", "b", "b"], "id": [1, 2, 1, 2, 3], "y": [0.0] * 5}


def plus(table, *row):
    return {name: [*values, new] for (name, values), new in zip(table.items(), row, strict=True)}


INVALID = {
    "edges: dst is null .graph_id = 'b', src = 1, dst = null": (
        plus(EDGES, "b", 1, None, 0),
        NODES,
    ),
    "nodes: id is null .graph_id = 'b'": (EDGES, plus(NODES, "b", None, 0)),
    "node is repeated .graph_id = 'b', id = 3": (EDGES, plus(NODES, "b", 3, 0)),
    "not in the nodes table .graph_id = 'b', src = 1, dst = 9": (plus(EDGES, "b", 1, 9, 0), NODES),
    "x is infinite .graph_id = 'b', src = 1, dst = 3": (plus(EDGES, "b", 1, 3, np.inf), NODES),
    "y is infinite .graph_id = 'b', id = 4": (EDGES, plus(NODES, "b", 4, -np.inf)),
}


@pytest.mark.parametrize("message", INVALID)
def test_an_invalid_row_stops_the_run_or_is_dropped_as_asked(load, message):
    tables = INVALID[message]
    with pytest.raises(graphpipe.GraphpipeError, match=f"{message}.*on_invalid"):
        load(*tables)
    batch, audit = load(*tables, on_invalid="drop_rows", max_rejected=0.5)
    assert batch.degrees.tolist() == [1, 1, 1, 2, 1]
    assert audit.rejected_table()["graph_id"].to_pylist() == ["b"]
    assert load(*tables, on_invalid="drop_graphs", max_rejected=0.5).batch.ids.tolist() == ["a"]
    with pytest.raises(graphpipe.GraphpipeError, match=r"1 of 2 graphs .*max_rejected = 0\.4"):
        load(*tables, on_invalid="drop_graphs", max_rejected=0.4)


def test_copies_of_a_node_that_disagree_all_go_with_their_edges(load):
    batch, audit = load(EDGES, plus(NODES, "b", 3, 1), on_invalid="drop_rows", max_rejected=1)
    assert batch.node_ids.to_pylist() == [1, 2, 1, 2]
    assert audit.rejected_table()["table"].to_pylist() == ["nodes", "nodes", "edges"]


def test_the_graphs_table_defines_the_collection(load):
    batch, _ = load(EDGES, NODES, {"graph_id": ["c", "b", "a"], "target": [3, 2, 1]})
    assert (batch.sizes.tolist(), batch.targets.tolist()) == ([2, 3, 0], [1, 2, 3])
    with pytest.raises(graphpipe.GraphpipeError, match=r"not in the graphs table .graph_id = 'b'"):
        load(EDGES, NODES, {"graph_id": ["a"]})
    with pytest.raises(graphpipe.GraphpipeError, match="graph is repeated"):
        load(EDGES, NODES, {"graph_id": ["a", "b", "a"]})


def test_an_edge_cannot_borrow_a_node_from_another_graph(load):
    with pytest.raises(graphpipe.GraphpipeError, match="not in the nodes table"):
        load(plus(EDGES, "a", 1, 3, 0), NODES)


@pytest.mark.parametrize("seed", range(3))
def test_row_order_changes_nothing(load, seed):
    tables = tables_of(*random_graphs(seed))
    repeats = tables["edges"].set_column(5, "mass", [np.linspace(0, 1e9, len(tables["edges"]))])
    tables["edges"] = pa.concat_tables([tables["edges"], repeats, tables["edges"]])
    one, other = (load(**t, merge={"mass": "sum"}).batch for t in (tables, shuffled(tables, seed)))
    assert graphpipe.node_features(one).equals(graphpipe.node_features(other))
    assert one.edge_attributes.columns == other.edge_attributes.columns


def test_indexing_keeps_the_callers_order():
    graphs = random_graphs(0)
    chosen, expected = batch_of(*graphs)[[5, 0, 3, 5]], batch_of(*(graphs[i] for i in (5, 0, 3, 5)))
    assert chosen.ids.tolist() == [5, 0, 3, 5]
    assert_array_equal(chosen.neighbors, expected.neighbors)
    assert_array_equal(chosen.node_offsets, expected.node_offsets)
    assert chosen.edge_attributes.columns == expected.edge_attributes.columns
    assert [len(graph) for graph in chosen] == [1, 1, 1, 1]


@pytest.mark.parametrize(("name", "values"), [("amount [EUR]", [1.0, 3.0]), ("Weight", [2, 2])])
def test_the_suggested_merge_rule_works(load, name, values):
    edges = {"src": [1, 1], "dst": [2, 2], name: values}
    with pytest.raises(graphpipe.GraphpipeError) as stop:
        slots(load(edges).batch, name)
    pasted = tomllib.loads(str(stop.value).split("\n\n")[1])["input"]
    assert slots(load(edges, **pasted).batch, name) == {(1, 2): 4, (2, 1): 4}
