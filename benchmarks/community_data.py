"""The graphs with known communities that benchmarks run on."""

from functools import cache

from benchmarks.datasets import PUBLIC_DATA, folder_of
from graphpipe.community.loading import load_labelled, open_labelled
from graphpipe.storage.input_config import InputConfig

EGOS = (0, 107, 348, 414, 686)
PUBLIC = {
    "cora": ("cora.zip", {}),
    "citeseer": ("citeseer.zip", {}),
    **{f"ego{ego}": ("facebook.zip", {"graph_id": ego}) for ego in EGOS},
    "amazon": ("amazon", {}),
}


@cache
def labelled(name):
    """The graph and communities of a public set, a folder of tables or a source to import."""
    file, where = PUBLIC.get(name, (None, {}))
    folder = folder_of(PUBLIC_DATA / "community" / file if file else name)
    return load_labelled(open_labelled(InputConfig.parse({"path": folder, "where": where})))[:2]
