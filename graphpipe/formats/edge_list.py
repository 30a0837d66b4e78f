"""An edge list, with or without a file of communities, as SNAP publishes them."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphpipe.errors import InputError
from graphpipe.formats.files import File
from graphpipe.formats.imported import Format, Imported
from graphpipe.formats.network import (
    PLAIN_INTEGER,
    STAGES,
    are_known,
    as_numbers_are_read,
    id_type,
)
from graphpipe.formats.text import MAX_HEADING_ROWS, NUMBER, TextTable, matches, read_table
from graphpipe.graphs.pack import positions

TEXT_FILE = re.compile(r"(?!readme|licen[cs]e).*\.(txt|csv|tsv|edges|edgelist|cmty)(\.gz)?", re.I)
COMMUNITY_FILE = re.compile(r"cmty|communit|membership|labels", re.I)
END_NAME = re.compile(
    r"(src|dst|source|target|from|to)[ _]?(node)?[ _]?(id)?|(node|id)[ _]?[12]", re.I
)
COMMUNITY_NAME = re.compile(r"(community|cmty|cluster|group|class|label)[ _]?(id)?", re.I)


def recognises(files: list[File]) -> bool:
    return any(TEXT_FILE.fullmatch(file.name) for file in files)


def read(files: list[File]) -> Imported:
    texts = [file for file in files if TEXT_FILE.fullmatch(file.name)]
    communities = [f for f in texts if len(texts) > 1 and COMMUNITY_FILE.search(f.name)]
    edges = [file for file in texts if file not in communities]
    if len(edges) != 1 or len(communities) > 1:
        raise InputError(
            f"Cannot tell which of {', '.join(file.name for file in texts[:8])} to read. "
            "Give the edge list as SOURCE, and any communities with --communities FILE."
        )
    return read_network(edges[0], *communities)


def read_network(edge_file: File, community_file: File | None = None) -> Imported:
    rows = _below_heading(read_table(edge_file))
    if not len(rows):
        raise InputError(f"{rows.name} holds no edges")
    weighted = rows.width(2, 3) == 3
    ends = rows.columns(0, 2)
    linked = _distinct_ids(ends)
    members = None
    if community_file is not None:
        members = _members(read_table(community_file), linked, rows.name)
    ids = pc.unique(pa.concat_arrays([linked, *(members["id"].chunks if members else [])]))

    kind = id_type(ids)
    edges = {"src": ends.column(0).cast(kind), "dst": ends.column(1).cast(kind)}
    if weighted:
        edges["weight"] = rows.columns(2).numbers()[:, 0]
    tables = {"edges": pa.table(edges), "nodes": pa.table({"id": ids.cast(kind).sort()})}
    if members is None:
        return Imported(tables, {"features": {}})
    tables["communities"] = members.set_column(1, "id", members["id"].cast(kind))
    return Imported(tables, STAGES, {"members without edges, kept": len(ids) - len(linked)})


def _below_heading(rows: TextTable) -> TextTable:
    """Among numbers a heading is any text. Among names only a usual header can be told apart."""
    for index in range(min(len(rows), MAX_HEADING_ROWS)):
        cells = rows.row(index)
        if len(cells) > 1 and all(map(END_NAME.fullmatch, cells[:2])):
            if len(cells) > 2 and cells[2].lower() != "weight":
                raise rows.error(index, f"a third column must be 'weight', not {cells[2]!r}")
            return rows.from_row(index + 1)
    body = rows.column(0)[
        MAX_HEADING_ROWS if len(rows) > 2 * MAX_HEADING_ROWS else len(rows) // 2 :
    ]
    if matches(body, NUMBER).all():
        return rows.below_heading()
    return rows.below_heading(np.repeat(rows.widths > 1, rows.widths))


def _distinct_ids(ends: TextTable) -> pa.Array:
    """The nodes, unless a few odd ids suggest a slip that would split one node in two."""
    ids = pc.unique(ends.cells)

    def refuse(odd: pa.Array, problem: str) -> None:
        if len(odd):
            ends.refuse(positions(ends.cells, odd) >= 0, problem)

    refuse(ids.filter(pc.equal(ids, "")), "is an empty id; fill it in")
    unusual = ids.filter(~matches(ids, PLAIN_INTEGER))
    plain = as_numbers_are_read(unusual)
    respelled = pc.and_(pc.not_equal(plain, unusual), pc.is_in(plain, value_set=ids))
    refuse(unusual.filter(respelled), "is also spelled as a plain number; use one spelling")
    return ids


def _members(rows: TextTable, nodes: pa.Array, edge_file: str) -> pa.Table:
    """Read a community on each line or, if every line has two values, a node and its community."""
    header = rows.row(0) if len(rows) else []
    rows = rows.below_heading(are_known(rows, nodes, edge_file))
    if not len(rows):
        raise InputError(f"{rows.name} holds no communities")
    if (rows.widths == 2).all():
        node_column = _node_column(rows, header)
        members, names = rows.columns(node_column, node_column + 1), rows.column(1 - node_column)
        communities = names.cast(id_type(names))
    else:
        members, communities = rows, rows.cell_rows
    known = are_known(members, nodes, edge_file)
    if 2 * known.sum() < len(known):
        members.refuse(~known, f"is not in {edge_file}, and nor are most members")
    if id_type(nodes) == pa.int64():
        members.refuse(~matches(members.cells, PLAIN_INTEGER), f"is unlike the ids in {edge_file}")
    return pa.table({"community_id": communities, "id": members.cells})


def _node_column(rows: TextTable, header: list[str]) -> int:
    for column, name in enumerate(header if len(header) == 2 else []):
        if COMMUNITY_NAME.fullmatch(name):
            return 1 - column
    first, second = (len(pc.unique(rows.column(column))) for column in (0, 1))
    if first == second:
        raise InputError(
            f"{rows.name} has two columns, and either could be the nodes. "
            "Put a header above them: node, community."
        )
    return int(second > first)


FORMAT = Format("an edge list, with an optional file of communities", recognises, read)
