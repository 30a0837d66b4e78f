"""A tiny data set in each format, as rows, with the tables that it must give."""

ROWS = {
    "tudataset": {
        "T_A.txt": [[1, 2], [2, 1], [3, 4]],
        "T_graph_indicator.txt": [[1], [1], [3], [3]],
        "T_graph_labels.txt": [[1], [-1], [1]],
        "T_node_labels.txt": [[5], [6], [5], [7]],
        "T_edge_attributes.txt": [[0.5, 1], [0.25, 2], [1e-7, -3]],
    },
    "linqs": {
        "c.content": [[31, 0, 1, "Théorie"], [1042, 1, 1, "Théorie"], [7, 0, 0, "Agents"]],
        "c.cites": [[31, 1042], [7, 31], [7, 99]],
    },
    "ego": {
        "9.edges": [[1, 2], [2, 1]],
        "9.circles": [["circle0", 1, 2], ["circle1"], ["circle2", 3, 2]],
        "9.feat": [[1, 0, 1], [2, 1, 1], [3, 0, 0]],
        "9.egofeat": [[1, 0]],
    },
    "edge_list": {
        "g.ungraph.txt": [[1, 2], [2, 30], [30, 4]],
        "g.cmty.txt": [[1, 2, 30], [4], [4, 5]],
    },
}

TABLES = {
    "tudataset": {
        "graphs": {"graph_id": [1, 2, 3], "target": [1, -1, 1]},
        "nodes": {"graph_id": [1, 1, 3, 3], "id": [1, 2, 3, 4], "label": [5, 6, 5, 7]},
        "edges": {
            "graph_id": [1, 1, 3],
            "src": [1, 2, 3],
            "dst": [2, 1, 4],
            "attribute_0": [0.5, 0.25, 1e-7],
            "attribute_1": [1, 2, -3],
        },
    },
    "linqs": {
        "edges": {"src": [1042, 31], "dst": [31, 7]},
        "nodes": {
            "id": [31, 1042, 7],
            "attributes": [["word_1"], ["word_0", "word_1"], []],
            "target": ["Théorie", "Théorie", "Agents"],
        },
        "communities": {"community_id": ["Théorie", "Théorie", "Agents"], "id": [31, 1042, 7]},
    },
    "ego": {
        "edges": {"graph_id": [9] * 5, "src": [1, 2, 9, 9, 9], "dst": [2, 1, 1, 2, 3]},
        "nodes": {
            "graph_id": [9] * 4,
            "id": [1, 2, 3, 9],
            "attributes": [["feature_1"], ["feature_0", "feature_1"], [], ["feature_0"]],
        },
        "communities": {
            "graph_id": [9] * 4,
            "community_id": ["circle0", "circle0", "circle2", "circle2"],
            "id": [1, 2, 3, 2],
        },
    },
    "edge_list": {
        "edges": {"src": [1, 2, 30], "dst": [2, 30, 4]},
        "nodes": {"id": [1, 2, 4, 5, 30]},
        "communities": {"community_id": [0, 0, 0, 1, 2, 2], "id": [1, 2, 30, 4, 4, 5]},
    },
}


def text_of(rows, separator="\t", end="\n", cell="{}"):
    return "".join(separator.join(map(cell.format, row)) + end for row in rows)


def files_of(name, write=text_of):
    return {file: write(rows) for file, rows in ROWS[name].items()}
