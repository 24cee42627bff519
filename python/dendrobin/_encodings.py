"""Bin indexes as labels or one-hot columns, and encoded columns as indexes again.

The engine's lookups list the bins, then the unseen and the missing, so NumPy's negative indexes
find the last two.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _engine
from ._columns import read_column, read_numbers
from ._frames import Categories

Indexes = NDArray[np.signedinteger[Any]]


def labelled(model: _engine.BinModel, indexes: list[Indexes]) -> Iterator[Categories]:
    """The categories are the table's bins in order, then "missing" and "unseen" if they are new."""
    for column, labels, listed in zip(indexes, model.lookups("label"), model.listed(), strict=True):
        new = [index for index in (0, -1, -2) if index not in listed and (column == index).any()]
        names = list(dict.fromkeys(labels[index] for index in listed + new))
        places = {name: place for place, name in enumerate(names)}
        yield Categories(
            np.array([places.get(label, 0) for label in labels], np.int32)[column], names
        )


def _hot(model: _engine.BinModel, indexes: list[Indexes]) -> Iterator[tuple[Indexes, int]]:
    """For each column, the place of each row's 1 or -1 for none, and the number of places."""
    for column, places, listed in zip(
        indexes, model.lookups("onehot"), model.listed(), strict=True
    ):
        yield np.array(places, np.int32)[column], len(listed)


def dense_onehot(model: _engine.BinModel, indexes: list[Indexes]) -> list[Indexes]:
    model.check_dense_onehot()
    hot = _hot(model, indexes)
    return [(places == place).view(np.int8) for places, width in hot for place in range(width)]


def sparse_onehot(model: _engine.BinModel, indexes: list[Indexes]) -> Any:
    from scipy.sparse import csr_matrix

    columns, widths = zip(*_hot(model, indexes), strict=True)
    places = np.column_stack(columns)
    is_hot = places >= 0
    places = (places + np.cumsum([0, *widths[:-1]], dtype=np.int32))[is_hot]
    starts = np.concatenate([[0], is_hot.sum(axis=1).cumsum()])
    return csr_matrix((np.ones(len(places)), places, starts), (len(is_hot), sum(widths)))


def decoded(
    model: _engine.BinModel, encode: str, raw: Iterator[tuple[Any, str]]
) -> Iterator[Indexes]:
    """The indexes that were encoded. Of bins with one WoE or label, the first is taken.

    `raw` gives each encoded column and its name, and is read no further than the model needs.
    """
    for lookup, listed in zip(model.lookups(encode), model.listed(), strict=True):
        if encode == "onehot":
            hot = np.array([read_numbers(*next(raw)) for _ in listed]) == 1
            yield np.where(hot.any(axis=0), np.array(listed)[hot.argmax(axis=0)], -2)
            continue
        values, name = next(raw)
        column = read_column(values, name)
        distinct, codes = column[::-1] if isinstance(column, tuple) else _distinct(column)
        known = {lookup[index]: index for index in (-2, -1, 0, *reversed(listed))}
        for value in distinct:
            if value not in known:
                raise ValueError(f"column {name!r} holds {value!r}, which is no bin's {encode}")
        found = np.array([*(known[value] for value in distinct), -1])
        yield found[np.minimum(codes, len(distinct))]


def _distinct(numbers: NDArray[Any]) -> tuple[Any, Any]:
    distinct, codes = np.unique(numbers, return_inverse=True)
    return distinct.tolist(), codes
