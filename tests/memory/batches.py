from dataclasses import fields

import numpy as np


def assert_same(one, other):
    """The two batches are equal in every field, but for the wording of remedies."""
    for field in fields(one):
        left, right = getattr(one, field.name), getattr(other, field.name)
        if isinstance(left, np.ndarray):
            assert left.tolist() == right.tolist(), field.name
        elif field.name.endswith("attributes"):
            assert left.columns == right.columns
            assert left.doubts.keys() == right.doubts.keys()
            assert left.conflicts.keys() == right.conflicts.keys()
        else:
            assert left == right, field.name


def values(attributes):
    return {name: column.to_pylist() for name, column in attributes.columns.items()}


def arcs(batch):
    """The directions that were given, as pairs of node ids."""
    ids, owners = batch.node_ids.to_pylist(), np.repeat(range(len(batch.degrees)), batch.degrees)
    pairs = zip(owners[batch.given], batch.neighbors[batch.given], strict=True)
    return [(ids[src], ids[dst]) for src, dst in pairs]
