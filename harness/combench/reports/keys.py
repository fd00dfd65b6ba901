"""Matches rows across tables and runs by a 64-bit hash, without holding their long names."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Keys = NDArray[np.uint64]

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


def row_keys(rows: pa.Table) -> Keys:
    """One number for each row, equal wherever the values are. It holds within this process."""
    keys = np.ones(len(rows), dtype=np.uint64)
    for column in rows.columns:
        keys += numbers_of(column)
        keys *= _GOLDEN_RATIO
        keys ^= keys >> _HALF
    return keys


def numbers_of(column: "pa.ChunkedArray[Any]") -> Keys:
    """Texts as their hashes and counts as themselves, with a number of its own for null."""
    values: Any = column.combine_chunks()
    if not pa.types.is_dictionary(values.type):
        counts: NDArray[np.int64] = values.cast(pa.int64()).fill_null(-1).to_numpy()
        return (counts + 1).view(np.uint64)
    # Python's own hash of a string is four times as quick as pandas' here.
    texts = [*values.dictionary.to_numpy(zero_copy_only=False), None]
    hashes: Keys = np.fromiter(map(hash, texts), np.int64, len(texts)).view(np.uint64)
    codes: NDArray[np.int32] = values.indices.fill_null(-1).to_numpy()
    return hashes[codes]
