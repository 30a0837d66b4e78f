"""The TUDataset format (Morris et al., 2020): NAME_A.txt and its sibling files.

Nodes and graphs are numbered from 1 by line, and keep those numbers as their ids.
"""

import io
import re

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from graphpipe.arrays import Ints
from graphpipe.errors import InputError
from graphpipe.formats.files import File
from graphpipe.formats.imported import Format, Imported, with_kinds
from graphpipe.storage.input_config import Kind

INDICATOR = "_graph_indicator.txt"
STAGES = {"features": {}, "kernels": {"wl": {}}, "distances": {"heom": {}}}

Numbers = NDArray[np.int64 | np.float64]


def recognises(files: list[File]) -> bool:
    return any(file.name.lower().endswith(INDICATOR) for file in files)


def read(files: list[File]) -> Imported:
    parts = _parts(files)
    graph_of = _integers(parts["graph_indicator"], columns=1)[:, 0]
    src, dst = _integers(parts["a"], columns=2).T
    _check_edges(parts["a"], src, dst, graph_of)
    nodes = {"graph_id": graph_of, "id": np.arange(1, len(graph_of) + 1)}
    edges = {"graph_id": graph_of[src - 1], "src": src, "dst": dst}
    tables = {
        "graphs": _graphs(parts, graph_of),
        "nodes": _with_attributes(pa.table(nodes), parts, "node"),
        "edges": _with_attributes(pa.table(edges), parts, "edge"),
    }
    return Imported(tables, STAGES)


def _parts(files: list[File]) -> dict[str, File]:
    """The files of the one data set, by what follows its name."""
    indicators = [file.name for file in files if file.name.lower().endswith(INDICATOR)]
    if len(indicators) > 1:
        raise InputError(f"Found several data sets ({', '.join(indicators)}); import one at a time")
    name = indicators[0][: -len(INDICATOR)]
    pattern = re.compile(rf"{re.escape(name)}_(\w+)\.txt", re.IGNORECASE)
    parts = {found[1].lower(): file for file in files if (found := pattern.fullmatch(file.name))}
    if "a" not in parts:
        raise InputError(f"{name}_A.txt, the list of edges, is missing")
    return parts


def _check_edges(file: File, src: Ints, dst: Ints, graph_of: Ints) -> None:
    bad = (np.minimum(src, dst) < 1) | (np.maximum(src, dst) > len(graph_of))
    problem = f"names a node outside 1 to {len(graph_of)}"
    if not bad.any():
        bad, problem = graph_of[src - 1] != graph_of[dst - 1], "joins two different graphs"
    if bad.any():
        row = bad.argmax()
        raise InputError(f"{file.name}: row {row + 1} ({src[row]}, {dst[row]}) {problem}")


def _graphs(parts: dict[str, File], graph_of: Ints) -> pa.Table:
    """Every graph with its target. Only the file of targets tells of graphs without nodes."""
    file = parts.get("graph_labels") or parts.get("graph_attributes")
    if file is None:
        return pa.table({"graph_id": np.unique(graph_of)})
    targets = _numbers(file)
    if "graph_labels" in parts and _whole(targets):
        targets = targets.astype(np.int64)
    if graph_of.min(initial=1) < 1 or graph_of.max(initial=0) > len(targets):
        raise InputError(
            f"{file.name} has {len(targets):,} rows, but the graphs are numbered "
            f"{graph_of.min()} to {graph_of.max()}"
        )
    target = targets[:, 0] if targets.shape[1] == 1 else targets.tolist()
    return pa.table({"graph_id": np.arange(1, len(targets) + 1), "target": target})


def _with_attributes(table: pa.Table, parts: dict[str, File], of: str) -> pa.Table:
    kinds: dict[str, Kind] = {}
    for stem in ("label", "attribute"):
        if (file := parts.get(f"{of}_{stem}s")) is None:
            continue
        values = _numbers(file)
        if len(values) != len(table):
            raise InputError(f"{file.name} has {len(values):,} rows for {len(table):,} {of}s")
        if stem == "label" and _whole(values):
            values = values.astype(np.int64)
        count = values.shape[1]
        for index in range(count):
            name = stem if count == 1 else f"{stem}_{index:0{len(str(count - 1))}}"
            table = table.append_column(name, pa.array(values[:, index]))
            kinds[name] = "symbolic" if stem == "label" else "numeric"
    return with_kinds(table, kinds)


def _integers(file: File, columns: int) -> Ints:
    values = _numbers(file)
    if len(values) and (values.shape[1] != columns or not _whole(values)):
        raise InputError(f"{file.name} must hold {columns} whole number(s) on each line")
    return values.astype(np.int64).reshape(-1, columns)


def _numbers(file: File) -> Numbers:
    try:
        text = file.read_text(encoding="utf-8-sig")
        if not text.strip():
            return np.empty((0, 1))
        return np.loadtxt(io.StringIO(re.sub(r"(?m)^[ \t,]+$", "", text)), delimiter=",", ndmin=2)
    except ValueError as error:
        raise InputError(f"{file.name} must hold numbers separated by commas: {error}") from None


def _whole(values: Numbers) -> bool:
    return bool((np.isfinite(values) & (values == np.round(values))).all())


FORMAT = Format("TUDataset (NAME_A.txt and NAME_graph_indicator.txt)", recognises, read)
