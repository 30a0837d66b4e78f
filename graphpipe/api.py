from graphpipe.formats.importer import import_graphs
from graphpipe.graphs.batch import GraphBatch
from graphpipe.storage.input_config import InputConfig
from graphpipe.storage.source import Source


def read_graphs(path, **options):
    return Source.open(InputConfig.parse({"path": path, **options})).load().batch
