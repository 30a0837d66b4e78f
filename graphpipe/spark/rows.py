"""The rows of an input, as tasks read them."""

from collections.abc import Iterable
from typing import Any, TypeVar

import pyarrow as pa
from pyspark import RDD, SparkContext, StorageLevel

from graphpipe.graphs.rules import Tables
from graphpipe.spark.exchange import Part
from graphpipe.spark.tasks import spread
from graphpipe.storage.source import Source

SCAN_TASK_ROWS = 4_000_000

Item = TypeVar("Item")


class Rows:
    """An input on Spark, and whatever a run holds of it in the executors' memory."""

    def __init__(self, context: SparkContext, source: Source) -> None:
        self.context, self.source = context, source
        self._kept: list[RDD[Any]] = []

    @property
    def empty(self) -> Tables:
        """The tables that `scan` yields parts of, without rows."""
        return self.source.empty_tables()

    @property
    def schemas(self) -> dict[str, pa.Schema]:
        return {name: t.schema for name, t in self.empty._asdict().items() if t is not None}

    def scan(self, names: Iterable[str], ids_only: bool = False) -> "RDD[Part]":
        """Those of the tables that exist, in standard form. `ids_only` allows skipping the rest."""
        tables = self.source.tables
        readers = {name: self.source.reader(name, ids_only) for name in names if name in tables}
        pieces = [(name, piece) for name in readers for piece in tables[name].pieces]
        tasks = spread(self.context, pieces, [piece.rows for _, piece in pieces], SCAN_TASK_ROWS)
        return tasks.map(lambda task: Part(task[0], readers[task[0]].read(task[1])))

    def keep(self, items: "RDD[Item]") -> "RDD[Item]":
        """Compute the items only once until `close`."""
        self._kept.append(items)
        return items.persist(StorageLevel.MEMORY_AND_DISK)

    def close(self) -> None:
        for items in self._kept:
            items.unpersist()
