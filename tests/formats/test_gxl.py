"""GXL graphs with CXL lists, made by hand."""

import codecs
import gzip
import json
import zipfile

import pyarrow.parquet as pq
import pytest

import graphpipe
from graphpipe.errors import InputError


def gxl(body="", prolog=""):
    return f'{prolog}<gxl><graph id="same">{body}</graph></gxl>'


def attr(name, tag, value):
    return f'<attr name="{name}"><{tag}>{value}</{tag}></attr>'


def nodes(*contents):
    return "".join(f'<node id="{i}">{content}</node>' for i, content in enumerate(contents))


def cxl(**classes):
    entries = "".join(f'<print file="{name}.gxl" class="{c}"/>' for name, c in classes.items())
    return f"<GraphCollection><set>{entries}</set></GraphCollection>"


EDGE = f'<edge from="1" to="0">{attr("angle", "String", "-.5")}</edge>'
FILES = {
    "a.gxl": gxl(nodes(attr("x", "Integer", 3) + attr("kind", "string", "é  "), "") + EDGE),
    "b.gxl": gxl(nodes(attr("x", "float", 0.25))),
    "c.gxl": gxl(),
    "train.cxl": cxl(a=1),
    "valid.cxl": cxl(b=2),
    "test.cxl": cxl(c=1),
}
TABLES = {
    "graphs": {
        "graph_id": ["a", "b", "c"],
        "target": [1, 2, 1],
        "split": ["train", "validation", "test"],
    },
    "nodes": {
        "graph_id": ["a", "a", "b"],
        "id": [0, 1, 0],
        "kind": ["é", None, None],
        "x": [3, None, 0.25],
    },
    "edges": {"graph_id": ["a"], "src": [1], "dst": [0], "angle": [-0.5]},
}


@pytest.fixture
def repairs(tmp_path):
    return lambda: json.loads((tmp_path / "tables" / "_manifest.json").read_text())["counts"]


def declared(encoding, text):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n{text}'


WAYS = {
    "UTF-8": str.encode,
    "UTF-8 with a mark": lambda text: declared("UTF-8", text).encode("utf-8-sig"),
    "UTF-16": lambda text: declared("UTF-16", text).encode("utf-16"),
    "big-endian UTF-16": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "Latin-1": lambda text: declared("ISO-8859-1", text).encode("latin-1"),
    "a multi-byte encoding": lambda text: declared("GB18030", text).encode("gb18030"),
    "character references": lambda text: text.encode("ascii", "xmlcharrefreplace"),
    "indented": lambda text: text.replace("><", ">\r\n  <"),
    "a namespace": lambda text: text.replace("<gxl>", '<gxl xmlns="urn:gxl">'),
}


@pytest.mark.parametrize("way", WAYS)
def test_the_tables_are_the_same(import_files, way):
    assert import_files({name: WAYS[way](text) for name, text in FILES.items()}) == TABLES


def test_files_may_be_gzipped(import_files):
    packed = {f"{name}.gz": gzip.compress(text.encode()) for name, text in FILES.items()}
    assert import_files(packed) == TABLES


def test_one_file_is_one_graph_without_a_target(import_files):
    tables = import_files(FILES | {"b.cites": "1 2\n"}, point_at="b.gxl")
    assert tables["graphs"] == {"graph_id": ["b"]}
    assert tables["nodes"] == {"graph_id": ["b"], "id": [0], "x": [0.25]}


def test_another_format_beside_a_graph_can_be_chosen(import_files):
    tables = import_files(FILES | {"a.edges": "5 6\n"}, point_at="a.edges")
    assert tables["edges"] == {"src": [5], "dst": [6]}


@pytest.mark.parametrize(("file", "sizes"), [("", [2, 1, 0]), ("b.gxl", [1]), ("c.gxl", [0])])
def test_graphs_without_nodes_or_edges_are_read(import_files, tmp_path, file, sizes):
    import_files(FILES, point_at=file)
    assert graphpipe.read_graphs(tmp_path / "tables").sizes.tolist() == sizes


@pytest.mark.parametrize(
    ("name", "given", "kind", "stored"),
    [
        ("v", [("INT", "1"), ("Double", "2e3")], "numeric", [1, 2000]),
        ("v", [("string", "1"), ("string", ".5")], "numeric", [1, 0.5]),
        ("v", [("string", "01"), ("string", "1")], "symbolic", ["01", "1"]),
        ("v", [("float", "0.5"), ("string", "n/a")], "symbolic", ["0.5", "n/a"]),
        ("v", [("bool", "true"), ("string", "")], "symbolic", ["true", None]),
        ("v", [("string", "0.5"), ("string", "\ufffd")], "numeric", [0.5, None]),
        ("label", [("int", "1"), ("int", "2")], "symbolic", ["1", "2"]),
    ],
)
def test_kinds(import_files, tmp_path, name, given, kind, stored):
    graph = gxl(nodes(*(attr(name, *value) for value in given)))
    assert import_files({"g.gxl": graph})["nodes"][name] == stored
    field = pq.read_schema(tmp_path / "tables" / "nodes.parquet").field(name)
    assert field.metadata[b"graphpipe.kind"] == kind.encode()


