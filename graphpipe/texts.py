"""Building columns of text, a whole column at a time."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from graphpipe.arrays import Ints

TEXT = pa.large_string()


def join_rows(*parts: Any, separator: str = "") -> pa.Array:
    """Row by row, the parts as one text. A part is a `str`, or an array of texts or integers."""
    texts = [
        pa.scalar(part, TEXT) if isinstance(part, str) else pc.cast(part, TEXT) for part in parts
    ]
    return pc.binary_join_element_wise(*texts, pa.scalar(separator, TEXT))


def join_runs(offsets: Ints, texts: pa.Array, separator: str) -> pa.Array:
    """Each run of texts as one text."""
    return pc.binary_join(pa.LargeListArray.from_arrays(offsets, texts), pa.scalar(separator, TEXT))
