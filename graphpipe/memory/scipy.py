"""A collection from adjacency matrices, sparse or dense."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from graphpipe.arrays import Ints, offsets_of, owners_of
from graphpipe.errors import ConfigError, InputError
from graphpipe.graphs.adjacency import WEIGHT
from graphpipe.graphs.batch import GraphBatch
from graphpipe.memory.drafts import Draft, load_draft, one_each


def from_scipy(
    matrices: Any,
    ids: Iterable[Any] | None = None,
    targets: Iterable[Any] | None = None,
    *,
    labels: Iterable[Any] | None = None,
    node_data: Mapping[str, Iterable[Any]] | None = None,
    weighted: bool | None = None,
    **options: Any,
) -> GraphBatch:
    """Check and pack one adjacency matrix or several. A node's id is its row.

    An entry other than 0 is an edge, with that `weight` if `weighted`, which by default means
    unless all are 1. A matrix that is not symmetric has directions, from row to column. `labels`,
    and each attribute in `node_data`, hold for each matrix a value for each row. The options are
    as for `from_tables`.
    """
    if weighted not in (None, True, False):
        raise ConfigError(f"weighted is True, False or None, but got {weighted!r}")
    given = dict(node_data or {}) | ({} if labels is None else {"label": labels})
    if getattr(matrices, "ndim", None) == 2 or not isinstance(matrices, Iterable):
        matrices, given = [matrices], {name: [values] for name, values in given.items()}
    blocks = [_square(place, matrix) for place, matrix in enumerate(matrices)]
    sizes = np.array([block.shape[0] for block in blocks], np.int64)
    offsets = offsets_of(sizes)
    owners = owners_of(offsets)

    # A copy, in which duplicate entries are summed as SciPy means them to be.
    whole: Any = sparse.csr_array(sparse.block_diag(blocks) if blocks else (0, 0), dtype=np.float64)
    whole.eliminate_zeros()
    entries = whole.tocoo()
    for place in owners[entries.row[np.isnan(entries.data)]]:
        raise InputError(f"Matrix {place} holds NaN. Put 0 where there is no edge.")
    if weighted is None:
        weighted = (entries.data[entries.row != entries.col] != 1).any()
    elif not weighted:
        whole = whole.astype(np.bool_)  # so that unequal entries make no directions
    directed = np.zeros(len(sizes), np.bool_)
    directed[owners[(whole != whole.T).nonzero()[0]]] = True
    kept = (entries.row < entries.col) | (
        directed[owners[entries.row]] & (entries.row > entries.col)
    )

    draft = Draft(
        sizes=sizes,
        directed=directed,
        node_ids=pa.array(np.arange(len(owners)) - offsets[owners]),
        src=entries.row[kept],
        dst=entries.col[kept],
        node_values={name: _for_nodes(name, values, sizes) for name, values in given.items()},
        edge_values={WEIGHT: entries.data[kept]} if weighted else {},
    )
    return load_draft(draft, ids, targets, options, "from_scipy")


def _square(place: int, matrix: Any) -> Any:
    if not sparse.issparse(matrix):
        try:
            matrix = np.asarray(matrix)
        except ValueError:
            raise InputError(f"The rows of matrix {place} differ in length") from None
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"Expected square matrices of real numbers, but item {place} has the shape "
            f"{matrix.shape} and the type {matrix.dtype}"
        )
    return matrix if sparse.issparse(matrix) else sparse.coo_array(matrix.astype(np.float64))


def _for_nodes(name: str, values: Iterable[Any], sizes: Ints) -> list[Any]:
    column: list[Any] = []
    for place, own in enumerate(one_each(name, values, len(sizes))):
        own = own.toarray() if hasattr(own, "toarray") else own
        own = np.asarray(own).tolist() if hasattr(own, "__array__") else own
        if not isinstance(own, Iterable) or len(own := list(own)) != sizes[place]:
            raise InputError(
                f"{name} must hold a value for each of the {sizes[place]:,} rows of matrix {place}"
            )
        column += own
    return column