def test_whatever_is_changed_or_left_out_is_counted(import_files, repairs, caplog):
    first = attr("id", "int", 7) + attr("X", "int", 1) + attr("v", "tup", "<int>1</int>")
    second = attr("x", "string", "0.5") + attr("y", "float", "\ufffd") + "<type/>"
    tables = import_files({"g.gxl": gxl(nodes(first, second) + "<rel/>")})
    assert list(tables["nodes"]) == ["graph_id", "id", "X", "id_", "x_"]
    assert repairs() == {
        "<rel> elements in graphs, left out": 1,
        "<type> elements in nodes, left out": 1,
        "corrupt values of nodes.y, taken as missing": 1,
        "strings in nodes.x_, read as numbers": 1,
        "values of nodes.id, renamed id_": 1,
        "values of nodes.v that are not one number or string, left out": 1,
        "values of nodes.x, renamed x_": 1,
    }
    assert "g.gxl: a value of nodes.y is corrupt" in caplog.text


def test_lists_and_files_that_disagree(import_files, repairs, tmp_path, caplog):
    lists = {"train.cxl": cxl(A="u", gone="u"), "valid.cxl": cxl(), "all.cxl": cxl(a="u", b="v")}
    assert import_files(FILES | lists | {"test.cxl": cxl()})["graphs"] == {
        "graph_id": ["a", "b", "c"],
        "target": ["u", "v", None],
        "split": ["train", None, None],
    }
    assert repairs()["listed graphs that have no file, left out"] == 1
    assert repairs()["graphs in no .cxl file, kept without target or split"] == 1
    assert "gone.gxl" in caplog.text
    assert graphpipe.read_graphs(tmp_path / "tables").targets.tolist() == ["u", "v", None]


def test_one_of_several_collections_is_chosen_by_its_folder(tmp_path):
    with zipfile.ZipFile(source := tmp_path / "set.zip", "w") as archive:
        for name, text in FILES.items():
            archive.writestr(f"set/LOW/{name}", text)
            archive.writestr(f"set/SLOW/{name}", text.replace("0.25", "9"))
    with pytest.raises(InputError, match=r"as SOURCE:\n.*set.zip/set/LOW\n.*set.zip/set/SLOW$"):
        graphpipe.import_graphs(source, tmp_path / "tables")
    for inner, x in [("set/LOW", 0.25), ("LOW", 0.25), ("SLOW", 9), ("SLOW/b.gxl", 9)]:
        folder = graphpipe.import_graphs(source / inner, tmp_path / "tables").parent
        assert pq.read_table(folder / "nodes.parquet")["x"].to_pylist()[-1] == x


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("a.gxl", "<gxl>\n<graph></gxl>", r"a.gxl is not XML \(mismatched tag: line 2"),
        ("a.gxl", "", "a.gxl is not XML"),
        ("test.cxl", "<GraphCollection>", "test.cxl is not XML"),
        ("a.gxl", FILES["a.gxl"].encode("latin-1"), "a.gxl cannot be read as UTF-8"),
        ("a.gxl", declared("Klingon", gxl()), "a.gxl cannot be read as Klingon"),
        ("a.gxl", "<html/>", "a.gxl holds 0 <graph> elements"),
        ("a.gxl", gxl(nodes("<graph/>")), "a.gxl holds 2 <graph> elements"),
        ("a.gxl", gxl("<node/>"), "a.gxl: one <node> has no id"),
        ("a.gxl", gxl(nodes("") * 2), "a.gxl: the node '0' is listed twice"),
        ("a.gxl", gxl(nodes("") + EDGE), "a.gxl: an edge ends at '1', which is no node"),
        ("a.gxl", gxl(nodes(attr("x", "int", 1) * 2)), "a.gxl: one <node> has 'x' twice"),
        ("a.gxl", gxl(nodes(attr("x", "float", "0,5"))), "a.gxl: nodes.x is '0,5', not a number"),
        ("valid.cxl", cxl(a=1), "valid.cxl gives a.gxl the split 'validation', but .* 'train'"),
        ("valid.cxl", cxl(a=2), "valid.cxl gives a.gxl the target '2', but .* '1'"),
        ("test.cxl", cxl(x=1, y=1, z=1), r"3 of the 5 listed graphs are missing \(x.gxl, y"),
    ],
)
def test_a_bad_file_is_named(import_files, file, content, message):
    with pytest.raises(InputError, match=message):
        import_files(FILES | {file: content})


def test_a_list_alone_is_refused(import_files):
    with pytest.raises(InputError, match="import the folder or zip with all the files"):
        import_files(FILES, point_at="train.cxl")


@pytest.mark.parametrize("body", [nodes(attr("v", "string", "&word;")), '<node id="0&word;"/>'])
def test_a_dtd_is_not_read_and_its_entities_are_not_dropped(import_files, tmp_path, body):
    (dtd := tmp_path / "gxl.dtd").write_text('<!ENTITY word "defined">')
    prolog = f'<!DOCTYPE gxl\nSYSTEM "{dtd.as_uri()}">\n'
    assert import_files({"g.gxl": gxl(nodes(""), prolog)})["nodes"]["id"] == [0]
    with pytest.raises(InputError, match="undefined entity: line 3"):
        import_files({"g.gxl": gxl(body, prolog)})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("definition", ['word "text"', 'word SYSTEM "{}"', '% word SYSTEM "{}"'])
def test_entities_are_refused(import_files, tmp_path, definition, encoding):
    (other := tmp_path / "other.txt").write_text("text")
    prolog = f"<!DOCTYPE gxl [<!ENTITY {definition.format(other.as_uri())}>]>"
    graph = gxl(nodes(attr("v", "string", "&word;")), prolog)
    with pytest.raises(InputError, match=r"g\.gxl has definitions in its DOCTYPE"):
        import_files({"g.gxl": graph.encode(encoding)})
